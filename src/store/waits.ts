import { and, asc, desc, eq, gt, inArray, isNull, lte, ne, or, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import type { User } from "../channel-api/user.ts";
import type { JsonObject } from "../json/json.ts";
import { grouped } from "../runtime/grouped.ts";
import type { Answers } from "../tools/question.ts";
import { appendAudit } from "./audit/append.ts";
import type { AuditEvent } from "./audit/event.ts";
import { type Db, fromNow } from "./database.ts";
import { alone, findList, type ShownWaits } from "./lists.ts";
import { isAbandoned } from "./midway.ts";
import { forgetLinks, postBesideCards, redrawCards } from "./outbox.ts";
import type { Queue, Store } from "./queue.ts";
import { ASKER_KINDS, type Verdict, votersOf, type Wait } from "./records/wait.ts";
import { calls, conversations, runs, waits, writes } from "./schema.ts";

export type NewWait = Wait & { lifeMs?: number };

export type Settlement = {
  verdict: Verdict;
  decidedBy?: User;
  reason?: string;
  editedArgs?: JsonObject;
  answer?: Answers;
  leftOut?: boolean;
};

export type WaitKey = { id: string } | { code: string };

/** A pause is ended by a command. Every other wait is shown and decided on a card. */
export const hasCard = sql`${waits.kind} <> 'pause'`;

/** A question or a sign-in, which is its asker's business alone. */
export const isForAsker = sql`${waits.kind} in ('question', 'signIn')`;

/** Approvals and unknown outcomes, which are listed and counted. */
export const isListed = sql`${hasCard} and not ${isForAsker}`;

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
  // Nobody else waits for a question or a sign-in, so it lapses without a reminder.
  const remindAt = lifeMs && wait.kind === "approval" ? fromNow(lifeMs * REMIND_AFTER) : null;
  const deadlines = lifeMs && { remindAt, expiresAt: fromNow(lifeMs) };
  await tx.insert(waits).values({ ...wait, createdAt: sql`now()`, ...deadlines });
}

async function findWait(db: Db, key: WaitKey): Promise<Wait | undefined> {
  // Postgres would answer a malformed id with an error.
  if ("id" in key && !z.guid().safeParse(key.id).success) return undefined;
  const where = and(hasCard, "id" in key ? eq(waits.id, key.id) : eq(waits.code, key.code));
  return db.query.waits.findFirst({ where, orderBy: desc(waits.createdAt) });
}

export function waitsOfCall(db: Db, callId: string): Promise<Wait[]> {
  return db.select().from(waits).where(eq(waits.callId, callId)).orderBy(waits.createdAt);
}

/** The wait or the list that a click or a code names. */
export async function findShown(db: Db, key: WaitKey): Promise<ShownWaits | undefined> {
  const wait = await findWait(db, key);
  return wait ? alone(wait) : findList(db, key);
}

/**
 * Takes the waits' locks, so that contenders decide in turn. Everyone takes them in the order of their ids, so that
 * nobody deadlocks. They come back in the order given, and one whose time has run out reads as expired.
 */
export async function lockWaits(tx: Db, wanted: readonly Pick<Wait, "id">[]): Promise<ShownWaits["waits"]> {
  const among = withIds(wanted);
  const locked = await tx.select().from(waits).where(among).orderBy(asc(waits.id)).for("no key update");
  // Read after the locks are won, since waiting for them takes time.
  const late = await tx
    .select({ id: waits.id })
    .from(waits)
    .where(and(among, lte(waits.expiresAt, sql`clock_timestamp()`)));
  return wanted.map(({ id }): Wait => {
    const wait = locked.find((each) => each.id === id);
    if (!wait) throw new Error("The wait has been removed.");
    return late.some((each) => each.id === id) ? { ...wait, verdict: wait.verdict ?? "expired" } : wait;
  }) as ShownWaits["waits"];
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

export async function openTriggerCards(db: Db, conversationId: string, tool: string): Promise<Wait[]> {
  const where = and(
    isOpen,
    eq(waits.kind, "approval"),
    eq(waits.conversationId, conversationId),
    eq(waits.tool, tool),
  );
  return (await db.query.waits.findMany({ where })).filter(({ requester }) => requester.trigger);
}

/** The tools that open approvals were asked for, as they were then defined, each with the condition for its own. */
export async function toolsAskedFor(
  db: Db,
  among: SQL,
  requesterId?: string,
): Promise<{ tool: string; version: string; where: SQL | undefined }[]> {
  const theirs = requesterId ? eq(waits.requesterId, requesterId) : undefined;
  const asking = and(isOpen, eq(waits.kind, "approval"), theirs, within(among));
  const tools = await db
    .selectDistinct({ tool: waits.tool, version: waits.toolVersion })
    .from(waits)
    .where(asking);
  return tools.map((each) => ({
    ...each,
    where: and(asking, eq(waits.tool, each.tool), eq(waits.toolVersion, each.version)),
  }));
}

/**
 * One person's votes for some waits, and their endings of others. The caller holds the locks. The vote that makes a
 * quorum approves. Returns them all as they now stand.
 */
export async function decideWaits(
  tx: Db,
  queue: Queue,
  user: User,
  voting: readonly Wait[],
  ending: readonly { wait: Wait; settlement: Settlement }[],
): Promise<Wait[]> {
  const vote = { user, at: new Date().toISOString() };
  const voted = voting.map((wait) => ({ ...wait, votes: [...wait.votes, vote] }));
  for (const alike of grouped(voted, ({ votes }) => JSON.stringify(votes)).values())
    await tx.update(waits).set({ votes: alike[0].votes }).where(withIds(alike));
  const short = voted.filter(({ votes, terms }) => votes.length < terms.quorum);
  const approving = voted
    .filter((wait) => !short.includes(wait))
    .map((wait) => ({ wait, settlement: { verdict: "approved" } as Settlement }));

  const ended: Wait[] = [];
  for (const alike of grouped([...approving, ...ending], ({ settlement }) =>
    JSON.stringify(settlement),
  ).values()) {
    const { verdict, reason, editedArgs, answer, leftOut } = alike[0].settlement;
    const where = withIds(alike.map(({ wait }) => wait));
    ended.push(
      ...(await markEnded(tx, where, { verdict, reason, editedArgs, answer, leftOut, decidedBy: user })),
    );
  }
  if (ended.length < approving.length + ending.length)
    throw new Error("A wait was decided without its lock.");
  const acts = [
    ...voting.map((wait) => eventFor(wait, "vote", user, { vote: "approve" })),
    ...ending
      .filter(({ wait }) => !ASKER_KINDS.includes(wait.kind))
      .map(({ wait, settlement: { verdict, reason, editedArgs } }) =>
        editedArgs
          ? eventFor(wait, "edit", user, wait.terms.personal ? {} : { from: wait.args, to: editedArgs })
          : eventFor(wait, "vote", user, { vote: verdict, reason }),
      ),
  ];
  await announce(tx, queue, { ended, changed: short, acts });
  return [...ended, ...short];
}

/** Whether a wait is to expire or be reminded of, or a write's process has died while it waited midway. */
export async function anyDue(db: Db, among: SQL): Promise<boolean> {
  const due = and(isOpen, or(overdue, remindable), within(among));
  const abandoned = db.select({ id: writes.callId }).from(writes).where(isAbandoned);
  return (await db.select({ id: waits.id }).from(waits).where(due).unionAll(abandoned).limit(1)).length > 0;
}

export function expireWaits({ db, queue }: Store, among: SQL): Promise<Wait[]> {
  return db.transaction((tx) =>
    endWaits(tx, queue, someUnlocked(tx, and(overdue, within(among))), { verdict: "expired" }),
  );
}

/** Reminds once, under each copy of a card whose reader has not voted. */
export function remind(
  { db, queue }: Store,
  among: SQL,
  textFor: (shown: ShownWaits) => string,
): Promise<Wait[]> {
  return db.transaction(async (tx) => {
    const some = someUnlocked(tx, and(remindable, gt(waits.expiresAt, sql`now()`), within(among)));
    const due = await tx.update(waits).set({ remindAt: null }).where(some).returning();
    await postBesideCards(tx, queue, due, textFor);
    return due;
  });
}

export function cancelWaits({ db, queue }: Store, where: SQL | undefined, reason: string): Promise<Wait[]> {
  return db.transaction((tx) => endWaits(tx, queue, where, { verdict: "voided", reason }));
}

/** Cancels the wait if it is open. */
export async function cancelWait(store: Store, wait: Wait | undefined, reason: string): Promise<void> {
  await cancelEach(store, wait ? [wait] : [], reason);
}

/** Cancels those that are open, all at once, so that a list is redrawn once. Returns those that it ended. */
export async function cancelEach(store: Store, some: readonly Wait[], reason: string): Promise<Wait[]> {
  const open = some.filter(({ verdict }) => !verdict);
  return open.length > 0 ? cancelWaits(store, withIds(open), reason) : [];
}

/** Ends waits, and queues their conversations. */
export async function endWaits(
  tx: Db,
  queue: Queue,
  where: SQL | undefined,
  settlement: Settlement,
): Promise<Wait[]> {
  const ended = await markEnded(tx, where, settlement);
  await announce(tx, queue, { ended, changed: [], acts: [] });
  return ended;
}

/** The one place that ends a wait. The conditional update lets exactly one contender win. */
function markEnded(tx: Db, where: SQL | undefined, settlement: Settlement): Promise<Wait[]> {
  const inOrder = tx.select({ id: waits.id }).from(waits).where(and(isOpen, where)).orderBy(asc(waits.id));
  return tx
    .update(waits)
    .set({ ...settlement, decidedAt: sql`now()` })
    .where(and(isOpen, sql`${waits.id} = any(array(${inOrder.for("no key update")}))`))
    .returning();
}

/** Redraws each card once and queues each conversation once. The audit comes last, since it takes a shared lock. */
async function announce(
  tx: Db,
  queue: Queue,
  { ended, changed, acts }: { ended: Wait[]; changed: Wait[]; acts: AuditEvent[] },
): Promise<void> {
  // The audit has the pause and its end, once for all that it held.
  const shown = ended.filter(({ kind }) => kind !== "pause").sort((a, b) => Number(a.line) - Number(b.line));
  await forgetLinks(tx, ended);
  await redrawCards(tx, queue, [...shown, ...changed]);
  for (const [wait] of grouped(ended, ({ conversationId }) => conversationId).values())
    await queue.enqueue(tx, "advance", wait, wait.decidedBy ? "urgent" : 0);
  const verdicts = shown.map((wait) => {
    const details = {
      verdict: wait.verdict,
      reason: wait.reason,
      votes: votersOf(wait),
    };
    return eventFor(wait, "verdict", wait.decidedBy ?? undefined, details);
  });
  await appendAudit(tx, [...acts, ...verdicts]);
}

/** `among` is a condition on the wait's conversation. */
function within(among: SQL): SQL {
  return sql`exists (select from ${conversations} where ${conversations.id} = ${waits.conversationId} and ${among})`;
}

/** A run's are taken together, so that a list gets one reminder and one notice. */
function someUnlocked(tx: Db, where: SQL | undefined): SQL {
  const due = and(isOpen, where);
  const first = tx
    .select({ id: waits.runId })
    .from(waits)
    .where(due)
    .orderBy(asc(waits.expiresAt))
    .limit(BATCH);
  const some = tx
    .select({ id: waits.id })
    .from(waits)
    .where(and(due, inArray(waits.runId, first)));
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
