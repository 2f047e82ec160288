import { askWith, nobodyToAsk } from "./question.ts";
import { type AskingContext, type ToolContext, ToolError } from "./tool.ts";

type Locale = Pick<ToolContext, "language" | "timezone">;

const askNobody = askWith((posed) => {
  throw new ToolError(...nobodyToAsk(posed));
});

/** Where the context has no way to ask, a question fails with its own words as the reason. */
export function withAsk(context: ToolContext): AskingContext {
  return { ...context, ask: context.ask ?? askNobody };
}

/** A call's context. Its id is its idempotency key, unless a write is given an earlier attempt's. */
export function contextOf(
  { language, timezone }: Locale,
  call: Omit<ToolContext, keyof Locale | "idempotencyKey">,
): ToolContext {
  return { ...call, user: { ...call.user }, language, timezone, idempotencyKey: call.callId };
}
