import { and, asc, eq, gt, isNull, type SQL, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import type { Sent } from "../channel-api/channel.ts";
import type { JsonObject } from "../json/json.ts";
import type { Obstacle, Way } from "../runtime/obstacle.ts";
import { type Db, fromNow } from "./database.ts";
import { moveConversation } from "./messages.ts";
import { blanks, prepared } from "./prepared.ts";
import type { Store } from "./queue.ts";
import { conversations, outbox, runs, tasks, waits } from "./schema.ts";

type Pending = Awaited<ReturnType<typeof selectPending>>[number];

export type OutboxEntry = Pending & { answersAsker: boolean };

/** A reply that the worker who stored it sends itself. Its first attempt is already counted. */
export type Carried = Pick<Pending, "id" | "markdown" | "address" | "preview">;

export type Setback = { obstacle: Obstacle; error: string };

/** Nothing reads a message to one person again, and it may hold a sign-in link. */
const FORGET_PRIVATE = { markdown: sql`case when ${outbox.recipient} is null then ${outbox.markdown} end` };

const KEEP_IF_DETOURED = {
  obstacle: sql`case when ${outbox.way} <> 'usual' then ${outbox.obstacle} end`,
  error: sql`case when ${outbox.way} <> 'usual' then ${outbox.error} end`,
};

const isPending = sql`${outbox.state} = 'pending'`;
const isEntry = eq(outbox.id, sql.placeholder("id"));

const selectPending = prepared("select_pending", (db) => {
  const card = alias(outbox, "card");
  return db
    .select({
      id: outbox.id,
      seq: outbox.seq,
      // With the run's own conversation, which a direct message is outside.
      run: { id: runs.id, channel: runs.channel, conversationId: runs.conversationId },
      askerId: runs.userId,
      conversationId: outbox.conversationId,
      kind: outbox.kind,
      markdown: outbox.markdown,
      preview: outbox.preview,
      progress: outbox.progress,
      attempts: outbox.attempts,
      refusals: outbox.refusals,
      // A redraw follows its card, and a picture its reply.
      way: sql<Way>`coalesce(nullif(${outbox.way}, 'usual'), ${card.way}, 'usual')`,
      obstacle: outbox.obstacle,
      error: outbox.error,
      notice: outbox.notice,
      anyDue: sql<boolean>`bool_or(${outbox.notBefore} <= now()) over ()`,
      waitMs: sql`extract(epoch from ${outbox.notBefore} - now()) * 1000`.mapWith(Number),
      channel: conversations.channel,
      address: conversations.address,
      origin: runs.origin,
      user: runs.user,
      recipient: outbox.recipient,
      wait: waits,
      listId: outbox.listId,
      menu: outbox.menu,
      taskId: outbox.taskId,
      fileName: tasks.fileName,
      cardId: outbox.cardId,
      // Null if the row that it follows never arrived.
      cardRef: card.ref,
      // Whatever is posted later brings a job of its own. What follows this row is not among those counted.
      isLast: sql<boolean>`count(*) over () = 1 and not exists (select from outbox follower
        where follower.conversation_id = ${outbox.conversationId} and follower.seq > ${outbox.seq}
          and follower.card_id = ${outbox.id})`,
    })
    .from(outbox)
    .innerJoin(conversations, eq(conversations.id, outbox.conversationId))
    .innerJoin(runs, eq(runs.id, outbox.runId))
    .leftJoin(waits, eq(waits.id, outbox.waitId))
    .leftJoin(card, eq(card.id, outbox.cardId))
    .leftJoin(tasks, and(eq(tasks.id, outbox.taskId), sql`${outbox.kind} = 'file'`))
    .where(
      and(
        eq(outbox.conversationId, sql.placeholder("conversationId")),
        gt(outbox.seq, sql.placeholder("after")),
        isPending,
        // Nothing passes the row that it follows.
        sql`${card.state} is distinct from 'pending'`,
      ),
    )
    .orderBy(asc(outbox.seq))
    .limit(1);
});

const countSending = prepared("count_attempt", (db) =>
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
    .set({ state: "sent", ...blanks(outbox, "ref", "quotedAs"), ...KEEP_IF_DETOURED, ...FORGET_PRIVATE })
    .where(and(isEntry, sql`${outbox.state} <> 'sent'`))
    .returning({ id: outbox.id }),
);

/** The conversation's oldest message that has not gone out, of those numbered above `after`. */
export async function nextPending(db: Db, conversationId: string, after = 0): Promise<OutboxEntry | null> {
  const [entry] = await selectPending(db, { conversationId, after });
  if (!entry) return null;
  // The run's origin is a way to answer in its own conversation, and maybe on another platform.
  if (entry.recipient) return { ...entry, user: entry.recipient, origin: {}, answersAsker: false };
  return { ...entry, answersAsker: Object.keys(entry.origin).length > 0 };
}

/**
 * Stores the value `markdown`, if there is one, as a reply of the run that `from` returns. Unless other messages wait,
 * it is carried: nobody else may try it for longer than any attempt takes.
 */
export function insertCarried(from: SQL): SQL {
  const { markdown, preview } = blanks(outbox, "markdown", "preview");
  return sql`insert into ${outbox} (conversation_id, run_id, kind, markdown, preview, attempts, not_before)
    select conversation_id, id, 'reply', ${markdown}, ${preview}, carried, now() + carried * interval '10 minutes'
    from ${from}, lateral (select (not exists (select from ${outbox} ahead
      where ahead.conversation_id = ${from}.conversation_id and ahead.state = 'pending'))::int as carried) turn
    where ${sql.placeholder("carries")}::boolean returning id, attempts`;
}

/** Only a carried reply waits with no obstacle. */
export function isCarried({ waitMs, attempts, obstacle }: OutboxEntry): boolean {
  return waitMs > 0 && attempts > 0 && !obstacle;
}

/** Takes a reply from a worker that has died or been replaced while carrying it. */
export async function releaseCarried(db: Db, conversationId: string): Promise<void> {
  const carried = and(isPending, isNull(outbox.obstacle), gt(outbox.notBefore, sql`now()`));
  await db
    .update(outbox)
    .set({ notBefore: sql`now()`, attempts: sql`${outbox.attempts} + 1` })
    .where(and(eq(outbox.conversationId, conversationId), carried));
}

/**
 * Commit this before sending: after a crash, it is the only sign that the platform may have the
 * message. Returns false when another worker has begun this attempt.
 */
export async function beginAttempt(db: Db, { id, attempts }: OutboxEntry): Promise<boolean> {
  return (await countSending(db, { id, attempts })).length > 0;
}

/** After `beginAttempt`: whether the message still waits, and no other worker has tried it since. */
export async function isLatestAttempt(db: Db, { id, attempts }: OutboxEntry): Promise<boolean> {
  return (await db.$count(outbox, and(eq(outbox.id, id), isPending, eq(outbox.attempts, attempts + 1)))) > 0;
}

export async function saveSentSoFar(db: Db, entry: OutboxEntry, progress: JsonObject): Promise<void> {
  await db.update(outbox).set({ progress }).where(eq(outbox.id, entry.id));
}

/** False, with nothing changed, if another worker was first to send it. */
export async function markSent(
  db: Db,
  entry: OutboxEntry,
  { ref, quotedAs, movedTo }: Sent,
): Promise<boolean> {
  const cardId = entry.kind === "redraw" ? entry.cardId : null;
  const mark = async (tx: Db): Promise<boolean> => {
    if ((await setSent(tx, { id: entry.id, ref, quotedAs })).length === 0) return false;
    // A redraw may have had to post the card anew.
    if (cardId && entry.way !== "plain") await tx.update(outbox).set({ ref }).where(eq(outbox.id, cardId));
    if (movedTo) await moveConversation(tx, entry, movedTo);
    return true;
  };
  return movedTo || cardId ? db.transaction(mark) : mark(db);
}

export function fateOf(
  db: Db,
  { id }: OutboxEntry,
): Promise<{ state: string; ref: JsonObject | null } | undefined> {
  return db.query.outbox.findFirst({ columns: { state: true, ref: true }, where: eq(outbox.id, id) });
}

/** False if it no longer waited, since another worker has sent it. */
export async function markFailed(db: Db, entry: OutboxEntry, setback: Setback): Promise<boolean> {
  const marked = await db
    .update(outbox)
    .set({ state: "failed", ...setback, ...FORGET_PRIVATE })
    .where(and(eq(outbox.id, entry.id), isPending))
    .returning({ id: outbox.id });
  return marked.length > 0;
}

/** Drops a message that has nothing left to do. */
export async function discard(db: Db, entry: OutboxEntry): Promise<void> {
  await db.delete(outbox).where(eq(outbox.id, entry.id));
}

/** A `way` counts the attempt as a refusal. */
export async function postpone(
  store: Store,
  entry: OutboxEntry,
  { delayMs, way }: { delayMs: number; way?: Way },
  setback: Setback,
): Promise<void> {
  // In bare text a redraw is a new message.
  const afresh = entry.kind === "redraw" && way !== entry.way && { progress: null };
  await store.db.transaction(async (tx) => {
    await tx
      .update(outbox)
      .set({
        notBefore: fromNow(delayMs),
        ...setback,
        ...(way && { way, refusals: entry.refusals + 1, ...afresh }),
      })
      .where(and(eq(outbox.id, entry.id), isPending));
    // Just after `notBefore`, so that the job cannot find the message still waiting.
    await store.queue.enqueue(tx, "deliver", entry, delayMs + 5);
  });
}
