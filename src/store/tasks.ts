import { randomInt } from "node:crypto";
import { and, eq, getTableColumns, inArray, isNotNull, isNull, lt, not, sql } from "drizzle-orm";
import type { TextFile } from "../channel-api/channel.ts";
import type { Picture } from "../parts/picture.ts";
import { WORKBOOK_MEDIA_TYPE } from "../tables/workbook.ts";
import { type Db, fromNow } from "./database.ts";
import { takeLock } from "./locks.ts";
import { type Outgoing, post } from "./outbox.ts";
import { ID_LENGTH, ID_LETTERS, KEEP_FILES_MS, packed, unpacked } from "./packing.ts";
import type { Store } from "./queue.ts";
import { calls, conversations, outbox, runs, tasks } from "./schema.ts";

type Request = Pick<typeof tasks.$inferSelect, "callId" | "userId" | "skill" | "tool" | "args">;

export type Task = NonNullable<Awaited<ReturnType<typeof loadTask>>>;

export interface TaskEnd {
  state: Exclude<Task["state"], "running">;
  text: string;
  markdown: string;
  file?: TextFile;
}

/**
 * Stores a call's task and queues its job, once however often the call is repeated.
 * If the person already has `most` running, under any of their `identities`, returns those instead.
 * Those that follow jobs hold no worker, and do not count.
 */
export function startTask(
  { db, queue }: Store,
  request: Request,
  { identities, most }: { identities: string[]; most: number },
): Promise<{ id: string } | { running: string[] }> {
  return db.transaction(async (tx) => {
    await takeLock(tx, `tasks ${identities[0]}`);
    const [same] = await tx.select({ id: tasks.id }).from(tasks).where(eq(tasks.callId, request.callId));
    if (same) return same;
    const running = await tx
      .select({ id: tasks.id })
      .from(tasks)
      .where(and(inArray(tasks.userId, identities), eq(tasks.state, "running"), isNull(tasks.job)))
      .orderBy(tasks.createdAt);
    if (running.length >= most) return { running: running.map(({ id }) => id) };

    const call = await tx.query.calls.findFirst({ where: eq(calls.id, request.callId), with: { run: true } });
    if (!call) throw new Error("A task was started by a call that is not stored.");
    const { run } = call;
    const id = Array.from({ length: ID_LENGTH }, () => ID_LETTERS[randomInt(ID_LETTERS.length)]).join("");
    await tx.insert(tasks).values({ ...request, id, runId: run.id });
    await queue.enqueue(tx, "task", { channel: run.channel, taskId: id });
    return { id };
  });
}

export async function loadTask(db: Db, id: string) {
  const { packedFile: _, workbook: __, ...columns } = getTableColumns(tasks);
  const { channel, conversationId, user, text: message } = runs;
  const [task] = await db
    .select({ ...columns, channel, conversationId, user, message, address: conversations.address })
    .from(tasks)
    .innerJoin(runs, eq(runs.id, tasks.runId))
    .innerJoin(conversations, eq(conversations.id, runs.conversationId))
    .where(eq(tasks.id, id));
  return task;
}

/** Count an attempt before making it: one that kills the process leaves no other sign. */
export async function countAttempt(db: Db, id: string, change: 1 | -1): Promise<void> {
  await db
    .update(tasks)
    .set({ attempts: sql`${tasks.attempts} + ${change}` })
    .where(eq(tasks.id, id));
}

/** Of two workers that both ran a task, the first to get here decides its result, and is told so. */
export async function endTask(db: Db, id: string, { file, ...end }: TaskEnd): Promise<boolean> {
  const packedFile = file && (await packed(file.content));
  const won = await db
    .update(tasks)
    .set({ ...end, fileName: file?.name, packedFile, endedAt: sql`now()` })
    .where(and(eq(tasks.id, id), eq(tasks.state, "running")))
    .returning({ id: tasks.id });
  if (file) await dropOldFiles(db);
  return won.length > 0;
}

/** Puts a task's result and its file in the outbox, unless they are there already. */
export async function postResult(
  { db, queue }: Store,
  task: Task,
  reply: { markdown: string; pictures?: Picture[] },
): Promise<void> {
  const messages: Outgoing[] = [{ kind: "reply", ...reply, taskId: task.id }];
  if (task.fileName) messages.push({ kind: "file", taskId: task.id });
  await db.transaction(async (tx) => {
    const won = await tx
      .update(tasks)
      .set({ posted: true })
      .where(and(eq(tasks.id, task.id), not(tasks.posted)))
      .returning({ id: tasks.id });
    if (won.length > 0) await post(tx, queue, { ...task, id: task.runId }, messages);
  });
}

/** Keeps a spreadsheet as the file of a task that is done, so that it is posted, fetched and dropped as those are. */
export async function storeSpreadsheet(
  db: Db,
  task: Request & { id: string; runId: string },
  { name, csv, workbook }: { name: string; csv: string; workbook: Uint8Array },
): Promise<void> {
  const file = {
    fileName: `${name}.xlsx`,
    packedFile: await packed(csv),
    workbook: Buffer.from(workbook).toString("base64"),
  };
  await db
    .insert(tasks)
    .values({ ...task, ...file, state: "done", posted: true, endedAt: sql`now()` })
    .onConflictDoNothing();
  await dropOldFiles(db);
}

export async function fileOf(db: Db, id: string): Promise<TextFile | null> {
  const [file] = await db
    .select({ name: tasks.fileName, packed: tasks.packedFile, base64: tasks.workbook })
    .from(tasks)
    .where(eq(tasks.id, id));
  if (!file?.name || !file.packed) return null;
  const { name, base64 } = file;
  const content = (await unpacked(file.packed)).toString();
  if (!base64) return { name, content };
  return {
    name: name.replace(/xlsx$/, "csv"),
    content,
    binary: { name, mediaType: WORKBOOK_MEDIA_TYPE, base64 },
  };
}

export function tasksIn(
  db: Db,
  conversationId: string,
): Promise<Pick<Task, "runId" | "state" | "posted" | "job">[]> {
  return db
    .select({ runId: tasks.runId, state: tasks.state, posted: tasks.posted, job: tasks.job })
    .from(tasks)
    .innerJoin(runs, eq(runs.id, tasks.runId))
    .where(eq(runs.conversationId, conversationId));
}

export async function markCollected(db: Db, ids: string[]): Promise<void> {
  await db.update(tasks).set({ collected: true }).where(inArray(tasks.id, ids));
}

/** Files are large, so they do not wait for `retention`, which may be off. */
async function dropOldFiles(db: Db): Promise<void> {
  const sent = sql`${tasks.posted} and not exists (select from ${outbox} o
    where o.run_id = ${tasks.runId} and o.state = 'pending')`;
  await db
    .update(tasks)
    .set({ packedFile: null, workbook: null })
    .where(and(isNotNull(tasks.packedFile), lt(tasks.endedAt, fromNow(-KEEP_FILES_MS)), sent));
}
