import { and, asc, eq, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import type { Approval } from "../core/approval.ts";
import type { Place, Sent, Target } from "../core/channel.ts";
import type { JsonObject } from "../core/json.ts";
import type { User } from "../core/user.ts";
import { type Db, fromNow } from "./database.ts";
import { moveConversation, openConversation, type RunRef } from "./messages.ts";
import type { ConversationRef, Queue, Store } from "./queue.ts";
import { approvals, conversations, outbox, runs } from "./schema.ts";

export type Outgoing =
  | { kind: "reply"; markdown: string; taskId?: string }
  | { kind: "card"; approvalId: string }
  | { kind: "file"; taskId: string };

/** A message to one person, outside the run's own conversation. */
export interface Direct {
  channel: string;
  place: Place;
  recipient: User;
  message: Outgoing;
}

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
}

/** Nothing reads a message to one person again, and it may hold a sign-in link. */
const FORGET_PRIVATE = { markdown: sql`case when ${outbox.recipient} is null then ${outbox.markdown} end` };

export async function post(
  tx: Db,
  queue: Queue,
  run: RunRef,
  messages: readonly Outgoing[],
  preview: JsonObject | null = null,
): Promise<void> {
  await tx.insert(outbox).values(
    messages.map((message, index) => ({
      ...message,
      conversationId: run.conversationId,
      runId: run.id,
      preview: index === 0 ? preview : null,
    })),
  );
  await queue.enqueue(tx, "deliver", run);
}

export async function postDirect(tx: Db, queue: Queue, run: RunRef, direct: Direct): Promise<void> {
  const { channel, place, recipient, message } = direct;
  const conversationId = await openConversation(tx, channel, place);
  await tx.insert(outbox).values({ ...message, conversationId, runId: run.id, recipient });
  await queue.enqueue(tx, "deliver", { channel, conversationId });
}

/** Queues a redraw of every copy of an approval's card. */
export async function redrawCards(tx: Db, queue: Queue, approvalId: string): Promise<void> {
  for (const { id, channel, state: _, ...card } of await cardsOf(tx, approvalId)) {
    await tx.insert(outbox).values({ ...card, kind: "redraw", approvalId, cardId: id });
    await queue.enqueue(tx, "deliver", { channel, conversationId: card.conversationId });
  }
}

/** Posts under every copy of an approval's card, but not to the people in `except`. */
export async function postBesideCards(
  tx: Db,
  queue: Queue,
  approvalId: string,
  markdown: string,
  except: string[],
): Promise<void> {
  for (const { channel, conversationId, runId, recipient } of await cardsOf(tx, approvalId)) {
    if (recipient && except.includes(recipient.id)) continue;
    await tx.insert(outbox).values({ conversationId, runId, recipient, kind: "reply", markdown });
    await queue.enqueue(tx, "deliver", { channel, conversationId });
  }
}

/** Whether no copy of a card, but for this one, has arrived or still may. */
export async function isLastCopy(db: Db, entry: OutboxEntry, approvalId: string): Promise<boolean> {
  return (await cardsOf(db, approvalId)).every(({ id, state }) => id === entry.id || state === "failed");
}

function cardsOf(
  db: Db,
  approvalId: string,
): Promise<(ConversationRef & { id: string; runId: string; state: string; recipient: User | null })[]> {
  const { id, runId, conversationId, recipient, state } = outbox;
  return db
    .select({ id, runId, conversationId, recipient, state, channel: conversations.channel })
    .from(outbox)
    .innerJoin(conversations, eq(conversations.id, outbox.conversationId))
    .where(and(eq(outbox.approvalId, approvalId), eq(outbox.kind, "card")));
}

/** The conversation's oldest message that has not gone out. */
export async function nextPending(db: Db, conversationId: string): Promise<OutboxEntry | null> {
  const card = alias(outbox, "card");
  const [entry] = await db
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
    })
    .from(outbox)
    .innerJoin(conversations, eq(conversations.id, outbox.conversationId))
    .innerJoin(runs, eq(runs.id, outbox.runId))
    .leftJoin(approvals, eq(approvals.id, outbox.approvalId))
    .leftJoin(card, eq(card.id, outbox.cardId))
    .where(and(eq(outbox.conversationId, conversationId), eq(outbox.state, "pending")))
    .orderBy(asc(outbox.seq))
    .limit(1);
  if (!entry) return null;
  // The run's origin is a way to answer in its own conversation, and maybe on another platform.
  return entry.recipient ? { ...entry, user: entry.recipient, origin: {} } : entry;
}

/**
 * Commit this before sending: after a crash, it is the only sign that the platform may have the
 * message. Returns false when another worker has begun this attempt.
 */
export async function beginAttempt(db: Db, entry: OutboxEntry): Promise<boolean> {
  const won = await db
    .update(outbox)
    .set({ attempts: entry.attempts + 1 })
    .where(and(eq(outbox.id, entry.id), eq(outbox.state, "pending"), eq(outbox.attempts, entry.attempts)))
    .returning({ id: outbox.id });
  return won.length > 0;
}

export async function saveProgress(db: Db, entry: OutboxEntry, progress: JsonObject): Promise<void> {
  await db.update(outbox).set({ progress }).where(eq(outbox.id, entry.id));
}

export async function markSent(db: Db, entry: OutboxEntry, { ref, movedTo }: Sent): Promise<void> {
  const mark = (on: Db): Promise<unknown> =>
    on
      .update(outbox)
      .set({ state: "sent", ref, error: null, ...FORGET_PRIVATE })
      .where(eq(outbox.id, entry.id));
  if (!movedTo && !entry.cardId) return void (await mark(db));
  await db.transaction(async (tx) => {
    await mark(tx);
    // A redraw may have had to post the card anew.
    if (entry.cardId) await tx.update(outbox).set({ ref }).where(eq(outbox.id, entry.cardId));
    if (movedTo) await moveConversation(tx, entry, movedTo);
  });
}

export async function markFailed(db: Db, entry: OutboxEntry, error: string): Promise<void> {
  await db
    .update(outbox)
    .set({ state: "failed", error, ...FORGET_PRIVATE })
    .where(eq(outbox.id, entry.id));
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
