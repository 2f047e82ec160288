import type { Channel } from "../channel-api/channel.ts";
import { AppError, hasCode, messageOf, obstacleOf } from "../runtime/errors.ts";
import type { Log } from "../runtime/log.ts";
import { willPass } from "../runtime/obstacle.ts";
import { discard, markFailed, type OutboxEntry, postpone, type Setback } from "../store/deliveries.ts";
import { shownWith } from "../store/lists.ts";
import { cardsOf, postNotice } from "../store/outbox.ts";
import { cancelEach, lockWaits } from "../store/waits.ts";
import { plain } from "../text/markdown.ts";
import type { Redact } from "../text/secrets.ts";
import { DELIVERY_WORDING, reasonFor } from "../text/wording/delivery.ts";
import type { CopyNeeds } from "../waits/copy.ts";
import { nextMove, PATIENT_ATTEMPTS, stepsAside } from "./setback.ts";

export interface Courier extends CopyNeeds {
  channel: Channel;
  redact: Redact;
  log: Log;
}

/** Has a message whose attempt failed wait, go another way or end. Resolves to whether it steps aside. */
export async function handleSetback(courier: Courier, entry: OutboxEntry, err: unknown): Promise<boolean> {
  const { store, channel } = courier;
  const { language } = courier.words;
  const log = courier.log.child({ runId: entry.run.id, channel: channel.name });
  // The card went with its thread, so there is nothing to redraw.
  if (entry.kind === "redraw" && hasCode(err, "thread_gone")) {
    await discard(store.db, entry);
    return false;
  }
  const obstacle = obstacleOf(err);
  const known = err instanceof AppError;
  const why = known ? err.message : `Deskhand failed (${messageOf(err)}). Please report this as a bug.`;
  const setback: Setback = { obstacle, error: courier.redact(why) };
  const move = nextMove(entry, obstacle, known ? err.retryAfterMs : undefined);
  if (move.kind === "give_up") {
    if (entry.kind === "picture") log.warn({ err }, "an answer went without its picture");
    else log.error({ err, kind: entry.kind }, "a message cannot be delivered");
    // It may never be seen, so the message still counts as undelivered.
    if (entry.way === "private" && entry.kind === "reply" && entry.markdown) {
      await channel
        .whisper?.(entry, entry.markdown)
        .catch((err) => log.warn({ err }, "the asker cannot be shown it either"));
    }
    await giveUp(courier, entry, causeOf(entry, setback));
    return false;
  }
  log.warn(
    { err, kind: entry.kind, ...(move.kind === "retry" && { way: move.way }), delayMs: move.delayMs },
    "a message will be sent again",
  );
  const aside = move.kind === "wait" && stepsAside(entry, obstacle);
  // An operator may take days, and the reply has promised a file.
  const lasts = obstacle === "permission" || obstacle === "quota" || entry.attempts === PATIENT_ATTEMPTS;
  if (aside && entry.fileName && lasts) {
    const markdown = DELIVERY_WORDING[language].fileWaits(
      plain(entry.fileName),
      reasonFor(obstacle, language),
    );
    await store.db.transaction((tx) => postNotice(tx, store.queue, entry.run, markdown));
  }
  // It was tried early, and its own job is still to come.
  if (aside && entry.waitMs > 0) return true;
  await postpone(store, entry, move, setback);
  return aside;
}

/** Why the asker's own place refused it says more than why the detour did. */
function causeOf({ way, obstacle, error }: OutboxEntry, latest: Setback): Setback {
  return way === "private" && obstacle && error && !willPass(obstacle) ? { obstacle, error } : latest;
}

async function giveUp(courier: Courier, entry: OutboxEntry, setback: Setback): Promise<void> {
  const { db, queue } = courier.store;
  await db.transaction(async (tx) => {
    const shown =
      entry.kind === "card" && entry.wait ? await shownWith(tx, entry.wait, entry.listId) : undefined;
    // Under their locks, so that of two copies that fail together, one finds itself the last.
    const waits = shown ? await lockWaits(tx, shown.waits) : [];
    if (!(await markFailed(tx, entry, setback))) return;
    const open = waits.filter(({ verdict }) => !verdict);
    const seen = (await cardsOf(tx, open)).flatMap(({ state, shows }) => (state === "failed" ? [] : shows));
    // Nobody may approve what nobody was shown. Any other card must still be answered.
    const unseen = open.filter(({ id, kind }) => kind === "approval" && !seen.includes(id));
    const markdown =
      (!shown || unseen.length < open.length) && noticeOf(courier, entry, setback, shown?.code);
    if (markdown) await postNotice(tx, queue, entry.run, markdown);
    await cancelEach({ db: tx, queue }, unseen, courier.words.card.undelivered);
  });
}

/** What the asker is told. It repeats nothing of the message, which may have been for one person, nor the operator's error. */
function noticeOf(
  { words: { language } }: Courier,
  entry: OutboxEntry,
  { obstacle }: Setback,
  code: string | undefined,
): string | null {
  const { kind, recipient, fileName } = entry;
  const say = DELIVERY_WORDING[language];
  if (entry.notice || kind === "redraw") return null;
  if (kind === "file") return say.fileLost(plain(fileName ?? ""), reasonFor(obstacle, language));
  if (recipient?.id === entry.askerId) return say.directLost(reasonFor(obstacle, language));
  if (recipient) return code ? say.copyLost(code, plain(recipient.name)) : null;
  if (obstacle === "closed" || obstacle === "content") return null;
  return code ? say.cardLost(code) : say.replyLost(entry.run.id);
}
