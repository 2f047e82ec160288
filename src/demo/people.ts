import type { User } from "../channel-api/user.ts";
import { ADMIN, type Policy, policyKeys } from "../gate/policy/config.ts";
import type { Language } from "../text/language.ts";

const PREFIX = "client:sample-";
const FINANCE = "sample-finance";
const [FIRST, SECOND] = [`${PREFIX}ava`, `${PREFIX}ben`];

const WORDS = {
  en: {
    first: "Ava (sample)",
    second: "Ben (sample)",
    admin: "Admin",
    finance: "Finance",
    rule: "over 500, a second person",
    floor: "a refund is more than 0",
  },
  zh: {
    first: "小安（示例）",
    second: "小本（示例）",
    admin: "管理员",
    finance: "财务",
    rule: "超过 500 须他人审批",
    floor: "退款金额须大于 0",
  },
};

/** The two people of the demo's console. Nobody can sign in as them but through the demo's link. */
export function samplePeople(language: Language): (User & { role: string })[] {
  const words = WORDS[language];
  return [
    { id: FIRST, name: words.first, role: words.admin },
    { id: SECOND, name: words.second, role: words.finance },
  ];
}

/** Whom the demo's alert goes to, and her name under `people`. */
export function sampleOnCall(language: Language): User {
  return { id: FIRST, name: WORDS[language].first };
}

/** Lets the sample people feel four eyes. The rules come after the operator's own, and bind nobody else. */
export function withSampleRules(
  { people, roles, policy }: Policy,
  language: Language,
): Pick<Policy, "people" | "roles" | "policy"> {
  const band = (limit: string): object => ({
    tool: "shop__initiate_refund",
    when: `user.id.startsWith("${PREFIX}") && double(args.amount) ${limit}`,
  });
  const rules = [
    { ...band("> 500.0"), name: WORDS[language].rule, approvers: [FINANCE] },
    { ...band("<= 0.0"), name: WORDS[language].floor, action: "refuse" },
  ];
  return {
    people: { ...people, [sampleOnCall(language).name]: [FIRST] },
    roles: { ...roles, [ADMIN]: [...(roles[ADMIN] ?? []), FIRST], [FINANCE]: [FIRST, SECOND] },
    policy: [...policy, ...policyKeys.policy.parse(rules)],
  };
}
