import { and, asc, eq, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import type { Approval } from "../core/approval.ts";
import type { Sent, Target } from "../core/channel.ts";
import type { JsonObject } from "../core/json.ts";
import { type Db, fromNow } from "./database.ts";
import { moveConversation } from "./messages.ts";
import { cardsOf, post } from "./outbox.ts";
import { blanks, prepared } from "./prepared.ts";
import type { ConversationRef, Store } from "./queue.ts";
import { approvals, conversations, outbox, runs } from "./schema.ts";

export interface OutboxEntry extends ConversationRef, Target {
  id: string;
  runId: string;
  kind: "reply" | "card" | "redraw" | "file";
  markdown: string | null;
  approval: Approval | null;
  taskId: string | null;
  cardId: string | null;
  /** For a redraw, where its card is. Null if the card never arrived. */
  cardRef: JsonObject | null;
  preview: JsonObject | null;
  progress: JsonObject | null;
  attempts: number;
  /** How long until it may be tried again. */
  waitMs: number;
  /** Nothing waits behind it. Whatever is posted later brings a job of its own. */
  isLast: boolean;
}

/** Nothing reads a message to one person again, and it may hold a sign-in link. */
const FORGET_PRIVATE = { markdown: sql`case when ${outbox.recipient} is null then ${outbox.markdown} end` };

const isPending = sql`${outbox.state} = 'pending'`;
const isEntry = eq(outbox.id, sql.placeholder("id"));

const selectPending = prepared("select_pending", (db) => {
  const card = alias(outbox, "card");
  return db
    .select({
      id: outbox.id,
      runId: outbox.runId,
      conversationId: outbox.conversationId,
      kind: outbox.kind,
      markdown: outbox.markdown,
      preview: outbox.preview,
      progress: outbox.progress,
      attempts: outbox.attempts,
      waitMs: sql`extract(epoch from ${outbox.notBefore} - now()) * 1000`.mapWith(Number),
      channel: conversations.channel,
      address: conversations.address,
      origin: runs.origin,
      user: runs.user,
      recipient: outbox.recipient,
      approval: approvals,
      taskId: outbox.taskId,
      cardId: outbox.cardId,
      cardRef: card.ref,
      isLast: sql<boolean>`count(*) over () = 1`,
    })
    .from(outbox)
    .innerJoin(conversations, eq(conversations.id, outbox.conversationId))
    .innerJoin(runs, eq(runs.id, outbox.runId))
    .leftJoin(approvals, eq(approvals.id, outbox.approvalId))
    .leftJoin(card, eq(card.id, outbox.cardId))
    .where(and(eq(outbox.conversationId, sql.placeholder("conversationId")), isPending))
    .orderBy(asc(outbox.seq))
    .limit(1);
});

const countAttempt = prepared("count_attempt", (db) =>
  db
    .update(outbox)
    .set({ attempts: sql`${outbox.attempts} + 1` })
    .where(and(isEntry, isPending, eq(outbox.attempts, sql.placeholder("attempts"))))
    .returning({ id: outbox.id }),
);

/** The first report stands. */
const setSent = prepared("set_sent", (db) =>
  db
    .update(outbox)
    .set({ state: "sent", ...blanks(outbox, "ref"), error: null, ...FORGET_PRIVATE })
    .where(and(isEntry, sql`${outbox.state} <> 'sent'`))
    .returning({ id: outbox.id }),
);

/** The conversation's oldest message that has not gone out. */
export async function nextPending(db: Db, conversationId: string): Promise<OutboxEntry | null> {
  const [entry] = await selectPending(db, { conversationId });
  if (!entry) return null;
  // The run's origin is a way to answer in its own conversation, and maybe on another platform.
  return entry.recipient ? { ...entry, user: entry.recipient, origin: {} } : entry;
}

/**
 * Commit this before sending: after a crash, it is the only sign that the platform may have the
 * message. Returns false when another worker has begun this attempt.
 */
export async function beginAttempt(db: Db, { id, attempts }: OutboxEntry): Promise<boolean> {
  return (await countAttempt(db, { id, attempts })).length > 0;
}

/** After `beginAttempt`: whether the message still waits, and no other worker has tried it since. */
export async function isLatestAttempt(db: Db, { id, attempts }: OutboxEntry): Promise<boolean> {
  return (await db.$count(outbox, and(eq(outbox.id, id), isPending, eq(outbox.attempts, attempts + 1)))) > 0;
}

export async function saveProgress(db: Db, entry: OutboxEntry, progress: JsonObject): Promise<void> {
  await db.update(outbox).set({ progress }).where(eq(outbox.id, entry.id));
}

/** If another worker was first to send it, changes nothing, and returns where that one put it. */
export async function markSent(
  db: Db,
  entry: OutboxEntry,
  { ref, movedTo }: Sent,
): Promise<JsonObject | null> {
  const mark = async (tx: Db): Promise<JsonObject | null> => {
    if ((await setSent(tx, { id: entry.id, ref })).length === 0) {
      const [first] = await tx.select({ ref: outbox.ref }).from(outbox).where(eq(outbox.id, entry.id));
      return first?.ref ?? null;
    }
    // A redraw may have had to post the card anew.
    if (entry.cardId) await tx.update(outbox).set({ ref }).where(eq(outbox.id, entry.cardId));
    if (movedTo) await moveConversation(tx, entry, movedTo);
    return null;
  };
  return movedTo || entry.cardId ? db.transaction(mark) : mark(db);
}

export async function markFailed(db: Db, entry: OutboxEntry, error: string): Promise<void> {
  await db
    .update(outbox)
    .set({ state: "failed", error, ...FORGET_PRIVATE })
    .where(and(eq(outbox.id, entry.id), isPending));
}

/** Posts `markdown` in place of a message that cannot arrive. */
export async function replaceFailed(
  { db, queue }: Store,
  entry: OutboxEntry,
  error: string,
  markdown: string,
): Promise<void> {
  await db.transaction(async (tx) => {
    await markFailed(tx, entry, error);
    await post(tx, queue, { ...entry, id: entry.runId }, [{ kind: "reply", markdown }]);
  });
}

export async function postpone(
  store: Store,
  entry: OutboxEntry,
  delayMs: number,
  error: string,
): Promise<void> {
  await store.db.transaction(async (tx) => {
    await tx
      .update(outbox)
      .set({ notBefore: fromNow(delayMs), error })
      .where(eq(outbox.id, entry.id));
    // Just after `notBefore`, so that the job cannot find the message still waiting.
    await store.queue.enqueue(tx, "deliver", entry, delayMs + 5);
  });
}

/** Whether no copy of a card, but for this one, has arrived or still may. */
export async function isLastCopy(db: Db, entry: OutboxEntry, approvalId: string): Promise<boolean> {
  return (await cardsOf(db, approvalId)).every(({ id, state }) => id === entry.id || state === "failed");
}
