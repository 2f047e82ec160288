import { and, asc, desc, eq, inArray, isNull, not, notInArray, or, type SQL } from "drizzle-orm";
import type { Db } from "./database.ts";
import { type PictureWords, pictureWords } from "./pictures.ts";
import type { RunEnd } from "./records/run.ts";
import type { Wait } from "./records/wait.ts";
import { conversations, outbox, runs, tasks, waits } from "./schema.ts";

export type PostedMessage = Pick<
  typeof outbox.$inferSelect,
  "id" | "runId" | "kind" | "markdown" | "menu" | "createdAt"
> & {
  wait: Wait | null;
  picture: PictureWords | null;
  task: { id: string; collected: boolean; fileName: string | null } | null;
};

/** The conversations in which a run of this user's has not ended, or a task's result has not been collected. */
export async function conversationsAwaiting(db: Db, userId: string): Promise<string[]> {
  const rows = await db
    .selectDistinct({ id: runs.conversationId })
    .from(runs)
    .leftJoin(tasks, eq(tasks.runId, runs.id))
    .where(and(eq(runs.userId, userId), or(isNull(runs.end), not(tasks.collected))));
  return rows.map(({ id }) => id);
}

export async function latestRunIn(
  db: Db,
  channel: string,
  thread: string,
): Promise<{ id: string; conversationId: string; end: RunEnd | null } | undefined> {
  const [run] = await db
    .select({ id: runs.id, conversationId: runs.conversationId, end: runs.end })
    .from(runs)
    .innerJoin(conversations, eq(conversations.id, runs.conversationId))
    .where(and(eq(conversations.channel, channel), eq(conversations.thread, thread)))
    .orderBy(desc(runs.seq))
    .limit(1);
  return run;
}

/** By ids rather than by a cursor, since a lower number can commit later. */
export function postedIn(
  db: Db,
  conversationIds: string[],
  except: string[],
  only?: SQL,
): Promise<PostedMessage[]> {
  const { id, runId, kind, markdown, menu, createdAt } = outbox;
  const task = { id: tasks.id, collected: tasks.collected, fileName: tasks.fileName };
  return db
    .select({ id, runId, kind, markdown, menu, createdAt, wait: waits, task, picture: pictureWords })
    .from(outbox)
    .leftJoin(waits, eq(waits.id, outbox.waitId))
    .leftJoin(tasks, eq(tasks.id, outbox.taskId))
    .where(and(inArray(outbox.conversationId, conversationIds), notInArray(id, except), only))
    .orderBy(asc(outbox.seq));
}
