import { and, count, desc, eq, getTableColumns, gt, inArray, isNotNull, max, sql } from "drizzle-orm";
import { type Db, fromNow } from "../database.ts";
import { takeLock } from "../locks.ts";
import type { RunRef } from "../messages.ts";
import type { Queue } from "../queue.ts";
import type { RunEnd } from "../records/run.ts";
import { calls, outbox, runs, writes } from "../schema.ts";
import { setTimer } from "../timers.ts";
import { firings } from "./schema.ts";

export type Firing = typeof firings.$inferSelect;

const FAILED_HOLD_MS = 5 * 60_000;

/** Whatever changes a trigger's firings takes this first, so that replicas agree on what is a repeat. */
export function lockTrigger(tx: Db, trigger: string): Promise<void> {
  return takeLock(tx, `trigger ${trigger}`);
}

/** A run that failed before any write gives its key up early, so that a short outage does not cost the whole window. */
export async function openFiring(
  tx: Db,
  trigger: string,
  key: string,
  windowMs: number,
): Promise<(Firing & { isSilent: boolean }) | undefined> {
  const wrote = sql`exists (select from ${writes} join ${calls} on ${calls.id} = ${writes.callId} where ${calls.runId} = ${runs.id})`;
  const isGivenUp = sql`${runs.end} is not distinct from 'failed' and ${firings.startedAt} < ${fromNow(-FAILED_HOLD_MS)} and not ${wrote}`;
  const isInWindow = gt(firings.startedAt, fromNow(-windowMs));
  const [firing] = await tx
    .select({
      ...getTableColumns(firings),
      isSilent: sql<boolean>`${runs.end} is not distinct from 'silent'`,
    })
    .from(firings)
    .innerJoin(runs, eq(runs.id, firings.runId))
    .where(and(eq(firings.trigger, trigger), eq(firings.key, key), isInWindow, sql`not (${isGivenUp})`))
    .orderBy(desc(firings.startedAt))
    .limit(1);
  return firing;
}

export function firingsWithin(tx: Db, trigger: string, ms: number): Promise<number> {
  return tx.$count(firings, and(eq(firings.trigger, trigger), gt(firings.startedAt, fromNow(-ms))));
}

export async function findFiring(
  db: Db,
  id: string,
): Promise<{ firing: Firing; run: RunRef & { end: RunEnd | null }; hasPosted: boolean } | undefined> {
  const run = { id: runs.id, channel: runs.channel, conversationId: runs.conversationId, end: runs.end };
  const hasPosted = sql<boolean>`exists (select from ${outbox} where ${outbox.runId} = ${runs.id})`;
  const [found] = await db
    .select({ firing: firings, run, hasPosted })
    .from(firings)
    .innerJoin(runs, eq(runs.id, firings.runId))
    .where(eq(firings.id, id));
  return found;
}

export async function addFiring(tx: Db, firing: typeof firings.$inferInsert): Promise<void> {
  await tx.insert(firings).values(firing);
}

export async function changeFiring(tx: Db, id: string, change: Partial<Firing>): Promise<void> {
  await tx.update(firings).set(change).where(eq(firings.id, id));
}

/** For each of these triggers that has a run on record: how many, and when the last payload came. */
export function activityOf(
  db: Db,
  triggers: string[],
): Promise<{ trigger: string; runs: number; lastAt: Date | null }[]> {
  return db
    .select({ trigger: firings.trigger, runs: count(), lastAt: max(firings.lastAt) })
    .from(firings)
    .where(inArray(firings.trigger, triggers))
    .groupBy(firings.trigger);
}

/** A backup holds no timers. */
export async function resetFiringTimers(db: Db, queue: Queue): Promise<void> {
  for (const { id } of await db.select({ id: firings.id }).from(firings).where(isNotNull(firings.dueAt)))
    await setTimer(db, queue, "firing", id, 0);
}
