import { and, asc, desc, eq, inArray, ne, sql } from "drizzle-orm";
import type { Db } from "../database.ts";
import type { Queue } from "../queue.ts";
import { setTimer } from "../timers.ts";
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
    .limit(most);
  return { rows: found.map(({ row }) => row), total: found[0]?.total ?? 0 };
}

/** How many count towards their owner's limit. */
export function countUnfinished(db: Db, owners: string[]): Promise<number> {
  return db.$count(schedules, and(inArray(schedules.ownerId, owners), ne(schedules.state, "done")));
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

/** A run is looked at again when it is twice as old, so one that waits for days costs a few timers. */
const FIRST_LOOK_MS = 2_000;

/** Sets the timer of this version: for its next time, or sooner while its last run's result is not known. */
export async function arm(tx: Db, queue: Queue, row: ScheduleRow): Promise<void> {
  const now = Date.now();
  const delays = [
    ...(row.state === "active" ? [row.dueAt.getTime() - now] : []),
    ...(row.lastAt && !row.lastStatus ? [Math.max(FIRST_LOOK_MS, now - row.lastAt.getTime())] : []),
  ];
  if (delays.length > 0) await setTimer(tx, queue, "schedule", timerOf(row), Math.min(...delays));
}

function timerOf({ id, version }: Version): string {
  return `${id}/${version}`;
}

/** Undefined if the timer is stale. */
export async function scheduleOfTimer(db: Db, timer: string): Promise<ScheduleRow | undefined> {
  const row = await findSchedule(db, timer.split("/")[0] ?? "");
  return row && timerOf(row) === timer ? row : undefined;
}
