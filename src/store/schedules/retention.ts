import { and, inArray, lt } from "drizzle-orm";
import { appendAudit } from "../audit/append.ts";
import { type Db, fromNow } from "../database.ts";
import { schedules } from "./schema.ts";

/** Removes those that finished or were stopped that long ago. An active or a paused one stays however old it is. */
export async function removeOldSchedules(db: Db, olderThanMs: number): Promise<void> {
  await db.transaction(async (tx) => {
    const { length } = await tx
      .delete(schedules)
      .where(
        and(inArray(schedules.state, ["done", "stopped"]), lt(schedules.changedAt, fromNow(-olderThanMs))),
      )
      .returning({ id: schedules.id });
    if (length > 0)
      await appendAudit(tx, [{ event: "retention", actor: null, details: { schedules: length } }]);
  });
}
