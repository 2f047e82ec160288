import type { Outcome, Plan } from "../../store/records/run.ts";
import { fenced, plain } from "../../text/markdown.ts";
import { visible } from "../../text/visible.ts";
import { en } from "../../text/wording/en.ts";
import type { Wording } from "../../text/wording/wording.ts";
import { type ToolOutput, textForPeople } from "../../tools/tool.ts";

const RESULT_CHARS = 1_000;

/** A write in plain text. With no preview its summary is "Run NAME", which would not follow "Ran:". */
export function subjectOf({ card }: Wording, { summary, tool }: Plan): string {
  return [card, en.card].some(({ runTool }) => summary === runTool(tool)) ? tool : summary;
}

/** Says that the call returned, and what. Only the tool knows what that means: its text may be an error's. */
export function receiptOf(words: Wording, plan: Plan, output: ToolOutput): string {
  const { receipt } = words;
  const summary = plain(visible(subjectOf(words, plan)));
  const { markdown, data } = output;
  const text = textForPeople(output);
  if (markdown) return markdown.includes("\n") ? receipt.ran(summary, markdown) : receipt.presented(markdown);
  if (data === null || text === "") return receipt.ran(summary, "");
  return receipt.ran(
    summary,
    fenced(text.length > RESULT_CHARS ? `${text.slice(0, RESULT_CHARS).toWellFormed()}…` : text),
  );
}

/** For a result that comes after someone has answered the opposite. */
export function correctionOf(words: Wording, plan: Plan, result: Outcome): string {
  return result.kind === "success"
    ? words.receipt.ranAfterAll(receiptOf(words, plan, result.output))
    : words.receipt.failedAfterAll(plain(visible(plan.summary)), plain(result.why));
}
