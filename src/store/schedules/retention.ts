import { and, inArray, lt } from "drizzle-orm";
import { type Db, fromNow } from "../database.ts";
import { removeRows } from "../retention.ts";
import { schedules } from "./schema.ts";

/** Removes those that finished or were stopped that long ago. An active or a paused one stays however old it is. */
export function removeOldSchedules(db: Db, olderThanMs: number): Promise<void> {
  const isOver = inArray(schedules.state, ["done", "stopped"]);
  return removeRows(db, "schedules", schedules, and(isOver, lt(schedules.changedAt, fromNow(-olderThanMs))));
}
