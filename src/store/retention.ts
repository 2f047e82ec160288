import { and, asc, eq, gt, inArray, lt, not, notInArray, or, type SQL, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import { appendAudit } from "./audit/append.ts";
import { type Db, fromNow } from "./database.ts";
import { takeLock } from "./locks.ts";
import { calls, conversations, outbox, runs, tasks, tokenUse, waits, writes } from "./schema.ts";

interface Limits {
  olderThanMs: number;
  /** The longest window of any cap. */
  keepWritesMs: number;
  keepTokenUseMs: number;
}

const CONVERSATIONS_A_BATCH = 50;
const ROWS_A_BATCH = 500;

/** Whether the run, or something that would be deleted with it, is still in use. */
const runInUse = sql`(${runs.end} is null
  or exists (select from ${tasks} t where t.run_id = ${runs.id} and not t.posted)
  or exists (select from ${outbox} o where o.run_id = ${runs.id} and o.state = 'pending')
  or exists (select from ${waits} w where w.run_id = ${runs.id} and w.verdict is null))`;

/** A copy of a card may belong to a run elsewhere, so a conversation's messages are checked apart from its runs. */
const conversationInUse = sql`(
  exists (select from ${runs} where ${runs.conversationId} = ${conversations.id} and ${runInUse})
  or exists (select from ${outbox} sent join ${runs} on ${runs.id} = sent.run_id
    where sent.conversation_id = ${conversations.id} and ${runs.conversationId} <> ${conversations.id} and ${runInUse}))`;

/** Removes what is past its limit, in short transactions that each record what they removed. */
export async function removeOld(
  db: Db,
  { olderThanMs, keepWritesMs, keepTokenUseMs }: Limits,
): Promise<{ conversations: number }> {
  const removed = await removeConversations(db, fromNow(-olderThanMs));
  // The others hold a repeat of the write back, or lend it their idempotency key.
  const closed = notInArray(writes.state, ["started", "unknown", "not_happened"]);
  const pastCaps = lt(writes.startedAt, fromNow(-Math.max(olderThanMs, keepWritesMs)));
  // A call that is still stored has no other record of having been sent.
  const callGone = sql`not exists (select from ${calls} c where c.id = writes.call_id)`;
  await removeRows(db, "writes", writes, and(closed, pastCaps, callGone));
  await removeRows(db, "tokenUse", tokenUse, lt(tokenUse.at, fromNow(-keepTokenUseMs)));
  return { conversations: removed };
}

async function removeConversations(db: Db, cutoff: SQL): Promise<number> {
  const hasOldRun = sql`exists (select from ${runs}
    where ${runs.conversationId} = ${conversations.id} and ${runs.endedAt} < ${cutoff})`;
  const isOld = or(lt(conversations.activeAt, cutoff), hasOldRun);
  for (let total = 0, after: string | undefined; ; ) {
    const old = among(db, and(isOld, after ? gt(conversations.id, after) : undefined));
    const ids = await idsOf(old.orderBy(asc(conversations.id)).limit(CONVERSATIONS_A_BATCH));
    if (ids.length === 0) return total;
    const removed = await inBatch(db, (tx) => prune(tx, ids, cutoff));
    total += removed.conversations;
    if (removed.runs < ROWS_A_BATCH) after = ids.at(-1);
  }
}

function among(db: Db, where: SQL | undefined) {
  return db.select({ id: conversations.id }).from(conversations).where(where);
}

/** Removes some old runs of these conversations, then the idle conversations that this leaves empty. */
async function prune(tx: Db, ids: string[], cutoff: SQL): Promise<{ conversations: number; runs: number }> {
  const idle = sql`(${conversations.activeAt} < ${cutoff} and not exists (select from ${runs}
    where ${runs.conversationId} = ${conversations.id} and ${runs.endedAt} >= ${cutoff}))`;
  const isFree = sql`not (${idle} and ${conversationInUse})`;
  // Storing a message takes this lock too. Each later statement sees all that was stored before it was won.
  const locked = await idsOf(among(tx, inArray(conversations.id, ids)).for("update", { skipLocked: true }));
  const open = await idsOf(among(tx, and(inArray(conversations.id, locked), isFree)));

  const oldest = tx
    .select({ id: runs.id })
    .from(runs)
    .where(and(inArray(runs.conversationId, open), lt(runs.endedAt, cutoff), not(runInUse)))
    .orderBy(asc(runs.seq))
    .limit(ROWS_A_BATCH);
  const oldRuns = await idsOf(oldest);
  // A cap may keep a write's row for longer, but needs none of what the tool said.
  const theirCalls = tx.select({ id: calls.id }).from(calls).where(inArray(calls.runId, oldRuns));
  await tx.update(writes).set({ result: null, midway: null }).where(inArray(writes.callId, theirCalls));
  await tx.delete(runs).where(inArray(runs.id, oldRuns));

  const empty = sql`not exists (select from ${runs} where ${eq(runs.conversationId, conversations.id)})
    and not exists (select from ${outbox} where ${eq(outbox.conversationId, conversations.id)})`;
  const emptied = await tx
    .delete(conversations)
    .where(and(inArray(conversations.id, open), lt(conversations.activeAt, cutoff), empty))
    .returning({ id: conversations.id });
  return { conversations: emptied.length, runs: oldRuns.length };
}

export async function removeRows(
  db: Db,
  name: string,
  table: PgTable,
  where: SQL | undefined,
): Promise<void> {
  const some = sql`ctid = any(array(select ctid from ${table} where ${where} limit ${ROWS_A_BATCH}))`;
  for (let more = true; more; ) {
    const removed = await inBatch(db, async (tx) => ({
      [name]: (await tx.delete(table).where(some).returning({ gone: sql`1` })).length,
    }));
    more = removed[name] === ROWS_A_BATCH;
  }
}

function inBatch<Counts extends Record<string, number>>(
  db: Db,
  remove: (tx: Db) => Promise<Counts>,
): Promise<Counts> {
  return db.transaction(async (tx) => {
    // Replicas take turns: deletes cascade across conversations, so two at once could deadlock.
    await takeLock(tx, "retention");
    const removed = await remove(tx);
    if (Object.values(removed).some((count) => count > 0)) {
      await appendAudit(tx, [{ event: "retention", actor: null, details: removed }]);
    }
    return removed;
  });
}

async function idsOf(query: PromiseLike<{ id: string }[]>): Promise<string[]> {
  return (await query).map(({ id }) => id);
}
