import type { Inbox } from "../channel-api/channel.ts";
import { TYPED_ANSWER } from "../channel-api/typed-decision.ts";
import { asText, isJsonObject } from "../json/json.ts";
import { openWaitOf } from "../store/records/run.ts";
import { posedIn } from "../waits/kinds/question-card.ts";
import type { EvalCase } from "./cases.ts";
import { type Exchange, expectationFor } from "./verdict.ts";

/** The questions that the run waits on, each with its choices or fields, as text. */
export function openQuestions({ run }: Exchange): string[] {
  return run.calls.flatMap((call) => {
    const wait = openWaitOf(call);
    if (wait?.kind !== "question") return [];
    const { question, fields } = posedIn(wait);
    const labels = fields.flatMap((field) => [field, ...field.choices].map(({ label }) => label));
    return [question, ...labels].filter(Boolean).join("\n");
  });
}

/** Answers each open question with the `result` that the case gives its call. False if that answers none. */
export async function answerQuestions(inbox: Inbox, test: EvalCase, { run }: Exchange): Promise<boolean> {
  let answered = false;
  for (const call of run.calls) {
    const wait = openWaitOf(call);
    const result = wait?.kind === "question" ? expectationFor(test, run.calls, call)?.result : undefined;
    if (!wait || result === undefined) continue;
    const given = Object.entries(isJsonObject(result) ? result : { [TYPED_ANSWER]: result });
    const values = Object.fromEntries(given.map(([name, value]) => [name, asText(value)]));
    const { counted, notice } = await inbox.decide({
      approvalId: wait.id,
      action: "answer",
      user: wait.requester,
      values,
    });
    if (!counted) run.error = `The case's result does not answer "${wait.summary}". ${notice}`;
    answered ||= counted;
  }
  return answered;
}
