import { askWith, nobodyToAsk } from "./question.ts";
import { type ToolContext, ToolError } from "./tool.ts";

type Locale = Pick<ToolContext, "language" | "timezone">;

const askNobody = askWith((posed) => {
  throw new ToolError(...nobodyToAsk(posed));
});

/** A call's context. Its id is its idempotency key, unless a write is given an earlier attempt's. */
export function contextOf(
  { language, timezone }: Locale,
  call: Omit<ToolContext, keyof Locale | "idempotencyKey" | "ask"> & Partial<Pick<ToolContext, "ask">>,
): ToolContext {
  return { ask: askNobody, ...call, user: { ...call.user }, language, timezone, idempotencyKey: call.callId };
}
