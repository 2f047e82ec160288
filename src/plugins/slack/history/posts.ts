import pLimit from "p-limit";
import type { Span } from "../../../text/calendar.ts";
import type { SlackApi, SlackMessage } from "../api.ts";

const MAX_POSTS = 1000;
const MAX_THREADS = 40;
const MAX_REPLIES = 200;
/** How many posts before the period are checked for replies within it. */
const EARLIER_ROOTS = 200;
const AT_ONCE = 4;
const NOTICES = /^(?:channel|group)_(?:join|leave)$/;

/** `whole` is false where some of its replies in the period were not read. */
export type Thread = { root: SlackMessage; replies: SlackMessage[]; whole: boolean };

export interface History {
  /** Oldest first. Some began before the period, and have replies within it. */
  threads: Thread[];
  /** The period's oldest posts were not read. */
  cut: boolean;
  /** What ended the reading early. */
  failure?: unknown;
}

/** @throws only if nothing could be read. */
export async function historyOf(
  api: SlackApi,
  channel: string,
  span: Span,
  signal: AbortSignal,
): Promise<History> {
  const [oldest, latest] = [span.start, span.end].map((moment) => moment.toSeconds().toFixed(6)) as [
    string,
    string,
  ];
  const roots: SlackMessage[] = [];
  let cut = false;
  let failure: unknown;
  try {
    for await (const { messages, more } of api.pagesOf({ channel }, { oldest, latest, inclusive: true })) {
      roots.push(...messages.filter(({ ts }) => Number(ts) < Number(latest)));
      cut = more || roots.length > MAX_POSTS;
      if (roots.length >= MAX_POSTS || signal.aborted) break;
    }
    roots.splice(MAX_POSTS);
    if (!cut) {
      const before = await api.client.conversations.history({
        channel,
        latest: oldest,
        limit: EARLIER_ROOTS,
      });
      const goesOn = ({ latest_reply }: SlackMessage): boolean => Number(latest_reply) >= Number(oldest);
      roots.push(...((before.messages ?? []) as SlackMessage[]).filter(goesOn));
    }
  } catch (error) {
    if (roots.length === 0) throw error;
    failure = error;
  }

  let left = MAX_THREADS;
  const threadOf = async (root: SlackMessage): Promise<Thread> => {
    if (!root.reply_count) return { root, replies: [], whole: true };
    if (left-- <= 0 || failure || signal.aborted) return { root, replies: [], whole: false };
    try {
      const query = { channel, ts: root.ts ?? "", oldest, latest, limit: MAX_REPLIES };
      const { messages = [], has_more } = await api.client.conversations.replies(query);
      return { root, replies: messages.filter(({ ts }) => ts !== root.ts), whole: !has_more };
    } catch (error) {
      failure ??= error;
      return { root, replies: [], whole: false };
    }
  };
  const inTurn = pLimit(AT_ONCE);
  const threads = await Promise.all(roots.map((root) => inTurn(threadOf, root)));
  // A reply that was also sent to the channel comes twice.
  const inThreads = new Set(threads.flatMap(({ replies }) => replies.map(({ ts }) => ts)));
  const counts = ({ root, replies, whole }: Thread): boolean =>
    !inThreads.has(root.ts) &&
    !NOTICES.test((root as { subtype?: string }).subtype ?? "") &&
    (Number(root.ts) >= Number(oldest) || replies.length > 0 || !whole);
  return { threads: threads.filter(counts).reverse(), cut, failure };
}
