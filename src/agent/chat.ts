import type { Card } from "../core/card.ts";
import type { Inbox } from "../core/channel.ts";
import { cardOf } from "../core/draw-card.ts";
import type { JsonObject } from "../core/json.ts";
import { isWaiting } from "../core/next-step.ts";
import type { Wording } from "../core/wording/wording.ts";
import type { Db } from "../store/database.ts";
import { loadUnfinished } from "../store/runs.ts";
import { conversationsAwaiting, latestRunIn, postedIn } from "../store/transcript.ts";

export type ChatMessage = { id: string } & (
  | { kind: "reply"; markdown: string }
  | { kind: "card" | "redraw"; card: Card }
);

export interface ChatQuery {
  channel: string;
  thread: string;
  /** Other conversations to follow. */
  also: string[];
  /** The messages that the reader has. */
  seen: string[];
}

export interface ChatView {
  messages: ChatMessage[];
  /** More will come without anyone acting. */
  busy: boolean;
  preview: JsonObject | null;
  /** The thread's latest run ended in failure. */
  failed: boolean;
}

/** A chat for channels whose reader fetches its messages. Arguments and results are plain JSON. */
export interface Chat extends Inbox {
  awaiting(userId: string): Promise<string[]>;
  view(query: ChatQuery): Promise<ChatView>;
}

export function createChat(db: Db, inbox: Inbox, words: Wording): Chat {
  return {
    ...inbox,
    awaiting: (userId) => conversationsAwaiting(db, userId),
    async view({ channel, thread, also, seen }) {
      const own = await latestRunIn(db, channel, thread);
      const ids = own ? [own.conversationId, ...also] : also;
      // Runs are read before messages, so a view that is not busy holds everything.
      const unfinished = await Promise.all(ids.map((id) => loadUnfinished(db, id)));
      const working = unfinished.flat().find((run) => !isWaiting(run));
      const posted = await postedIn(db, ids, seen);
      return {
        messages: posted.map(({ id, kind, markdown, approval }) =>
          kind === "reply" || !approval
            ? { id, kind: "reply", markdown: markdown ?? "" }
            : { id, kind, card: cardOf(approval, words) },
        ),
        busy: working !== undefined,
        preview: working?.preview ?? null,
        failed:
          !working && ["failed", "refused"].includes((await latestRunIn(db, channel, thread))?.end ?? ""),
      };
    },
  };
}
