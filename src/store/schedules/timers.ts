import { and, eq, isNotNull, isNull, or } from "drizzle-orm";
import { nextTime } from "../../text/cron.ts";
import type { Db } from "../database.ts";
import type { Queue, Store } from "../queue.ts";
import { setTimer } from "../timers.ts";
import { changeRow, findSchedule } from "./rows.ts";
import { type ScheduleRow, schedules } from "./schema.ts";

// Each change of a row sets one timer, which names the new version. So a row has one live timer, and the rest are stale.

/** What is not settled yet is looked at again when it is twice as old, so a wait of days costs a few timers. */
const FIRST_LOOK_MS = 2_000;
const LONGEST_HOLD_MS = 5 * 60_000;
/** Well within the time for which the queue keeps a job. A timer that rings early sets the next. */
const LONGEST_TIMER_MS = 30 * 86_400_000;

/** Sets this version's timer: for its next time, or sooner while its last run's result is not known. */
export async function arm(tx: Db, queue: Queue, row: ScheduleRow): Promise<void> {
  const { state, dueAt, heldSince, lastAt, lastStatus } = row;
  const ageOf = (since: Date): number => Math.max(FIRST_LOOK_MS, Date.now() - since.getTime());
  const untilDue = heldSince ? Math.min(ageOf(heldSince), LONGEST_HOLD_MS) : dueAt.getTime() - Date.now();
  const delays = [
    ...(state === "active" ? [untilDue] : []),
    ...(lastAt && !lastStatus ? [ageOf(lastAt)] : []),
  ];
  if (delays.length > 0)
    await setTimer(tx, queue, "schedule", timerOf(row), Math.min(...delays, LONGEST_TIMER_MS));
}

/** Changes it and sets its timer. Undefined, with nothing done, if someone else has changed it since it was read. */
export async function advanceRow(
  tx: Db,
  queue: Queue,
  row: ScheduleRow,
  change: Partial<ScheduleRow>,
): Promise<ScheduleRow | undefined> {
  const changed = await changeRow(tx, row, change);
  if (changed) await arm(tx, queue, changed);
  return changed;
}

/** Undefined if the timer is stale. */
export async function scheduleOfTimer(db: Db, timer: string): Promise<ScheduleRow | undefined> {
  const row = await findSchedule(db, timer.split("/")[0] ?? "");
  return row && timerOf(row) === timer ? row : undefined;
}

/** A backup holds no timers, and the times that have passed since it was made have probably been served. */
export async function armRestored({ db, queue }: Store): Promise<void> {
  const isUnjudged = and(isNotNull(schedules.lastAt), isNull(schedules.lastStatus));
  for (const row of await db
    .select()
    .from(schedules)
    .where(or(eq(schedules.state, "active"), isUnjudged))) {
    const isOverdue = row.state === "active" && row.dueAt.getTime() <= Date.now();
    await advanceRow(db, queue, row, { heldSince: null, ...(isOverdue && afterRestore(row)) });
  }
}

/** A reminder is better sent twice than lost. A request might write twice, so its owner decides. */
function afterRestore({ cron, timezone, kind }: ScheduleRow): Partial<ScheduleRow> {
  if (cron) return { dueAt: new Date(nextTime(cron, timezone, Date.now())) };
  return kind === "request" ? { stoppedFor: "restore" } : {};
}

function timerOf({ id, version }: ScheduleRow): string {
  return `${id}/${version}`;
}
