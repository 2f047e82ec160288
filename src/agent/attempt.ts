import { unlessAborted, withDeadline } from "../core/abort.ts";
import { AppError, causesOf, hasCode, messageOf } from "../core/errors.ts";
import type { JsonObject } from "../core/json.ts";
import { type Failure, failure, type Outcome } from "../core/run.ts";
import { mapStrings } from "../core/secrets.ts";
import { dataOf, type Tool, type ToolOutput } from "../core/tool.ts";
import type { Work } from "./work.ts";

const MAX_STORED_DATA_CHARS = 200_000;
const CUT_MARGIN = 2_000;

type Named = Pick<Tool, "name" | "timeoutMs">;

const NEVER_SENT = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN/;
const ANSWER_LOST =
  /ECONNRESET|EPIPE|ETIMEDOUT|ECONNABORTED|UND_ERR_|AbortError|TimeoutError|socket hang up|timed?[ -]?out|terminat(ed|ing)|connection (was )?(lost|closed|reset)|(HTTP|status|code)\D{0,8}5\d\d\b|bad gateway|internal server error/i;
/** What the language throws, as when an answer cannot be parsed. No tool means them as a refusal. */
const ACCIDENTS = ["TypeError", "SyntaxError", "RangeError", "ReferenceError"];

export function timeLimitOf({ services }: Work, tool: Named): number {
  return tool.timeoutMs ?? services.limits.toolCall;
}

/** Stops waiting at the tool's time limit or at shutdown, whether or not `act` heeds its signal. */
export async function withinLimit<T>(
  work: Work,
  tool: Named,
  act: (signal: AbortSignal) => Promise<T>,
  interrupt = work.signal,
): Promise<T> {
  const overdue = (): Error => new AppError("tool_timeout", "Timed out.");
  return withDeadline(interrupt, timeLimitOf(work, tool), overdue, (signal) =>
    unlessAborted(signal, () => act(signal)),
  );
}

export function successOf({ services }: Work, output: ToolOutput, args: JsonObject): Outcome {
  const { masker, redact, limits } = services;
  const spare = JSON.stringify(args);
  const conceal = (text: string): string => masker.text(redact(text), spare);
  // Masking takes time, so it gets only what is kept, and a margin in case a number lies across the cut.
  const kept = conceal(output.text.slice(0, limits.toolResultChars + CUT_MARGIN));
  const text = shorten(kept, limits.toolResultChars, Math.max(output.text.length, kept.length));
  const whole = text === kept ? output.data : dataOf(output);
  const small = whole !== undefined && JSON.stringify(whole).length <= MAX_STORED_DATA_CHARS;
  const data = small ? masker.data(mapStrings(whole, redact), spare) : undefined;
  return { kind: "success", output: { text, markdown: output.markdown && conceal(output.markdown), data } };
}

/** @throws at shutdown, which is not the tool's failure. */
export function failureOf(work: Work, tool: Named, error: unknown): Failure {
  const { words, limits, conceal } = work.services;
  if (work.signal.aborted && error === work.signal.reason) throw error;
  if (hasCode(error, "tool_timeout")) {
    const why = words.limit.toolCall(tool.name, words.duration(timeLimitOf(work, tool)));
    return failure("timeout", why, words.limit.toolCallHint);
  }
  const tidy = (text: string): string => shorten(conceal(text), limits.toolResultChars / 2);
  if (isNamed(error, "ToolError")) {
    const { hint } = error as { hint?: string };
    return failure("tool_failed", tidy(messageOf(error)), tidy(hint ?? words.fault.refusalHint));
  }
  work.log.error({ err: error, tool: tool.name }, "a tool threw");
  // The innermost cause: a wrapper's message is "fetch failed", or a whole SQL statement.
  return failure("tool_failed", tidy(messageOf(causesOf(error).at(-1))), words.fault.toolHint);
}

/** Whether a write that threw this may have acted all the same. */
export function hidesResult(error: unknown): boolean {
  if (isNamed(error, "ToolError")) return false;
  const causes = causesOf(error).filter((cause) => cause instanceof Error);
  if (causes.some((cause) => isNamed(cause, "UnknownOutcome"))) return true;
  const signs = causes.map((cause) => {
    const { code = "", status = "" } = cause as { code?: unknown; status?: unknown };
    return `${cause.name} ${cause.message} code ${code} status ${status}`;
  });
  if (signs.some((sign) => NEVER_SENT.test(sign))) return false;
  return causes.some(({ name }) => ACCIDENTS.includes(name)) || signs.some((sign) => ANSWER_LOST.test(sign));
}

// By name, since a user's tool may import another copy of this package.
export function isNamed(error: unknown, name: "ToolError" | "UnknownOutcome"): boolean {
  return error instanceof Error && error.name === name;
}

function shorten(text: string, limit: number, length = text.length): string {
  if (length <= limit) return text;
  const note = (shown: number): string =>
    `\n[Cut: these are the first ${shown} of ${length} characters; the rest is left out. For more, call again with a narrower request or for the next page.]`;
  const shown = Math.max(0, Math.floor(limit) - note(limit).length);
  return text.slice(0, shown).toWellFormed() + note(shown);
}
