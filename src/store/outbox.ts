import { randomUUID } from "node:crypto";
import { and, asc, eq, inArray, sql } from "drizzle-orm";
import type { Card } from "../channel-api/card.ts";
import type { Place } from "../channel-api/channel.ts";
import type { User } from "../channel-api/user.ts";
import type { JsonObject } from "../json/json.ts";
import type { Picture, StoredPicture } from "../parts/picture.ts";
import { loadContent } from "./contents.ts";
import type { Db } from "./database.ts";
import { alone, type ShownWaits } from "./lists.ts";
import { openConversation, type RunRef } from "./messages.ts";
import type { ConversationRef, Queue } from "./queue.ts";
import type { Wait } from "./records/wait.ts";
import { conversations, lists, outbox } from "./schema.ts";

export type Outgoing =
  | { kind: "reply"; markdown: string; taskId?: string; pictures?: (Picture | StoredPicture)[] }
  | { kind: "card"; waitId: string; listId?: string }
  /** A sign-in link, where its asker alone fetches the conversation's messages. It goes when its wait ends. */
  | { kind: "link"; markdown: string; waitId?: string; recipient: User }
  | { kind: "file"; taskId: string };

export type MenuCard = { kind: "card"; id: string; menu: Card };

/** A message to one person, outside the run's own conversation. */
export type Direct<Message = Exclude<Outgoing, { kind: "link" }>> = {
  channel: string;
  place: Place;
  recipient: User;
  message: Message;
};

type Row = typeof outbox.$inferInsert & ConversationRef;
type Content = Omit<Row, "runId" | "channel" | "conversationId">;

/** A `link`, or a reply to one person that has yet to be sent, and may hold one. */
export const mayHoldLink = sql`(${outbox.recipient} is not null and ${outbox.markdown} is not null)`;

async function add(tx: Db, queue: Queue, first: Row, ...more: Row[]): Promise<void> {
  // Only a heading has its id beforehand, and either of two may be the first to post it.
  await tx
    .insert(outbox)
    .values([first, ...more])
    .onConflictDoNothing();
  await queue.enqueue(tx, "deliver", first);
}

/** The first message finishes `preview`. */
export async function post(
  tx: Db,
  queue: Queue,
  { id: runId, channel, conversationId }: RunRef,
  messages: readonly (Outgoing | MenuCard)[],
  preview: JsonObject | null = null,
): Promise<void> {
  const rows: Content[] = [];
  for (const message of messages) rows.push(...(await rowsOf(tx, runId, message)));
  const [first, ...more] = rows.map((row) => ({ ...row, runId, channel, conversationId }));
  if (first) await add(tx, queue, { ...first, preview }, ...more);
}

/** A picture is a row of its own, tied to its reply as a redraw is to its card. */
async function rowsOf(tx: Db, runId: string, message: Outgoing | MenuCard): Promise<Content[]> {
  if (message.kind === "link") return [{ ...message, kind: "reply", state: "sent" }];
  if (message.kind !== "reply") return [message];
  const { pictures = [], ...reply } = message;
  const id = randomUUID();
  const rows: Content[] = [{ ...reply, id }];
  for (const picture of pictures) {
    const preview = "stored" in picture ? await withBytes(tx, runId, picture) : picture;
    if (preview) rows.push({ kind: "picture", cardId: id, preview, notice: true });
  }
  return rows;
}

async function withBytes(
  tx: Db,
  runId: string,
  { stored, ...picture }: StoredPicture,
): Promise<Picture | undefined> {
  const bytes = await loadContent(tx, runId, stored);
  return bytes && { ...picture, base64: bytes.toString("base64") };
}

export async function postDirect(
  tx: Db,
  queue: Queue,
  run: RunRef,
  direct: Direct<Direct["message"] | MenuCard>,
): Promise<void> {
  const { channel, place, recipient, message } = direct;
  const conversationId = await openConversation(tx, channel, place);
  await add(tx, queue, { ...message, channel, conversationId, runId: run.id, recipient });
}

/** Tells a run's asker something about its messages, once. */
export async function postNotice(tx: Db, queue: Queue, run: RunRef, markdown: string): Promise<void> {
  const { id: runId, channel, conversationId } = run;
  if ((await tx.$count(outbox, and(eq(outbox.runId, runId), eq(outbox.markdown, markdown)))) > 0) return;
  await add(tx, queue, { channel, conversationId, runId, kind: "reply", markdown, notice: true });
}

/** Redraws a card that belongs to no wait, or posts it if it is not there yet. */
export async function showAgain(tx: Db, queue: Queue, run: RunRef, card: MenuCard): Promise<void> {
  const { id: runId, channel, conversationId } = run;
  const { id: cardId, menu } = card;
  const [posted] = await tx
    .update(outbox)
    .set({ menu })
    .where(eq(outbox.id, cardId))
    .returning({ id: outbox.id });
  if (posted) await add(tx, queue, { channel, conversationId, runId, kind: "redraw", cardId, menu });
  else await post(tx, queue, run, [card]);
}

export async function forgetLinks(tx: Db, ended: readonly Wait[]): Promise<void> {
  const ids = ended.filter(({ kind }) => kind === "signIn").map(({ id }) => id);
  if (ids.length > 0) await tx.delete(outbox).where(and(mayHoldLink, inArray(outbox.waitId, ids)));
}

/** Queues one redraw of each card that shows any of these waits. */
export async function redrawCards(
  tx: Db,
  queue: Queue,
  changed: readonly Pick<Wait, "id" | "runId">[],
  { onlyCopies = false } = {},
): Promise<void> {
  for (const { id, to, waitId, listId } of await cardsOf(tx, changed))
    if (to.recipient || !onlyCopies)
      await add(tx, queue, { ...to, kind: "redraw", waitId, listId, cardId: id });
}

/** Posts once under each card that shows any of these waits, about those that its reader has not voted on. */
export async function postBesideCards(
  tx: Db,
  queue: Queue,
  due: readonly Wait[],
  textFor: (shown: ShownWaits) => string,
): Promise<void> {
  for (const { to, state, listId, code, shows } of await cardsOf(tx, due)) {
    const [first, ...more] = due
      .filter(
        ({ id, votes }) => shows.includes(id) && !votes.some(({ user }) => user.id === to.recipient?.id),
      )
      .sort((a, b) => Number(a.line) - Number(b.line));
    if (state === "failed" || !first) continue;
    const shown: ShownWaits =
      listId && code && more.length > 0 ? { id: listId, code, waits: [first, ...more] } : alone(first);
    await add(tx, queue, { ...to, kind: "reply", markdown: textFor(shown) });
  }
}

type PostedCard = Pick<typeof outbox.$inferSelect, "id" | "state" | "waitId" | "listId"> & {
  to: Pick<Row, "runId" | "conversationId" | "recipient" | "channel">;
  /** A list's. */
  code: string | null;
  /** The ids of its waits. */
  shows: string[];
};

/** Every card and copy that shows any of these waits. */
export async function cardsOf(db: Db, waits: readonly Pick<Wait, "id" | "runId">[]): Promise<PostedCard[]> {
  if (waits.length === 0) return [];
  const { id, runId, conversationId, recipient, state, waitId, listId } = outbox;
  const to = { runId, conversationId, recipient, channel: conversations.channel };
  const cards = await db
    .select({ id, state, waitId, listId, to, code: lists.code, listed: lists.waitIds })
    .from(outbox)
    .innerJoin(conversations, eq(conversations.id, outbox.conversationId))
    .leftJoin(lists, eq(lists.id, listId))
    .where(and(inArray(runId, [...new Set(waits.map((wait) => wait.runId))]), eq(outbox.kind, "card")))
    .orderBy(asc(outbox.seq));
  const wanted = new Set(waits.map((wait) => wait.id));
  return cards
    .map(({ listed, ...card }) => ({ ...card, shows: listed ?? [card.waitId ?? ""] }))
    .filter(({ shows }) => shows.some((each) => wanted.has(each)));
}
