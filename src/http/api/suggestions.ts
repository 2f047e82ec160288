import { barredSkills } from "../../gate/access.ts";
import { resolveToolNames, unmetNeeds } from "../../skills/tool-names.ts";
import { bindInputs } from "../../skills/workflow-inputs.ts";
import type { ApiNeeds, Viewer } from "./needs.ts";
import type { ChatList } from "./shapes.ts";
import { API_WORDING } from "./wording.ts";

const MOST = 5;
const SAMPLES = [
  { label: "refund", skill: "refund", rest: "ORD-1001" },
  { label: "report", skill: "weekly-report", rest: "" },
  { label: "assign", skill: "assign", rest: "T20250615001 me" },
  { label: "largeRefund", skill: "refund", rest: "ORD-1002" },
] as const;

/** Only workflows, which need no model, and only with all the arguments that they require. */
export async function suggestionsFor(
  { services, demo }: ApiNeeds,
  { user, words: { language } }: Viewer,
): Promise<ChatList["suggestions"]> {
  const labels = API_WORDING[language].suggestion;
  // The sample shop may still be starting. An operator's own servers could take much longer.
  if (demo) await services.registry.listed();
  const tools = services.registry.names();
  const barred = await barredSkills(services, user);
  const usable = services
    .skills()
    .filter((skill) => skill.userInvocable && !barred.has(skill.name))
    .filter((skill) => unmetNeeds(skill, tools).length === 0)
    .filter((skill) => resolveToolNames(skill, tools).missing.length === 0);
  const candidates = [
    ...(demo ? SAMPLES.map((sample) => ({ ...sample, label: labels[sample.label] })) : []),
    ...usable.map(({ name, help }) => ({ label: help?.[language] ?? `/${name}`, skill: name, rest: "" })),
  ];
  const working = candidates
    .filter(({ skill, rest }) => {
      const workflow = usable.find(({ name }) => name === skill)?.workflow;
      return workflow && bindInputs(workflow, rest);
    })
    .map(({ label, skill, rest }) => ({ label, text: `/${skill} ${rest}`.trim() }))
    .filter(({ text }, index, all) => all.findIndex((other) => other.text === text) === index);
  return [...working.slice(0, MOST), { label: labels.help, text: "/help" }];
}
