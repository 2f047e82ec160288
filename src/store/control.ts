import { and, desc, eq, inArray, isNull } from "drizzle-orm";
import type { User } from "../channel-api/user.ts";
import type { JsonObject } from "../json/json.ts";
import { appendAudit } from "./audit/append.ts";
import type { Db } from "./database.ts";
import { findList } from "./lists.ts";
import type { RunRef } from "./messages.ts";
import type { Queue } from "./queue.ts";
import { conversations, pauses, runs, waits } from "./schema.ts";
import { endWaits } from "./waits.ts";
import { lockWrites } from "./writes.ts";

export async function pausedBy(db: Db): Promise<User | undefined> {
  const [pause] = await db.select().from(pauses);
  return pause?.by;
}

/** Once this commits, no write starts on any replica. */
export async function pauseWrites(tx: Db, by: User): Promise<void> {
  await lockWrites(tx);
  await tx.insert(pauses).values({ by }).onConflictDoNothing();
  await appendAudit(tx, [{ event: "pause", actor: by.id, details: { name: by.name } }]);
}

/** Returns how many writes were held. */
export async function resumeWrites(tx: Db, queue: Queue, by: User): Promise<number> {
  await lockWrites(tx);
  await tx.delete(pauses);
  const held = await endWaits(tx, queue, eq(waits.kind, "pause"), { verdict: "resumed", decidedBy: by });
  await appendAudit(tx, [{ event: "resume", actor: by.id, details: { name: by.name, held: held.length } }]);
  return held.length;
}

/**
 * Stops this person's runs in the conversation. A slash command has no conversation yet, so it stops one
 * run instead: their newest at an address that `isNear`, or else their newest. `passedOver` counts the rest.
 */
export async function stopRuns(
  tx: Db,
  queue: Queue,
  at: RunRef,
  userId: string,
  isNear: (address: JsonObject) => boolean,
): Promise<{ any: boolean; passedOver: number }> {
  const { id, channel, conversationId } = runs;
  const open = await tx
    .select({ id, channel, conversationId, address: conversations.address })
    .from(runs)
    .innerJoin(conversations, eq(conversations.id, runs.conversationId))
    .where(and(eq(runs.userId, userId), isNull(runs.end), eq(runs.stopped, false)))
    .orderBy(desc(runs.seq));
  const here = open.filter(({ conversationId }) => conversationId === at.conversationId);
  const isNew =
    here.length === 0 && (await tx.$count(runs, eq(runs.conversationId, at.conversationId))) === 1;
  const near = open.filter(({ channel, address }) => channel === at.channel && isNear(address));
  const chosen = isNew ? [...near, ...open].slice(0, 1) : here;
  return { any: await stop(tx, queue, chosen, userId), passedOver: isNew ? open.length - chosen.length : 0 };
}

/** Stops the run that a card belongs to, whoever began it. */
export async function stopRunOf(tx: Db, queue: Queue, code: string, adminId: string): Promise<boolean> {
  const list = await findList(tx, { code });
  const found = await tx
    .select({ id: runs.id, channel: runs.channel, conversationId: runs.conversationId })
    .from(waits)
    .innerJoin(runs, eq(runs.id, waits.runId))
    .where(and(list ? eq(waits.id, list.waits[0].id) : eq(waits.code, code), isNull(runs.end)));
  return stop(tx, queue, found, adminId);
}

async function stop(tx: Db, queue: Queue, chosen: RunRef[], actor: string): Promise<boolean> {
  if (chosen.length === 0) return false;
  const ids = chosen.map(({ id }) => id);
  await tx.update(runs).set({ stopped: true }).where(inArray(runs.id, ids));
  for (const run of chosen) {
    await queue.enqueue(tx, "advance", run, "urgent");
    await queue.signal(tx, stopSignal(run.id));
  }
  await appendAudit(
    tx,
    ids.map((runId) => ({ event: "stop", actor, runId, details: {} })),
  );
  return true;
}

export function stopSignal(runId: string): string {
  return `stop ${runId}`;
}
