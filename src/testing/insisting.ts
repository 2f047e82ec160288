import type { ChatRequest } from "./scripted-model.ts";
import { chunk, raw, says, type Turn } from "./turns.ts";

// A script cannot look a value up. When the bot turns back a write whose values nobody gave, the stand-in sends it
// again by itself, and its script never learns of that exchange.

type Message = ChatRequest["messages"][number];
type SentCall = { id: string };

const NOTICE = /\{"error":\{"tool":"[\w-]+","code":"ungrounded"/;

/** The turn that repeats the writes that have just been turned back, if any have. */
export function insistence({ messages = [] }: ChatRequest): Turn | undefined {
  const at = messages.findLastIndex(({ role }) => role === "assistant");
  const again = turnedBackAt(messages, at);
  // After the answers comes the person's next message, unless the turn is this run's last.
  const isAnswering = messages
    .slice(at + 1)
    .every(({ role, content }) => role === "tool" || Array.isArray(content));
  if (again.length > 0 && isAnswering) {
    // With whatever fields of a vendor's they came with.
    const fragments = again.map((call, index) => ({ ...call, index }));
    return raw([chunk({ ...messages[at], tool_calls: fragments }), chunk({}, "tool_calls")]);
  }
  return isNoticeInText(messages[at + 1]) ? says(String(messages[at]?.content)) : undefined;
}

/** The request as it would be had no write been turned back. */
export function withoutNotices(request: ChatRequest): ChatRequest {
  if (!request.messages?.some(isNotice)) return request;
  const messages = request.messages.flatMap((message, at, all): Message[] => {
    if (isNotice(message) || isNoticeInText(all[at + 1])) return [];
    const gone = turnedBackAt(all, at);
    const kept = callsIn(message).filter((call) => !gone.includes(call));
    if (gone.length === 0) return [message];
    return kept.length > 0 ? [{ ...message, tool_calls: kept }] : [];
  });
  return { ...request, messages };
}

function turnedBackAt(messages: readonly Message[], at: number): SentCall[] {
  const calls = callsIn(messages[at]);
  const notices = messages.slice(at + 1, at + 1 + calls.length).filter(isNotice);
  return calls.filter(({ id }) => notices.some((notice) => notice.tool_call_id === id));
}

function callsIn(message: Message | undefined): SentCall[] {
  return (message?.tool_calls as SentCall[] | undefined) ?? [];
}

function isNotice({ content }: Message): boolean {
  return typeof content === "string" && NOTICE.test(content);
}

/** A model that writes its calls as text gets their results as the user's words. */
function isNoticeInText(message: Message | undefined): boolean {
  return message?.role === "user" && isNotice(message);
}
