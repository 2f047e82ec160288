import { readCall } from "../../model/json-mode/calls.ts";
import type { ModelReply, ToolSpec } from "../../model/model.ts";
import type { Run } from "../../store/records/run.ts";
import { goesBy } from "../../tools/own-names.ts";

// An answer that may have been meant as a call. The model is told once, and never that it must act.

export type Slip = "call_as_text" | "words_only";

const WHAT_NOW =
  "If the person asked you for that, make the call now. Otherwise answer in words, without it.";

export const SECOND_THOUGHTS: Record<Slip, string> = {
  call_as_text: `[You wrote a call as text, so it was not run. ${WHAT_NOW}]`,
  words_only: `[You spoke of a step of your own and made no call, so it does not happen. ${WHAT_NOW}]`,
};

const TO_DO =
  "raise|create|open|file|assign|close|refund|initiate|process|send|set|schedule|export|save|check|look|search|remember";
const DONE = "raised|created|opened an?|filed|assigned|closed|refunded|initiated|scheduled";
const STEPS_ZH = "创建|新建|提交|发起|分配|指派|关闭|退款|办理|发送|设置|导出|保存|记住";

/** After a colon or another subject, as in a draft or a report, they are someone else's words. */
const OWN_CLAUSE = "(?:^|[.!,，。！]\\s*)";
const PROMISE = new RegExp(
  `${OWN_CLAUSE}(?:(?:I['’]ll|I will|I(?:['’]m| am) going to|let me)(?: now| first| go ahead and| proceed to)? (?:${TO_DO})\\b` +
    `|我(?:会|将|来|先|这就|马上|现在)(?:[为帮给][你您])?(?:${STEPS_ZH}|查))`,
  "i",
);
const CLAIM = new RegExp(
  `${OWN_CLAUSE}(?:I(?:['’]ve| have)?(?: now| just)? (?:${DONE})\\b|(?:我已经?(?:[为帮给][你您])?|已经?[为帮给][你您])(?:${STEPS_ZH}))`,
  "i",
);
/** What waits for the person's word is no promise. */
const CONDITION = /[?？]|\b(?:if|once|when|after|unless|as soon as|please)\b|如果|的话|之后|确认|请|告诉我/i;
/** Where a quotation, a draft or a list may begin. */
const OTHERS_WORDS = /["“「`：]|:\s|^>/m;
/** A longer text is an answer that mentions a step, such as a summary. */
const LONGEST_SLIP = 600;

/** @param history The conversation's earlier runs. Once one has acted, an answer may well speak of what is done or due. */
export function slipIn(
  { content, calls, cutShort }: ModelReply,
  tools: readonly ToolSpec[],
  run: Run,
  history: readonly Run[],
): Slip | undefined {
  if (calls.length > 0 || cutShort || tools.length === 0) return undefined;
  const reading = readCall(content);
  if (reading.kind === "call" && tools.some((tool) => goesBy(tool, reading.name))) return "call_as_text";
  if (content.length > LONGEST_SLIP || [...history, run].some(hasActed)) return undefined;
  const [own = ""] = content.split(OTHERS_WORDS, 1);
  return CLAIM.test(own) || (PROMISE.test(own) && !CONDITION.test(content)) ? "words_only" : undefined;
}

/** Whether it has proposed a change or started a task, whatever came of that. */
function hasActed({ calls }: Run): boolean {
  return calls.some(
    ({ write, waits, outcome }) =>
      write || waits.some(({ kind }) => kind !== "question") || (outcome?.kind === "success" && outcome.job),
  );
}
