import { readCall } from "../../model/json-mode/calls.ts";
import type { ModelReply, ToolSpec } from "../../model/model.ts";
import type { Run } from "../../store/records/run.ts";
import { goesBy } from "../../tools/own-names.ts";

// An answer that should have been a call. The model is told once, and nobody sees the first try.

export type Slip = "call_as_text" | "promise" | "claim";

export const SECOND_THOUGHTS: Record<Slip, string> = {
  call_as_text:
    "[You wrote a call as text, so it was not run and nobody saw it. Make it as a real tool call, or answer in words.]",
  promise:
    "[You said what you would do and made no call, so nothing will happen, and nobody saw that. Make the call now. If you cannot, say so.]",
  claim:
    "[No call has made that change, so it is not true, and nobody saw it. Make the call now. If you cannot, say so.]",
};

const CHANGES =
  "raise|create|open|file|log|assign|close|refund|initiate|process|send|set|schedule|export|save";
const CHANGED =
  "raised|created|opened|filed|logged|assigned|closed|refunded|initiated|processed|scheduled|saved";
const CHANGES_ZH = "创建|新建|提交|发起|分配|指派|关闭|退款|办理|处理|发送|设置|导出|保存";

const PROMISE = new RegExp(
  `\\b(?:I['’]ll|I will|I(?:['’]m| am) going to|let me)(?: now| first| go ahead and| proceed to)? (?:${CHANGES}|check|look|search)\\b` +
    `|我(?:会|将|来|先|这就|马上|现在)(?:[为帮给][你您])?(?:${CHANGES_ZH}|查)`,
  "i",
);
const CLAIM = new RegExp(
  `\\bI(?:['’]ve| have)(?: now| just)? (?:${CHANGED})\\b|(?:我已经?(?:[为帮给][你您])?|已经?[为帮给][你您])(?:${CHANGES_ZH})`,
  "i",
);
/** What waits for the person's word is no promise. */
const CONDITION = /[?？]|\b(?:if|once|when|after|unless|as soon as|please)\b|如果|的话|之后|确认|请|告诉我/i;
/** A longer text is an answer that mentions a step, such as a draft or a summary. */
const LONGEST_SLIP = 600;

/** @param history The conversation's earlier runs, whose changes an answer may well speak of. */
export function slipIn(
  { content, calls, cutShort }: ModelReply,
  tools: readonly ToolSpec[],
  run: Run,
  history: readonly Run[],
): Slip | undefined {
  if (calls.length > 0 || cutShort || tools.length === 0) return undefined;
  const reading = readCall(content);
  if (reading.kind === "call" && tools.some((tool) => goesBy(tool, reading.name))) return "call_as_text";
  if (content.length > LONGEST_SLIP || hasActed(run)) return undefined;
  if (CLAIM.test(content) && !history.some(hasActed)) return "claim";
  return PROMISE.test(content) && !CONDITION.test(content) ? "promise" : undefined;
}

/** Whether it has proposed a change or started a task, whatever came of that. */
function hasActed({ calls }: Run): boolean {
  return calls.some(
    ({ write, waits, outcome }) =>
      write || waits.some(({ kind }) => kind !== "question") || (outcome?.kind === "success" && outcome.job),
  );
}
