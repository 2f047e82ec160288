import { and, eq, inArray, isNotNull, lt, type SQL, sql } from "drizzle-orm";
import type { AnswerValues } from "../tools/question.ts";
import { type Db, fromNow } from "./database.ts";
import type { RunRef } from "./messages.ts";
import type { Store } from "./queue.ts";
import type { Midway } from "./records/dialogue.ts";
import { calls, runs, writes } from "./schema.ts";
import type { Write } from "./writes.ts";

// A write that asks while it is under way waits in the process that sent it. Its row carries the question to
// whichever replica works on the run, and the reply back.

/** A process that has not renewed its hold for this long is taken for dead. */
const HOLD_MS = 15_000;

type Sent = Pick<Write, "callId" | "attempts">;

export const isAbandoned = lt(writes.heldUntil, sql`now()`);

/** Its attempt is the latest, has not reported, and nobody has been asked what became of it. */
export function underWay({ callId, attempts }: Sent): SQL | undefined {
  return and(eq(writes.callId, callId), eq(writes.attempts, attempts), eq(writes.state, "started"));
}

/** Stores the question and wakes the run. False if the write is no longer under way. */
export function openMidway({ db, queue }: Store, run: RunRef, sent: Sent, midway: Midway): Promise<boolean> {
  return db.transaction(async (tx) => {
    const opening = tx.update(writes).set({ midway, heldUntil: fromNow(HOLD_MS) });
    const { length } = await opening.where(underWay(sent)).returning({ callId: writes.callId });
    await queue.enqueue(tx, "advance", run, "urgent");
    return length > 0;
  });
}

/** Renews the hold, or ends it if the reply is in. Undefined while there is none, and null if there will be none. */
export async function collectReply(db: Db, sent: Sent): Promise<AnswerValues | null | undefined> {
  const [write] = await db
    .update(writes)
    .set({ heldUntil: fromNow(HOLD_MS) })
    .where(and(underWay(sent), isNotNull(writes.heldUntil)))
    .returning({ midway: writes.midway });
  if (!write?.midway) return null;
  const { reply } = write.midway;
  if (reply !== undefined) await db.update(writes).set({ heldUntil: null }).where(underWay(sent));
  return reply;
}

/** Leaves the reply for the process that waits for it, and returns the write as it then stands. */
export async function storeReply(
  tx: Db,
  callId: string,
  { id }: Midway,
  reply: AnswerValues | null,
  args?: Write["args"],
): Promise<Write> {
  const [write] = await tx.select().from(writes).where(eq(writes.callId, callId)).for("no key update");
  if (!write) throw new Error("A write that was under way has no row.");
  if (write.result || write.midway?.id !== id || write.midway.lost) return write;
  const change = { midway: { ...write.midway, reply }, args: args ?? write.args };
  await tx.update(writes).set(change).where(eq(writes.callId, callId));
  return { ...write, ...change };
}

/** Gives up on these writes' questions and wakes their runs, which then call them unknown. */
export function loseMidway({ db, queue }: Store, where: SQL | undefined, why: string): Promise<void> {
  return db.transaction(async (tx) => {
    const held = await tx.select().from(writes).where(where).for("no key update");
    for (const { callId, midway } of held) {
      const change = { midway: midway && { ...midway, lost: why }, heldUntil: null };
      await tx.update(writes).set(change).where(eq(writes.callId, callId));
    }
    const ids = held.filter(({ state }) => state === "started").map(({ callId }) => callId);
    const waking = await tx
      .select({ channel: runs.channel, conversationId: runs.conversationId })
      .from(calls)
      .innerJoin(runs, eq(runs.id, calls.runId))
      .where(inArray(calls.id, ids));
    for (const run of waking) await queue.enqueue(tx, "advance", run);
  });
}
