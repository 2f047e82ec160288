import { and, eq, inArray, lt } from "drizzle-orm";
import type { Db } from "../../../../store/database.ts";
import { type Ticket, tickets } from "../../schema.ts";
import { expectedChanges, ticketNews, trackerSyncs, trackerWatches } from "../schema.ts";
import { bodyOf, changedFields } from "./change.ts";
import { changedByOthers, isMadeByBot } from "./own.ts";

/** What is dated longer before the last pull is no news, though the store lacked it: an import, or a renamed status. */
const NEWS_FOR_MS = 86_400_000;
/** A write that a pull does not show this long after it was sent did not happen. */
const EXPECTED_FOR_MS = 3_600_000;

/**
 * Stores these tickets by `save`, and in the same transaction notes what has changed, if a trigger watches.
 * So it does not matter whether a pull, a look-up or a command sees a change first.
 */
export async function noticing(
  tx: Db,
  tracker: string,
  ids: string[],
  save: () => Promise<unknown>,
): Promise<void> {
  // The lock lets only one of two who see a change find it new.
  const [watch] = await tx
    .select({ projects: trackerWatches.projects, asOf: trackerSyncs.asOf })
    .from(trackerWatches)
    .innerJoin(trackerSyncs, eq(trackerSyncs.name, trackerWatches.tracker))
    .where(eq(trackerWatches.tracker, tracker))
    .for("no key update", { of: trackerWatches });
  if (!watch?.projects || !watch.asOf) return void (await save());

  const read = (): Promise<Ticket[]> =>
    tx.select().from(tickets).where(inArray(tickets.id, ids)).orderBy(tickets.updatedAt);
  const stored = new Map((await read()).map((ticket) => [ticket.id, ticket]));
  await save();
  const horizon = watch.asOf.getTime() - NEWS_FOR_MS;
  for (const after of await read()) {
    const before = stored.get(after.id);
    if (!isOpenToAll(after) || !watch.projects.includes(after.project ?? "")) continue;
    const differing = before ? changedFields(before, after) : [];
    const changed = differing.length > 0 ? await changedByOthers(tx, after, differing) : [];
    const isNews = before
      ? changed.length > 0 &&
        isOpenToAll(before) &&
        Number(after.updatedAt) >= Math.max(horizon, Number(before.updatedAt))
      : Number(after.createdAt) >= horizon && !isMadeByBot(after);
    if (isNews)
      await tx
        .insert(ticketNews)
        .values({ tracker, ticketId: after.id, body: bodyOf(before, after, changed) });
  }
}

export function isOpenToAll(ticket: Pick<Ticket, "hidden" | "private">): boolean {
  return !ticket.hidden && !ticket.private;
}

/** Call it as a pull ends. From then on, what changes in these projects is news. */
export async function watchProjects(tx: Db, tracker: string, projects: string[], began: Date): Promise<void> {
  await tx.update(trackerWatches).set({ projects }).where(eq(trackerWatches.tracker, tracker));
  const isOverdue = lt(expectedChanges.sentAt, new Date(began.getTime() - EXPECTED_FOR_MS));
  await tx.delete(expectedChanges).where(and(eq(expectedChanges.tracker, tracker), isOverdue));
}
