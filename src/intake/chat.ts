import type { Card } from "../channel-api/card.ts";
import type { Inbox, IncomingMessage, TextFile } from "../channel-api/channel.ts";
import { isWaiting } from "../engine/next-step.ts";
import type { JsonObject } from "../json/json.ts";
import type { Db } from "../store/database.ts";
import { loadUnfinished } from "../store/load-runs.ts";
import { fileOf, markCollected, tasksIn } from "../store/tasks.ts";
import { conversationsAwaiting, latestRunIn, type PostedMessage, postedIn } from "../store/transcript.ts";
import type { EncodedFile } from "../terminal/attachments.ts";
import type { Wording } from "../text/wording/wording.ts";
import { postedCardOf } from "../waits/copy.ts";

export type ChatMessage = {
  id: string;
  /** The task whose result this is, until someone has collected it. */
  uncollected?: string;
} & (
  | { kind: "reply"; markdown: string }
  /** `elsewhere` if it is in one of the other conversations. */
  | { kind: "card" | "redraw"; card: Card; elsewhere: boolean }
  | { kind: "file"; file: TextFile }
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
  /** A task of the thread has yet to post its result. */
  tasksRunning: boolean;
  preview: JsonObject | null;
  /** The thread's latest run, or a task of it, ended in failure. */
  failed: boolean;
}

/** A chat for channels whose reader fetches its messages. Arguments and results are plain JSON. */
export interface Chat extends Inbox {
  messageWith(files: EncodedFile[], message: IncomingMessage): ReturnType<Inbox["message"]>;
  /** Picks up this person's unfinished conversations, but for those that are another process's. */
  awaiting(userId: string): Promise<string[]>;
  hasSkill(name: string): Promise<boolean>;
  view(query: ChatQuery): Promise<ChatView>;
  /** Notes that these tasks' results were shown, so that no later reader is given them as new. */
  collect(taskIds: string[]): Promise<void>;
}

export function createChat(
  db: Db,
  inbox: Inbox,
  words: Wording,
  resume: (ids: string[]) => Promise<string[]>,
  skills: () => readonly { name: string }[],
): Chat {
  return {
    ...inbox,
    messageWith(files, message) {
      const uploads = files.map(({ name, base64 }) => ({ name, bytes: Buffer.from(base64, "base64") }));
      return inbox.message({ ...message, uploads });
    },
    awaiting: async (userId) => resume(await conversationsAwaiting(db, userId)),
    hasSkill: async (name) => skills().some((skill) => skill.name === name),
    collect: (taskIds) => markCollected(db, taskIds),
    async view({ channel, thread, also, seen }) {
      const own = await latestRunIn(db, channel, thread);
      const ids = own ? [own.conversationId, ...also] : also;
      // Runs and tasks are read before messages, so a view that is not busy holds everything.
      const unfinished = await Promise.all(ids.map((id) => loadUnfinished(db, id)));
      const working = unfinished.flat().find((run) => !isWaiting(run));
      const tasks = own ? await tasksIn(db, own.conversationId) : [];
      const posted = await postedIn(db, ids, seen);
      const latest = working ? undefined : await latestRunIn(db, channel, thread);
      return {
        messages: (
          await Promise.all(posted.map((message) => asChatMessage(db, message, words, also)))
        ).flat(),
        busy: working !== undefined,
        tasksRunning: tasks.some((task) => !task.posted),
        preview: working?.preview ?? null,
        failed:
          ["failed", "refused"].includes(latest?.end ?? "") ||
          tasks.some(({ runId, state }) => runId === latest?.id && ["failed", "given_up"].includes(state)),
      };
    },
  };
}

async function asChatMessage(
  db: Db,
  message: PostedMessage,
  words: Wording,
  others: string[],
): Promise<ChatMessage[]> {
  const { id, kind, markdown, menu, wait, task } = message;
  const uncollected = task && !task.collected ? task.id : undefined;
  if (kind === "picture") return [];
  if (kind === "file") {
    const file = uncollected && (await fileOf(db, uncollected));
    return file ? [{ id, uncollected, kind, file }] : [];
  }
  if (kind !== "reply" && menu) return [{ id, kind, card: menu, elsewhere: false }];
  if (kind === "reply" || !wait) return [{ id, uncollected, kind: "reply", markdown: markdown ?? "" }];
  return [
    { id, kind, card: await postedCardOf(db, wait, words), elsewhere: others.includes(wait.conversationId) },
  ];
}
