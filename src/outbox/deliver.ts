import type { Card } from "../channel-api/card.ts";
import type { Content, Delivery, Envelope, Sent } from "../channel-api/channel.ts";
import type { JsonObject } from "../json/json.ts";
import type { Picture } from "../parts/picture.ts";
import { AppError } from "../runtime/errors.ts";
import type { Db } from "../store/database.ts";
import {
  beginAttempt,
  type Carried,
  discard,
  isCarried,
  isLatestAttempt,
  markSent,
  nextPending,
  type OutboxEntry,
  saveSentSoFar,
} from "../store/deliveries.ts";
import type { HeldJob } from "../store/dispatcher.ts";
import { type Lease, SURELY_HELD_MS, startLease } from "../store/lease.ts";
import { shownWith } from "../store/lists.ts";
import type { Run } from "../store/records/run.ts";
import type { Wait } from "../store/records/wait.ts";
import { fileOf } from "../store/tasks.ts";
import { AS_TYPED } from "../text/composer.ts";
import { plain } from "../text/markdown.ts";
import { DELIVERY_WORDING } from "../text/wording/delivery.ts";
import { copyOf } from "../waits/copy.ts";
import { drawCard } from "../waits/draw-list.ts";
import { takeBackCopy } from "./late-copy.ts";
import { isUpload, stepsAside } from "./setback.ts";
import { type Courier, handleSetback } from "./undelivered.ts";

const BEHIND_CARRIED_MS = 100;

const UNTRIED_REPLY = {
  ...({ kind: "reply", way: "usual", seq: 0, attempts: 0, refusals: 0, waitMs: 0, notice: false } as const),
  ...{ anyDue: true, isLast: true, progress: null, obstacle: null, error: null, recipient: null, wait: null },
  ...{ taskId: null, fileName: null, cardId: null, cardRef: null, listId: null, menu: null },
};

/** Sends a conversation's messages in order. One that must wait holds back the rest, unless it steps aside. */
export async function deliver(courier: Courier, { id: conversationId, signal }: HeldJob): Promise<void> {
  const { db, queue } = courier.store;
  let stillAside = false;
  for (let after = 0; ; ) {
    signal.throwIfAborted();
    const entry = await nextPending(db, conversationId, after);
    if (entry && isCarried(entry)) {
      // Its run's worker is sending it, and does not know what has been posted since.
      return await queue.enqueue(db, "deliver", entry, BEHIND_CARRIED_MS);
    }
    // Whoever postponed a message also queued the job that comes back for it.
    if (!entry?.anyDue) return;
    if (entry.waitMs > 0) {
      if (!stepsAside(entry, entry.obstacle)) return;
      // Before anything passes them, the first is tried early: if it is mended, the order is kept.
      if (stillAside || isUpload(entry.kind)) {
        after = entry.seq;
        continue;
      }
    }
    const lease = startLease();
    if (!(await beginAttempt(db, entry))) sentByAnother();
    const outcome = await send(courier, entry, lease);
    // A card's redraws are not counted until it has gone.
    if (outcome === "sent" && entry.isLast && entry.kind !== "card") return;
    if (outcome === "aside") {
      after = entry.seq;
      stillAside ||= !isUpload(entry.kind);
    }
  }
}

/** Sends a reply that its run's worker has just stored under `lease`, which spares it a job of its own. */
export async function deliverCarried(
  courier: Courier,
  run: Run,
  reply: Carried,
  lease: Lease,
): Promise<void> {
  const { conversationId, channel, origin, user } = run;
  const entry: OutboxEntry = {
    ...{ ...UNTRIED_REPLY, ...reply, conversationId, channel, origin, user, run },
    ...{ askerId: user.id, answersAsker: Object.keys(origin).length > 0 },
  };
  await send(courier, entry, lease);
}

/** Whether a message posted now would wait for none. */
export async function isClear(db: Db, conversationId: string): Promise<boolean> {
  let entry = await nextPending(db, conversationId);
  while (entry && stepsAside(entry, entry.obstacle)) entry = await nextPending(db, conversationId, entry.seq);
  return entry === null;
}

function sentByAnother(): never {
  throw new AppError("job_lost", "Another worker may be sending this.");
}

function takesNoPictures(): never {
  throw new AppError("picture_refused", "The channel no longer takes pictures.", { obstacle: "forbidden" });
}

async function send(
  courier: Courier,
  entry: OutboxEntry,
  lease: Lease,
): Promise<"sent" | "aside" | "not_sent"> {
  const { store, channel } = courier;
  const { id, address, origin, user, preview, progress, way, attempts } = entry;
  if (!(await lease(store.db, (tx) => isLatestAttempt(tx, entry)))) sentByAnother();
  if ((entry.kind === "redraw" || entry.kind === "picture") && !entry.cardRef) {
    await discard(store.db, entry);
    return "not_sent";
  }
  const began = Date.now();
  const envelope: Envelope = {
    ...{ id, address, origin, user, progress, way },
    retry: attempts > 0,
    saveProgress: (state) => saveSentSoFar(store.db, entry, state).catch(databaseFailed),
  };
  let delivery: Delivery | undefined;
  let sent: Sent;
  try {
    if (entry.kind === "picture")
      sent = await (channel.sendPicture?.(preview as Picture, envelope) ?? takesNoPictures());
    else {
      delivery = { ...envelope, preview, content: await contentOf(courier, entry) };
      sent = await channel.send(delivery);
    }
  } catch (error) {
    // A process that thaws finds its deadline passed, and gives up on a request that still gets out.
    if (delivery && Date.now() - began >= SURELY_HELD_MS) void takeBackCopy(courier, entry, delivery, null);
    return (await handleSetback(courier, entry, error)) ? "aside" : "not_sent";
  }
  let isFirst = false;
  try {
    isFirst = await markSent(store.db, entry, sent);
  } finally {
    if (!isFirst && delivery) void takeBackCopy(courier, entry, delivery, sent.ref);
  }
  return "sent";
}

/** Our own outage uses up none of a message's tries either. */
function databaseFailed(cause: unknown): never {
  const message = "The database did not answer. Check that it is running.";
  throw new AppError("database_down", message, { retryable: true, cause });
}

async function contentOf(courier: Courier, entry: OutboxEntry): Promise<Content> {
  const { kind, way, wait, menu, taskId } = entry;
  const say = DELIVERY_WORDING[courier.words.language];
  if (kind === "file") {
    const file = taskId && (await fileOf(courier.store.db, taskId).catch(databaseFailed));
    if (file) return { kind, file };
    throw new AppError("file_gone", "The file is no longer kept. Ask for it again.", {
      obstacle: "forbidden",
    });
  }
  const card = menu ?? (wait && (await cardIn(courier, entry, wait).catch(databaseFailed)));
  if (!card) {
    const markdown = entry.markdown ?? "";
    return { kind: "reply", markdown: way === "private" ? `${say.onlyYou}\n\n${markdown}` : markdown };
  }
  if (kind === "card" && way === "private")
    return { kind, card: { ...card, status: courier.words.join(say.onlyYou, card.status) } };
  if (kind === "card") return { kind, card: way === "plain" ? typedCard(courier, entry, card) : card };
  if (way !== "plain") return { kind: "redraw", card, ref: entry.cardRef as JsonObject };
  return { kind: "reply", markdown: plain(`${card.title} (${card.code}): ${card.status}`) };
}

async function cardIn(courier: Courier, { listId, recipient }: OutboxEntry, wait: Wait): Promise<Card> {
  const shown = await shownWith(courier.store.db, wait, listId);
  return recipient ? copyOf(courier, shown, recipient) : drawCard(shown, courier.words);
}

/** Bare text has no buttons, so it says what to type. */
function typedCard({ channel, words }: Courier, { address }: OutboxEntry, card: Card): Card {
  const { spell, needsMention = false } = channel.directory?.composerAt(address) ?? AS_TYPED;
  const commands = card.buttons
    .filter(({ action }) => action !== "edit" && action !== "denyWithReason")
    .map(({ command }) => spell(command));
  const hint = commands.length > 0 ? DELIVERY_WORDING[words.language].typeOne(commands, needsMention) : "";
  return { ...card, status: words.join(card.status, hint), buttons: [] };
}
