import type { CardLine } from "../../channel-api/card.ts";
import type { Dialogue } from "../../store/records/dialogue.ts";
import { type Call, midwayOf, type Plan, planOf } from "../../store/records/run.ts";
import { DIALOGUE_WORDING } from "../../text/wording/dialogue.ts";
import type { Wording } from "../../text/wording/wording.ts";

// What cards say of a tool's questions. The words are a tool's and the asker's, so the labels are ours.

export function askerOf({ tool }: Plan, { language }: Wording): string {
  const [source, name] = tool.split("__");
  return source && name ? DIALOGUE_WORDING[language].server(source) : tool;
}

/** For an approval: the answers, why they need one, and what each button does with them. */
export function answersToApprove(call: Call, words: Wording): CardLine[] {
  const plan = planOf(call);
  const lines = linesOf(plan.dialogue?.given ?? [], words);
  if (lines.length === 0 || plan.effect === "read") return lines;
  const { again } = DIALOGUE_WORDING[words.language];
  return [
    ...lines,
    again.why,
    { label: again.ifApproved, value: again.sends(askerOf(plan, words)) },
    { label: again.ifDenied, value: midwayOf(call) ? again.goesOn : again.ends },
  ];
}

/** For a write in doubt: the answers that it may have acted on. */
export function answersSent(call: Call, words: Wording): CardLine[] {
  const { given = [], round } = planOf(call).dialogue ?? {};
  const { id, reply, lost } = call.write?.midway ?? {};
  const isKeptBack = round?.midway === id && (reply === null || (lost !== undefined && !reply));
  const holdsValues = Object.keys(round?.answers.midway ?? {}).length > 0;
  return linesOf(isKeptBack && holdsValues ? given.slice(0, -1) : given, words);
}

/** Like arguments, what was typed is shown whole. */
function linesOf(given: Dialogue["given"], { language }: Wording): CardLine[] {
  const say = DIALOGUE_WORDING[language];
  return given.flatMap(({ question, lines }) => [
    { label: say.question, value: question },
    ...lines.map((value) => ({ label: say.answer, value })),
  ]);
}
