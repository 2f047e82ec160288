import type { Content } from "../core/channel.ts";
import { cardOf } from "../core/draw-card.ts";
import { AppError, messageOf } from "../core/errors.ts";
import { voidApprovals } from "../store/approvals.ts";
import type { HeldJob } from "../store/dispatcher.ts";
import {
  beginAttempt,
  isLastCopy,
  markFailed,
  markSent,
  nextPending,
  type OutboxEntry,
  postpone,
  saveProgress,
} from "../store/outbox.ts";
import type { Services } from "./services.ts";

type Courier = Pick<Services, "store" | "channel" | "words" | "redact" | "log">;

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 60_000;

/** Sends a conversation's messages in order. One that must wait holds back those behind it. */
export async function deliver(courier: Courier, { conversationId, signal }: HeldJob): Promise<void> {
  const { db } = courier.store;
  for (;;) {
    signal.throwIfAborted();
    const entry = await nextPending(db, conversationId);
    // Whoever postponed a message also queued the job that comes back for it.
    if (!entry || entry.waitMs > 0) return;
    if (!(await beginAttempt(db, entry))) throw new AppError("claim_lost", "Another worker is sending this.");
    await send(courier, entry);
  }
}

async function send(courier: Courier, entry: OutboxEntry): Promise<void> {
  const { store, channel, redact } = courier;
  const { id, address, origin, user, preview, progress, attempts } = entry;
  const content = contentOf(courier, entry);
  if (!content) return markFailed(store.db, entry, "The card to redraw was never posted.");
  try {
    const sent = await channel.send({
      ...{ id, address, origin, user, content, preview, progress },
      retry: attempts > 0,
      saveProgress: (state) => saveProgress(store.db, entry, state),
    });
    await markSent(store.db, entry, sent);
  } catch (err) {
    const log = courier.log.child({ runId: entry.runId, channel: channel.name });
    const why = redact(messageOf(err));
    if (err instanceof AppError && !err.retryable) {
      log.error({ err }, "a message cannot be delivered");
      // Nobody may approve what nobody was shown.
      if (
        entry.approval?.kind === "request" &&
        content.kind === "card" &&
        (await isLastCopy(store.db, entry, entry.approval.id))
      )
        await voidApprovals(store, { ids: [content.card.approvalId] }, courier.words.card.undelivered);
      return markFailed(store.db, entry, why);
    }
    const asked = err instanceof AppError ? err.retryAfterMs : undefined;
    const delayMs = asked ?? Math.min(FIRST_RETRY_MS * 2 ** attempts, LONGEST_RETRY_MS);
    log.warn({ err, delayMs }, "a message will be sent again");
    await postpone(store, entry, delayMs, why);
  }
}

function contentOf({ words }: Courier, { kind, markdown, approval, cardRef }: OutboxEntry): Content | null {
  if (!approval) return { kind: "reply", markdown: markdown ?? "" };
  const card = cardOf(approval, words);
  if (kind === "card") return { kind, card };
  return cardRef && { kind: "redraw", card, ref: cardRef };
}
