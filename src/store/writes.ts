import { and, desc, eq, gt, inArray, ne, sql } from "drizzle-orm";
import { appendAudit } from "./audit/append.ts";
import { type Db, fromNow } from "./database.ts";
import { followJob } from "./job-tasks.ts";
import { takeLock } from "./locks.ts";
import type { RunRef } from "./messages.ts";
import { post, redrawCards } from "./outbox.ts";
import type { Store } from "./queue.ts";
import { isShortfall, type Outcome, type Plan } from "./records/run.ts";
import { waits, writes } from "./schema.ts";

export type Write = typeof writes.$inferSelect;

/**
 * Held from judging a write until the commit that starts it, and by whoever pauses or resumes.
 * So caps, held writes and a pause hold across replicas.
 */
export async function lockWrites(tx: Db): Promise<void> {
  await takeLock(tx, "writes");
}

/** The latest write of the same tool and arguments that did not plainly fail. */
export async function lastTwin(db: Db, fingerprint: string, userIds?: string[]): Promise<Write | undefined> {
  const theirs = userIds && inArray(writes.userId, userIds);
  const [twin] = await db
    .select()
    .from(writes)
    .where(and(eq(writes.fingerprint, fingerprint), ne(writes.state, "failed"), theirs))
    .orderBy(desc(inArray(writes.state, ["started", "unknown"])), desc(writes.startedAt))
    .limit(1);
  return twin;
}

/**
 * The write that did not happen, and whose key and need of approval this one takes over. With the asker's own account
 * it is one of theirs, since a service may know a key only within an account.
 */
export async function retriedWrite(
  db: Db,
  fingerprint: string,
  { account }: Pick<Plan, "account">,
  askerIds: string[],
): Promise<Write | undefined> {
  const twin = await lastTwin(db, fingerprint, account?.shared === false ? askerIds : undefined);
  return twin?.state === "not_happened" ? twin : undefined;
}

export async function writeOf(db: Db, callId: string): Promise<Write | undefined> {
  const [write] = await db.select().from(writes).where(eq(writes.callId, callId));
  return write;
}

/** The writes that count towards a cap: all that happened, or may have. */
export function recentWrites(
  db: Db,
  windowMs: number,
  userIds: string[] | null,
): Promise<Pick<Write, "callId" | "tool" | "args">[]> {
  return db
    .select({ callId: writes.callId, tool: writes.tool, args: writes.args })
    .from(writes)
    .where(
      and(
        gt(writes.startedAt, fromNow(-windowMs)),
        inArray(writes.state, ["started", "unknown", "done"]),
        userIds ? inArray(writes.userId, userIds) : undefined,
      ),
    );
}

/** Records a first attempt, or counts a repeat. A write that has reported since is returned as it is. */
export async function markStarted(tx: Db, write: typeof writes.$inferInsert): Promise<Write> {
  const attempts = sql`${writes.attempts} + (${writes.result} is null)::int`;
  const [started] = await tx
    .insert(writes)
    .values({ ...write, startedAt: sql`clock_timestamp()` })
    .onConflictDoUpdate({ target: writes.callId, set: { attempts, midway: null, heldUntil: null } })
    .returning();
  return started as Write;
}

/** For a write that reported that it did nothing. The audit record keeps the attempt. */
export async function forgetWrite(tx: Db, callId: string): Promise<void> {
  await tx.delete(writes).where(and(eq(writes.callId, callId), eq(writes.state, "failed")));
}

/** Doubt, or a person's answer, counts only while there is no result. */
export async function markWrite(tx: Db, callId: string, state: Write["state"]): Promise<void> {
  const unsettled = and(eq(writes.callId, callId), inArray(writes.state, ["started", "unknown"]));
  await tx.update(writes).set({ state }).where(unsettled);
}

/**
 * Stores what an attempt reported, and posts `correction` if someone has answered the opposite.
 * It works whoever holds the run by now, so a late result is never lost.
 */
export async function storeResult(
  { db, queue }: Store,
  run: RunRef,
  sent: Pick<Write, "callId" | "attempts" | "startedAt">,
  report: { result: Outcome; correction: string },
): Promise<void> {
  const { callId } = sent;
  const { result } = report;
  const succeeded = result.kind === "success";
  await db.transaction(async (tx) => {
    // Locked, so that an answer given at this moment is either corrected or comes second.
    const [write] = await tx.select().from(writes).where(eq(writes.callId, callId)).for("no key update");
    if (!write || write.result) return;
    // A failure speaks only for its own attempt, and a later one may succeed.
    if (!succeeded && (write.attempts !== sent.attempts || +write.startedAt !== +sent.startedAt)) return;
    const state = succeeded ? "done" : "failed";
    await tx
      .update(writes)
      .set({ state, result, midway: null, heldUntil: null })
      .where(eq(writes.callId, callId));
    if (succeeded && result.job) await followJob(tx, queue, run, write, result.job);
    if (write.state === (succeeded ? "not_happened" : "done")) {
      await post(tx, queue, run, [{ kind: "reply", markdown: report.correction }]);
      const approved = await tx.query.waits.findMany({
        where: and(eq(waits.callId, callId), eq(waits.verdict, "approved")),
      });
      await redrawCards(tx, queue, approved, { onlyCopies: true });
    }
    await queue.enqueue(tx, "advance", run, "urgent");
    const details = {
      outcome: isShortfall(result) ? "stopped_short" : result.kind,
      ...(succeeded ? { result: result.output.text } : { why: result.why }),
    };
    await appendAudit(tx, [
      { event: "result", actor: null, runId: run.id, callId, tool: write.tool, details },
    ]);
  });
}

export function unknownWrites(db: Db, tool: string): Promise<Write[]> {
  return db
    .select()
    .from(writes)
    .where(and(eq(writes.state, "unknown"), eq(writes.tool, tool)));
}
