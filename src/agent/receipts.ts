import { fenced, plain } from "../core/markdown.ts";
import { type Call, type Failure, failure, planOf } from "../core/run.ts";
import type { ToolOutput } from "../core/tool.ts";
import type { Work } from "./work.ts";

// Whatever becomes of a write, code tells the chat from its row. The model only comments afterwards.

const RECEIPT_RESULT_CHARS = 1_000;

/** Acts on an approval's verdict. */
export function resume(work: Work, call: Call): void {
  const { verdict, reason } = call.approval ?? {};
  if (verdict === "approved") work.update(call, { state: "ready" });
  else if (verdict === "denied") {
    const hint = "Do not try it again. Say briefly that nothing was changed.";
    work.settle(call, failure("denied", "The change was denied, and did not run.", hint));
  } else if (verdict === "expired") {
    work.say(work.services.words.receipt.expired(summaryOf(call)));
    const hint = "Do not try it again unless the person asks.";
    work.settle(call, failure("expired", "Nobody decided in time, and the change did not run.", hint));
  } else {
    const hint = "It did not run. Explain why, and let the person ask again.";
    refuseApproved(work, call, failure("voided", reason ?? "", hint));
  }
}

export function refuseApproved(work: Work, call: Call, refusal: Failure): void {
  work.say(work.services.words.receipt.voided(summaryOf(call), plain(refusal.why)));
  work.settle(call, refusal);
}

export function settleWrite(work: Work, call: Call): void {
  const { receipt } = work.services.words;
  const outcome = call.reported;
  if (!outcome) throw new Error("A write was settled before it reported.");
  if (outcome.kind === "failure") work.say(receipt.failed(summaryOf(call), plain(outcome.why)));
  else work.say((call.state === "unknown" ? receipt.late : receipt.done)(resultOf(call, outcome.output)));
  work.settle(call, outcome);
}

export function markUnknown(work: Work, call: Call): void {
  work.say(work.services.words.receipt.unknown(summaryOf(call), work.run.id));
  work.update(call, { state: "unknown" });
  work.log.warn({ tool: planOf(call).tool, callId: call.id }, "a write's outcome is unknown");
}

function resultOf(call: Call, { markdown, text, data }: ToolOutput): string {
  if (markdown) return markdown.includes("\n") ? `${summaryOf(call)}\n\n${markdown}` : markdown;
  if (data === null || text === "") return summaryOf(call);
  const shown =
    text.length > RECEIPT_RESULT_CHARS ? `${text.slice(0, RECEIPT_RESULT_CHARS).toWellFormed()}…` : text;
  return `${summaryOf(call)}\n\n${fenced(shown)}`;
}

function summaryOf(call: Call): string {
  return plain(planOf(call).summary);
}
