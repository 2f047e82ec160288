import { and, eq, gte, isNull, like, not, sql } from "drizzle-orm";
import type { Language } from "../../text/language.ts";
import { RESTORE_WORDING } from "../../text/wording/restore.ts";
import type { Db } from "../database.ts";
import { loadRuns } from "../load-runs.ts";
import type { Store } from "../queue.ts";
import { argsAsAnswered } from "../records/dialogue.ts";
import { type Call, isShortfall, type Plan, type Run } from "../records/run.ts";
import type { Verdict } from "../records/wait.ts";
import { armRestored } from "../schedules/timers.ts";
import { conversations, outbox, runs, tallies, tasks, waits, writes } from "../schema.ts";
import { setTally } from "../tally.ts";
import { resetFiringTimers } from "../triggers/firings.ts";
import { cancelWaits } from "../waits.ts";
import { retriedWrite } from "../writes.ts";

// The bot lived on after its backup, so whatever was unfinished in it may since have been done.

export interface Doubting {
  language: Language;
  fingerprintOf(plan: Plan): string;
}

const LAST_RESTORED_RUN = "last restored run";
const MAY_LEAD_TO_A_WRITE: (Verdict | null)[] = [
  null,
  "approved",
  "edited",
  "resumed",
  "signedIn",
  "renewed",
  "answered",
];

/** Whether the run came out of a backup, and so may already have gone further than its rows say. */
export async function wasRestored(db: Db, run: Pick<Run, "seq">): Promise<boolean> {
  return (
    (await db.$count(tallies, and(eq(tallies.name, LAST_RESTORED_RUN), gte(tallies.count, run.seq)))) > 0
  );
}

/** Queues the jobs, which a backup does not hold. */
export async function pickUpUnfinished({ db, queue }: Store): Promise<void> {
  await setTally(db, LAST_RESTORED_RUN, sql`(select coalesce(max(seq), 0) from ${runs})`);
  // Schedules go on from now, since the times after the backup have probably been served.
  await db
    .update(tallies)
    .set({ count: sql`greatest(${tallies.count}, ${Date.now()})` })
    .where(like(tallies.name, "schedule %"));
  await armRestored({ db, queue });
  await resetFiringTimers(db, queue);
  const undelivered = eq(outbox.state, "pending");
  await db
    .update(outbox)
    .set({ attempts: sql`greatest(${outbox.attempts}, 1)`, notBefore: sql`now()` })
    .where(undelivered);

  const advancing = await db
    .selectDistinct({ channel: runs.channel, conversationId: runs.conversationId })
    .from(runs)
    .where(isNull(runs.end));
  const delivering = await db
    .selectDistinct({ channel: conversations.channel, conversationId: conversations.id })
    .from(outbox)
    .innerJoin(conversations, eq(conversations.id, outbox.conversationId))
    .where(undelivered);
  const working = await db
    .select({ channel: runs.channel, taskId: tasks.id })
    .from(tasks)
    .innerJoin(runs, eq(runs.id, tasks.runId))
    .where(not(tasks.posted));
  for (const job of advancing) await queue.enqueue(db, "advance", job);
  for (const job of delivering) await queue.enqueue(db, "deliver", job);
  for (const job of working) await queue.enqueue(db, "task", job);
}

/** Marks each pending write as unknown, so that its run asks whether it happened. Returns how many there were. */
export async function doubtPendingWrites(
  store: Store,
  { language, fingerprintOf }: Doubting,
): Promise<number> {
  const { db } = store;
  let doubted = 0;
  for (const run of await loadRuns(db, isNull(runs.end))) {
    for (const { id: callId, plan, waits: held } of run.calls.filter((call) => mayHaveGoneOn(run, call))) {
      if (plan?.effect !== "write") continue;
      // A note or a schedule would be in this very database, so there is nothing to ask.
      if (plan.personal && held.at(-1)?.verdict === null) {
        await cancelWaits(store, eq(waits.callId, callId), RESTORE_WORDING[language].askAgain);
        continue;
      }
      const fingerprint = fingerprintOf(plan);
      const retried = await retriedWrite(db, fingerprint, plan, [run.user.id]);
      // The key that it would have been sent with, which a retry reuses.
      const idempotencyKey = retried?.idempotencyKey ?? callId;
      const doubt = { args: argsAsAnswered(plan), fingerprint, state: "unknown", result: null } as const;
      await db
        .insert(writes)
        .values({ callId, userId: run.user.id, tool: plan.tool, idempotencyKey, ...doubt })
        .onConflictDoUpdate({ target: writes.callId, set: doubt });
      await cancelWaits(store, eq(waits.callId, callId), RESTORE_WORDING[language].cancelled);
      doubted += 1;
    }
  }
  return doubted;
}

function mayHaveGoneOn(run: Run, { state, waits: held, write }: Call): boolean {
  if (write?.result) return isShortfall(write.result) && state === "ready" && !run.stopped;
  if (!write && run.stopped) return false;
  const wait = held.at(-1);
  if (state !== "waiting" || !wait) return state === "ready";
  return wait.kind !== "unknown" && MAY_LEAD_TO_A_WRITE.includes(wait.verdict);
}
