import { and, desc, eq, gt, inArray, isNull, lte, ne, or, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import type { User } from "../channel-api/user.ts";
import type { JsonObject } from "../json/json.ts";
import type { Answers } from "../tools/question.ts";
import { appendAudit } from "./audit/append.ts";
import type { AuditEvent } from "./audit/event.ts";
import { type Db, fromNow } from "./database.ts";
import { postBesideCards, redrawCards } from "./outbox.ts";
import type { Queue, Store } from "./queue.ts";
import type { Verdict, Wait } from "./records/wait.ts";
import { calls, conversations, runs, waits, writes } from "./schema.ts";

export type NewWait = Wait & { lifeMs?: number };

export type Settlement = {
  verdict: Verdict;
  decidedBy?: User;
  reason?: string;
  editedArgs?: JsonObject;
  answer?: Answers;
};

export type WaitKey = { id: string } | { code: string };

/** A pause is ended by a command. Every other wait is shown and decided on a card. */
export const hasCard = sql`${waits.kind} <> 'pause'`;

/** Approvals and unknown outcomes, which are listed and counted. A question is seen only in its conversation. */
export const isListed = sql`${hasCard} and ${waits.kind} <> 'question'`;

export function withIds(some: readonly Pick<Wait, "id">[]): SQL {
  return inArray(
    waits.id,
    some.map(({ id }) => id),
  );
}

const isOpen = isNull(waits.verdict);
const overdue = lte(waits.expiresAt, sql`now()`);
const remindable = lte(waits.remindAt, sql`now()`);
const BATCH = 100;
/** The share of a wait's life after which people are reminded. */
const REMIND_AFTER = 0.75;

export async function insertWait(tx: Db, { lifeMs, ...wait }: NewWait): Promise<void> {
  // Nobody else waits for a question, so it lapses without a reminder.
  const remindAt = lifeMs && wait.kind !== "question" ? fromNow(lifeMs * REMIND_AFTER) : null;
  const deadlines = lifeMs && { remindAt, expiresAt: fromNow(lifeMs) };
  await tx.insert(waits).values({ ...wait, createdAt: sql`now()`, ...deadlines });
}

export async function findWait(db: Db, key: WaitKey): Promise<Wait | undefined> {
  // Postgres would answer a malformed id with an error.
  if ("id" in key && !z.guid().safeParse(key.id).success) return undefined;
  const where = and(hasCard, "id" in key ? eq(waits.id, key.id) : eq(waits.code, key.code));
  return db.query.waits.findFirst({ where, orderBy: desc(waits.createdAt) });
}

export function waitsOfCall(db: Db, callId: string): Promise<Wait[]> {
  return db.select().from(waits).where(eq(waits.callId, callId)).orderBy(waits.createdAt);
}

/** Takes the wait's lock, so that contenders decide in turn. One whose time has run out reads as expired. */
export async function lockWait(tx: Db, id: string): Promise<Wait> {
  const [wait] = await tx.select().from(waits).where(eq(waits.id, id)).for("no key update");
  if (!wait) throw new Error("The wait has been removed.");
  // Read after the lock is won, since waiting for it takes time.
  const late = await tx.$count(waits, and(eq(waits.id, id), lte(waits.expiresAt, sql`clock_timestamp()`)));
  return late > 0 ? { ...wait, verdict: wait.verdict ?? "expired" } : wait;
}

/**
 * Another call's approval of the same write that the run's author could not know to be over when they
 * wrote: it waits, is under way, or succeeded only since.
 */
export async function findTwin(
  db: Db,
  { fingerprint, runId, callId }: Pick<Wait, "fingerprint" | "runId" | "callId">,
): Promise<Pick<Wait, "code" | "verdict"> | undefined> {
  const askedAt = sql`(select created_at from ${runs} where id = ${runId})`;
  const justDone = and(gt(calls.updatedAt, askedAt), eq(writes.state, "done"));
  const underWay = and(eq(waits.verdict, "approved"), or(ne(calls.state, "settled"), justDone));
  const [twin] = await db
    .select({ code: waits.code, verdict: waits.verdict })
    .from(waits)
    .innerJoin(calls, eq(calls.id, waits.callId))
    .leftJoin(writes, eq(writes.callId, calls.id))
    .where(and(eq(waits.fingerprint, fingerprint), ne(calls.id, callId), or(isOpen, underWay)))
    .orderBy(desc(isOpen))
    .limit(1);
  return twin;
}

/** The tools that open approvals were asked for, as they were then defined, each with the condition for its own. */
export async function toolsAskedFor(
  db: Db,
  among: SQL,
): Promise<{ tool: string; version: string; where: SQL | undefined }[]> {
  const asking = and(isOpen, eq(waits.kind, "approval"), within(among));
  const tools = await db
    .selectDistinct({ tool: waits.tool, version: waits.toolVersion })
    .from(waits)
    .where(asking);
  return tools.map((each) => ({
    ...each,
    where: and(asking, eq(waits.tool, each.tool), eq(waits.toolVersion, each.version)),
  }));
}

/** The caller holds the wait's lock. The vote that makes the quorum approves it. */
export async function addVote(tx: Db, queue: Queue, wait: Wait, user: User): Promise<Wait> {
  const votes = [...wait.votes, { user, at: new Date().toISOString() }];
  await tx.update(waits).set({ votes }).where(eq(waits.id, wait.id));
  const vote = eventFor(wait, "vote", user, { vote: "approve" });
  if (votes.length >= wait.terms.quorum)
    return decideWait(tx, queue, wait, { verdict: "approved", decidedBy: user }, vote);
  await redrawCards(tx, queue, wait.id);
  await appendAudit(tx, [vote]);
  return { ...wait, votes };
}

/** The caller holds the wait's lock. */
export async function decideWait(
  tx: Db,
  queue: Queue,
  wait: Wait,
  { verdict, decidedBy, reason, editedArgs, answer }: Settlement,
  act = editedArgs
    ? eventFor(wait, "edit", decidedBy, { from: wait.args, to: editedArgs })
    : wait.kind === "question"
      ? undefined
      : eventFor(wait, "vote", decidedBy, { vote: verdict, reason }),
): Promise<Wait> {
  const settlement = { verdict, decidedBy, reason, editedArgs, answer };
  const [ended] = await endWaits(tx, queue, eq(waits.id, wait.id), settlement, act && [act]);
  if (!ended) throw new Error("A wait was decided without its lock.");
  return ended;
}

export async function anyDue(db: Db, among: SQL): Promise<boolean> {
  const due = and(isOpen, or(overdue, remindable), within(among));
  return (await db.select({ id: waits.id }).from(waits).where(due).limit(1)).length > 0;
}

export function expireWaits({ db, queue }: Store, among: SQL): Promise<Wait[]> {
  return db.transaction((tx) =>
    endWaits(tx, queue, someUnlocked(tx, and(overdue, within(among))), { verdict: "expired" }),
  );
}

/** Reminds once, under each copy of the card whose reader has not voted. */
export function remind({ db, queue }: Store, among: SQL, textFor: (wait: Wait) => string): Promise<Wait[]> {
  return db.transaction(async (tx) => {
    const some = someUnlocked(tx, and(remindable, gt(waits.expiresAt, sql`now()`), within(among)));
    const due = await tx.update(waits).set({ remindAt: null }).where(some).returning();
    for (const wait of due) await postBesideCards(tx, queue, wait, textFor(wait));
    return due;
  });
}

export function cancelWaits({ db, queue }: Store, where: SQL | undefined, reason: string): Promise<Wait[]> {
  return db.transaction((tx) => endWaits(tx, queue, where, { verdict: "voided", reason }));
}

/** Cancels the wait if it is open. */
export async function cancelWait(store: Store, wait: Wait | undefined, reason: string): Promise<void> {
  if (wait && !wait.verdict) await cancelWaits(store, eq(waits.id, wait.id), reason);
}

/** The one place that ends a wait, and queues its conversation. The conditional update lets exactly one contender win. */
export async function endWaits(
  tx: Db,
  queue: Queue,
  where: SQL | undefined,
  settlement: Settlement,
  acts: AuditEvent[] = [],
): Promise<Wait[]> {
  const ended = await tx
    .update(waits)
    .set({ ...settlement, decidedAt: sql`now()` })
    .where(and(isOpen, where))
    .returning();
  // The audit has the pause and its end, once for all that it held.
  const shown = ended.filter(({ kind }) => kind !== "pause");
  for (const wait of shown) await redrawCards(tx, queue, wait.id);
  for (const wait of ended) await queue.enqueue(tx, "advance", wait, settlement.decidedBy ? "urgent" : 0);
  const verdicts = shown.map((wait) => {
    const details = {
      verdict: wait.verdict,
      reason: wait.reason,
      votes: wait.votes.map(({ user }) => user.id),
    };
    return eventFor(wait, "verdict", settlement.decidedBy, details);
  });
  await appendAudit(tx, [...acts, ...verdicts]);
  return ended;
}

/** `among` is a condition on the wait's conversation. */
function within(among: SQL): SQL {
  return sql`exists (select from ${conversations} where ${conversations.id} = ${waits.conversationId} and ${among})`;
}

function someUnlocked(tx: Db, where: SQL | undefined): SQL {
  const some = tx.select({ id: waits.id }).from(waits).where(and(isOpen, where)).limit(BATCH);
  return sql`${waits.id} = any(array(${some.for("no key update", { skipLocked: true })}))`;
}

function eventFor(
  wait: Wait,
  event: AuditEvent["event"],
  by: User | undefined,
  more: JsonObject,
): AuditEvent {
  const { id: approvalId, callId, tool } = wait;
  return { event, actor: by?.id ?? null, approvalId, callId, tool, details: { name: by?.name, ...more } };
}
