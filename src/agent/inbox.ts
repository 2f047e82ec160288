import { decide } from "../approvals/decide.ts";
import { parseDecision } from "../core/approval.ts";
import type { Inbox, IncomingMessage } from "../core/channel.ts";
import { plain } from "../core/markdown.ts";
import { acceptedInLastMinute, hasAskedIn, insertRun } from "../store/messages.ts";
import { post } from "../store/outbox.ts";
import type { Services } from "./services.ts";

type Reception = Pick<Services, "store" | "limits" | "words" | "log">;

export function createInbox(reception: Reception): Inbox {
  const { db } = reception.store;
  return {
    async message(message) {
      if (message.followUp && !(await hasAskedIn(db, message))) return "ignored";
      return (await accept(reception, message)) ? "accepted" : "duplicate";
    },
    decide: ({ approvalId, action, user }) =>
      db.transaction((tx) => decide(tx, reception, { key: { id: approvalId }, action, user })),
  };
}

/** One transaction stores the message and queues what follows from it. False for a redelivery. */
async function accept(reception: Reception, message: IncomingMessage): Promise<boolean> {
  const { store, limits, log } = reception;
  const { text, user } = message;
  const decision = text.length < 100 ? parseDecision(text) : null;
  const refusal = await refusalOf(reception, message);
  const stored = { ...message, text: refusal ? text.slice(0, limits.messageChars).toWellFormed() : text };

  return store.db.transaction(async (tx) => {
    const run = await insertRun(tx, stored, refusal ? "refused" : decision && "decided");
    if (!run) return false;
    if (refusal) {
      log.warn({ runId: run.id, user: user.id }, "a message was over a limit");
      await post(tx, store.queue, run, [{ kind: "reply", markdown: refusal }]);
    } else if (decision) {
      // Decided here, since the conversation's queue may be busy for minutes.
      const { notice } = await decide(tx, reception, {
        key: { code: decision.code },
        action: decision.action,
        user,
      });
      await post(tx, store.queue, run, [{ kind: "reply", markdown: plain(notice) }]);
    } else await store.queue.enqueue(tx, "advance", run);
    return true;
  });
}

async function refusalOf(
  { store, limits, words }: Reception,
  message: IncomingMessage,
): Promise<string | null> {
  const { text, user } = message;
  // `length` counts an emoji twice.
  if (text.length > limits.messageChars && [...text].length > limits.messageChars) {
    return words.limit.messageChars(words.number(limits.messageChars));
  }
  const flooding = (await acceptedInLastMinute(store.db, user.id)) >= limits.messagesPerMinute;
  return flooding ? words.limit.messagesPerMinute(limits.messagesPerMinute) : null;
}
