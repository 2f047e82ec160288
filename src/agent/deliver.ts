import type { Content } from "../core/channel.ts";
import { cardOf } from "../core/draw-card.ts";
import { AppError, messageOf } from "../core/errors.ts";
import { plain } from "../core/markdown.ts";
import { voidApprovals } from "../store/approvals.ts";
import { renewClaim, startClaim } from "../store/claim.ts";
import type { Db } from "../store/database.ts";
import {
  beginAttempt,
  isLastCopy,
  isLatestAttempt,
  markFailed,
  markSent,
  nextPending,
  type OutboxEntry,
  postpone,
  replaceFailed,
  saveProgress,
} from "../store/deliveries.ts";
import type { HeldJob } from "../store/dispatcher.ts";
import { fileOf } from "../store/tasks.ts";
import type { Services } from "./services.ts";
import { TASK_WORDING } from "./task-wording.ts";

type Courier = Pick<Services, "store" | "channel" | "words" | "language" | "redact" | "log">;

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 60_000;
/** About a quarter of an hour. Uploads may be blocked where messages are not, and those wait behind the file. */
const FILE_ATTEMPTS = 20;

/** Sends a conversation's messages in order. One that must wait holds back those behind it. */
export async function deliver(courier: Courier, { conversationId, signal }: HeldJob): Promise<void> {
  const { db } = courier.store;
  for (;;) {
    signal.throwIfAborted();
    const entry = await nextPending(db, conversationId);
    // Whoever postponed a message also queued the job that comes back for it.
    if (!entry || entry.waitMs > 0) return;
    if (!(await claim(db, entry))) throw new AppError("claim_lost", "Another worker may be sending this.");
    await send(courier, entry);
    if (entry.isLast) return;
  }
}

async function claim(db: Db, entry: OutboxEntry): Promise<boolean> {
  const isFresh = startClaim();
  if (!(await beginAttempt(db, entry))) return false;
  return isFresh() || Boolean((await renewClaim(db, (tx) => isLatestAttempt(tx, entry)))?.());
}

async function send(courier: Courier, entry: OutboxEntry): Promise<void> {
  const { store, channel, redact } = courier;
  const { id, address, origin, user, preview, progress, attempts } = entry;
  const content = await contentOf(courier, entry);
  if (!content) return markFailed(store.db, entry, "The card to redraw, or the file, is not there.");
  try {
    const sent = await channel.send({
      ...{ id, address, origin, user, content, preview, progress },
      retry: attempts > 0,
      saveProgress: (state) => saveProgress(store.db, entry, state),
    });
    const first = await markSent(store.db, entry, sent);
    if (first) await channel.retract?.(sent.ref, first);
  } catch (err) {
    const log = courier.log.child({ runId: entry.runId, channel: channel.name });
    const why = redact(messageOf(err));
    const hopeless = err instanceof AppError && !err.retryable;
    if (content.kind === "file" && (hopeless || attempts + 1 >= FILE_ATTEMPTS)) {
      log.error({ err }, "a file cannot be delivered");
      const notice = TASK_WORDING[courier.language].fileNotSent(plain(content.file.name), plain(why));
      return replaceFailed(store, entry, why, notice);
    }
    if (hopeless) {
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

async function contentOf({ store, words }: Courier, entry: OutboxEntry): Promise<Content | null> {
  const { kind, markdown, approval, cardRef, taskId } = entry;
  if (kind === "file") {
    const file = taskId && (await fileOf(store.db, taskId));
    return file ? { kind, file } : null;
  }
  if (!approval) return { kind: "reply", markdown: markdown ?? "" };
  const card = cardOf(approval, words);
  if (kind === "card") return { kind, card };
  return cardRef && { kind: "redraw", card, ref: cardRef };
}
