import { randomInt } from "node:crypto";
import { and, asc, desc, eq, exists, inArray, isNull, ne, or, sql } from "drizzle-orm";
import type { JsonObject } from "../../json/json.ts";
import type { Db } from "../database.ts";
import type { Destination } from "../destination.ts";
import { takeLock } from "../locks.ts";
import { newCode } from "../records/wait.ts";
import { calls, conversations, outbox, runs } from "../schema.ts";
import { type ScheduleRow, schedules } from "./schema.ts";

/** One version of one schedule. */
type Version = Pick<ScheduleRow, "id" | "version">;

export async function findSchedule(db: Db, id: string): Promise<ScheduleRow | undefined> {
  return (await db.select().from(schedules).where(eq(schedules.id, id)))[0];
}

/** Holds the row until the transaction ends. */
export async function lockSchedule(tx: Db, id: string): Promise<ScheduleRow | undefined> {
  return (await tx.select().from(schedules).where(eq(schedules.id, id)).for("update"))[0];
}

/** Those of these identities, or everyone's: stopped ones first, then the soonest, and finished ones last. */
export async function schedulesOf(
  db: Db,
  owners: string[] | null,
  skip: number,
  most: number,
): Promise<{ rows: ScheduleRow[]; total: number }> {
  const { state, dueAt, id, ownerId } = schedules;
  const found = await db
    .select({ row: schedules, total: sql`count(*) over ()`.mapWith(Number) })
    .from(schedules)
    .where(owners ? inArray(ownerId, owners) : undefined)
    .orderBy(
      sql`array_position(array['stopped', 'active', 'paused', 'done'], ${state})`,
      sql`case when ${state} <> 'done' then ${dueAt} end`,
      desc(dueAt),
      asc(id),
    )
    .offset(skip)
    .limit(most);
  return { rows: found.map(({ row }) => row), total: found[0]?.total ?? 0 };
}

/** How many count towards their owner's limit. */
export function countUnfinished(db: Db, owners: string[]): Promise<number> {
  return db.$count(schedules, and(inArray(schedules.ownerId, owners), ne(schedules.state, "done")));
}

export type NewSchedule = Pick<
  ScheduleRow,
  "key" | "owner" | "kind" | "text" | "quiet" | "posting" | "cron" | "timezone" | "dueAt"
>;

/** Stores it once for its key. Null if `owners`, who are one person, have `most` already. */
export async function insertRow(
  tx: Db,
  schedule: NewSchedule,
  owners: string[],
  most: number,
): Promise<{ row: ScheduleRow; isNew: boolean } | null> {
  await takeLock(tx, "schedules");
  const [known] = await tx.select().from(schedules).where(eq(schedules.key, schedule.key));
  if (known) return { row: known, isNew: false };
  if ((await countUnfinished(tx, owners)) >= most) return null;
  for (;;) {
    const [row] = await tx
      .insert(schedules)
      .values({ ...schedule, id: newCode(randomInt), ownerId: schedule.owner.id })
      .onConflictDoNothing({ target: schedules.id })
      .returning();
    if (row) return { row, isNew: true };
  }
}

/** Undefined, with nothing changed, if someone else has changed it since it was read. Its earlier timers go stale. */
export async function changeRow(
  tx: Db,
  { id, version }: Version,
  change: Partial<ScheduleRow>,
): Promise<ScheduleRow | undefined> {
  const [changed] = await tx
    .update(schedules)
    .set({ ...change, version: version + 1, changedAt: sql`now()` })
    .where(and(eq(schedules.id, id), eq(schedules.version, version)))
    .returning();
  return changed;
}

export async function deleteRow(tx: Db, id: string): Promise<void> {
  await tx.delete(schedules).where(eq(schedules.id, id));
}

/** The run that made a call, and its conversation. */
export async function whereCalled(
  db: Db,
  callId: string,
): Promise<Destination & { runId: string; origin: JsonObject }> {
  const { channel, thread, address } = conversations;
  const [found] = await db
    .select({ runId: runs.id, origin: runs.origin, channel, thread, address })
    .from(calls)
    .innerJoin(runs, eq(runs.id, calls.runId))
    .innerJoin(conversations, eq(conversations.id, runs.conversationId))
    .where(eq(calls.id, callId));
  if (!found) throw new Error("A write ran before its call was stored.");
  return found;
}

/** Whether the run has yet to end, or a message of its own still waits to go out. */
export async function isUnsettled(db: Db, runId: string): Promise<boolean> {
  const waiting = db
    .select({ id: outbox.id })
    .from(outbox)
    .where(and(eq(outbox.runId, runId), eq(outbox.state, "pending"), isNull(outbox.recipient)));
  return (await db.$count(runs, and(eq(runs.id, runId), or(isNull(runs.end), exists(waiting))))) > 0;
}
