import { and, count, eq, lt, or, sql } from "drizzle-orm";
import { type Db, fromNow } from "../database.ts";
import { type StopReason, schedules } from "./schema.ts";

/** Those that have one trouble, with a few of their ids. */
export type TroubledSchedules = { trouble: StopReason | "overdue"; count: number; ids: string[] };

const OVERDUE_MS = 10 * 60_000;

export function troubledSchedules(db: Db): Promise<TroubledSchedules[]> {
  const { id, state, stoppedFor, dueAt } = schedules;
  return db
    .select({
      trouble: sql<
        TroubledSchedules["trouble"]
      >`case when ${state} = 'stopped' then ${stoppedFor} else 'overdue' end`,
      count: count(),
      ids: sql<string[]>`(array_agg(${id} order by ${id}))[1:5]`,
    })
    .from(schedules)
    .where(or(eq(state, "stopped"), and(eq(state, "active"), lt(dueAt, fromNow(-OVERDUE_MS)))))
    .groupBy(sql`1`)
    .orderBy(sql`1`);
}
