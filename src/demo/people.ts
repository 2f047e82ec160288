import type { Language } from "../core/language.ts";
import { ADMIN, type Policy, policyKeys } from "../core/policy/config.ts";
import type { User } from "../core/user.ts";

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
  },
  zh: {
    first: "小安（示例）",
    second: "小本（示例）",
    admin: "管理员",
    finance: "财务",
    rule: "超过 500 须他人审批",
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

/** Lets the sample people feel four eyes. The rule comes after the operator's own, and binds nobody else. */
export function withSampleRules(
  { roles, policy }: Policy,
  language: Language,
): Pick<Policy, "roles" | "policy"> {
  const rule = {
    name: WORDS[language].rule,
    tool: "shop__initiate_refund",
    when: `user.id.startsWith("${PREFIX}") && double(args.amount) > 500.0`,
    approvers: [FINANCE],
  };
  return {
    roles: { ...roles, [ADMIN]: [...(roles[ADMIN] ?? []), FIRST], [FINANCE]: [FIRST, SECOND] },
    policy: [...policy, ...policyKeys.policy.parse([rule])],
  };
}
