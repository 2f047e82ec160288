import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { Inbox, IncomingMessage } from "../channel-api/channel.ts";
import type { Control } from "../engine/services.ts";
import { isLookUpOutage } from "../gate/people.ts";
import { createLanes } from "../runtime/concurrency.ts";
import { AppError } from "../runtime/errors.ts";
import { urgently } from "../store/database.ts";
import { hasAskedIn, insertRun, queueRun, type RunRef } from "../store/messages.ts";
import { post, postNotice } from "../store/outbox.ts";
import { queueName } from "../store/queue.ts";
import { proofIn } from "../text/sign-in-proofs.ts";
import type { DecisionNeeds } from "../waits/kind.ts";
import { waitingFor } from "../waits/waiting.ts";
import { decideClick } from "./clicks.ts";
import { type ControlNeeds, controlFor } from "./control.ts";
import { recall } from "./recall.ts";
import { asStored, queueAddress } from "./sign-in-proofs.ts";

/** A platform may send each mention twice at once. These spare the database the second copy. */
const REMEMBERED_KEYS = 1_000;
/** So few that a flood leaves connections for the runs under way. */
const STORED_AT_ONCE = 6;
/** Any more are left unacknowledged, for the platform to send again, since each takes memory. */
const MOST_UNSTORED = 5_000;
/** A notice costs about as much as an answer, so each person gets one a minute at most. */
const TOLD = { max: 10_000, ttl: 60_000 };

export function createInbox(needs: ControlNeeds): Inbox {
  const { store, limits, words, log } = needs;
  const { queue } = store;
  const ahead = { ...needs, store: { ...store, db: urgently(store.db) } };
  // One at a time for each person, so that a flood cannot race past its limit.
  const inLane = createLanes();
  const storing = pLimit(STORED_AT_ONCE);
  // One at a time, or a crowd's notices would hold up the acknowledgements.
  const telling = pLimit(1);
  const justStored = new LRUCache<string, true>({ max: REMEMBERED_KEYS });
  const toldBusy = new LRUCache<string, true>(TOLD);

  /** False for a redelivery. */
  async function accept(message: IncomingMessage): Promise<boolean> {
    const { text, call } = message;
    // `length` counts an emoji twice.
    if (text.length > limits.messageChars && [...text].length > limits.messageChars) {
      const cut = { ...message, text: text.slice(0, limits.messageChars).toWellFormed() };
      return answerAtOnce(needs, cut, words.limit.messageChars(words.number(limits.messageChars)));
    }
    const proof = call ? null : proofIn(text);
    if (proof && "query" in proof) return queueAddress(ahead, message, proof.query);
    // Someone who is over their rate must still be able to deny or stop.
    const control = call ? null : await controlNow(ahead, message);
    if (control) return answerAtOnce(ahead, message, control);
    if (queue.arriving > MOST_UNSTORED)
      throw new AppError("overloaded", "Messages arrive faster than they can be stored. Add a replica.", {
        retryable: true,
      });
    const perMinute = call?.effect === "read" ? undefined : limits.messagesPerMinute;
    const run = await storing(() => queueRun(store, asStored(message), perMinute));
    // A redelivery comes this way too, and stores nothing.
    if (!run) return answerAtOnce(needs, message, words.limit.messagesPerMinute(limits.messagesPerMinute));
    if (!call) tellIfBusy(run, message.user.id);
    return true;
  }

  /** The acknowledgement does not wait for this, since the message is safe without it. */
  function tellIfBusy(run: RunRef, userId: string): void {
    const waiting = queue.waiting.get(queueName("advance", run.channel)) ?? 0;
    if (waiting <= limits.waitingMessages || toldBusy.has(userId)) return;
    toldBusy.set(userId, true);
    telling(() =>
      store.db.transaction((tx) => postNotice(tx, queue, run, words.limit.waitingMessages)),
    ).catch((err: unknown) => log.warn({ err, runId: run.id }, "could not say that the bot is busy"));
  }

  return {
    message(message) {
      queue.arriving += 1;
      return inLane(message.user.id, async () => {
        const key = `${message.channel} ${message.key}`;
        if (justStored.has(key)) return "duplicate";
        if (message.followUp && !(await storing(() => hasAskedIn(store.db, message)))) return "ignored";
        const isElsewhere = message.otherwise && !(await storing(() => hasAskedIn(store.db, message)));
        const isNew = await accept(isElsewhere ? { ...message, ...message.otherwise } : message);
        justStored.set(key, true);
        return isNew ? "accepted" : "duplicate";
      }).finally(() => {
        queue.arriving -= 1;
      });
    },
    decide: (click, withinMs) => decideClick(ahead, click, withinMs),
    recall: (channel, quotedAs) => storing(() => recall(needs, channel, quotedAs)),
    waitingFor: (user) => waitingFor(needs, user),
  };
}

/** Null too when its author cannot be looked up yet: it then waits as any other message does. */
function controlNow(needs: ControlNeeds, message: IncomingMessage): Promise<Control | null> {
  const patient = needs.people.directoryOn(message.channel) !== undefined;
  return controlFor({ ...needs, patient }, message).catch((error: unknown) =>
    isLookUpOutage(error) ? null : Promise.reject(error),
  );
}

/** One transaction stores the message with its refusal, or with what its command does. False for a redelivery. */
function answerAtOnce(
  { store, log }: Pick<DecisionNeeds, "store" | "log">,
  message: IncomingMessage,
  answer: string | Control,
): Promise<boolean> {
  const refused = typeof answer === "string";
  return store.db.transaction(async (tx) => {
    const run = await insertRun(tx, asStored(message, true), refused ? "refused" : "control");
    if (!run) return false;
    if (refused) log.warn({ runId: run.id, user: message.user.id }, "a message was over a limit");
    const markdown = refused ? answer : await answer(tx, run);
    if (markdown) await post(tx, store.queue, run, [{ kind: "reply", markdown }]);
    return true;
  });
}
