import { and, asc, desc, eq, isNull, lt, notInArray, or, type SQL, sql } from "drizzle-orm";
import { AppError } from "../core/errors.ts";
import type { JsonObject } from "../core/json.ts";
import type { Call, Outcome, PastRun, Run, Turn } from "../core/run.ts";
import { insertApprovals, type NewApproval } from "./approvals.ts";
import type { Db } from "./database.ts";
import { type Outgoing, post } from "./outbox.ts";
import type { Store } from "./queue.ts";
import { approvals, calls, outbox, runs, turns } from "./schema.ts";

/** What a worker has done to a run since its last commit. */
export interface RunChanges {
  turns: Turn[];
  calls: Set<Call>;
  approvals: NewApproval[];
  outgoing: Outgoing[];
}

export function loadUnfinished(db: Db, conversationId: string): Promise<PastRun[]> {
  return loadRuns(db, and(eq(runs.conversationId, conversationId), isNull(runs.end)), asc(runs.seq));
}

/** The runs before this one, oldest first. */
export async function loadHistory(db: Db, run: Run, limit: number): Promise<PastRun[]> {
  const before = and(
    eq(runs.conversationId, run.conversationId),
    lt(runs.seq, run.seq),
    or(isNull(runs.end), notInArray(runs.end, ["refused", "decided"])),
  );
  return (await loadRuns(db, before, desc(runs.seq), limit)).reverse();
}

async function loadRuns(db: Db, where: SQL | undefined, orderBy: SQL, limit?: number): Promise<PastRun[]> {
  const rows = await db.query.runs.findMany({
    where,
    orderBy,
    limit,
    with: {
      conversation: { columns: { address: true } },
      turns: { orderBy: asc(turns.index) },
      calls: {
        orderBy: [asc(calls.turn), asc(calls.position)],
        with: {
          approvals: {
            columns: { id: true, verdict: true, reason: true },
            orderBy: desc(approvals.createdAt),
            limit: 1,
          },
        },
      },
      outbox: { columns: { markdown: true }, orderBy: asc(outbox.seq) },
    },
  });
  return rows.map(({ conversation, outbox: posted, ...run }) => ({
    ...run,
    address: conversation.address,
    calls: run.calls.map(({ approvals: [approval], ...call }) => ({ ...call, approval: approval ?? null })),
    replies: posted.flatMap(({ markdown }) => markdown ?? []),
  }));
}

/**
 * Commits a run's changes together. The first message posted takes over the run's preview.
 *
 * @throws `claim_lost` when another worker has written to the run since it was loaded.
 */
export async function saveRun(store: Store, run: Run, changes: RunChanges): Promise<void> {
  const { opened, user, text, earlier, waitingRuns, skill, workflow, workedMs, end } = run;
  const posts = changes.outgoing.length > 0;
  await store.db.transaction(async (tx) => {
    const [won] = await tx
      .update(runs)
      .set({
        ...{ opened, user, text, earlier, waitingRuns, skill, workflow, workedMs, end },
        version: run.version + 1,
        faults: 0,
        ...(end && { endedAt: sql`now()` }),
        ...(posts && { preview: null }),
      })
      .where(and(eq(runs.id, run.id), eq(runs.version, run.version)))
      .returning({ id: runs.id });
    if (!won) throw new AppError("claim_lost", "Another worker has taken over this run.");

    if (changes.turns.length > 0) {
      await tx.insert(turns).values(changes.turns.map((turn) => ({ ...turn, runId: run.id })));
    }
    if (changes.calls.size > 0) await upsertCalls(tx, run, [...changes.calls]);
    if (changes.approvals.length > 0) await insertApprovals(tx, run, changes.approvals);
    if (posts) await post(tx, store.queue, run, changes.outgoing, run.preview);
  });
  run.version += 1;
  if (posts) run.preview = null;
}

async function upsertCalls(tx: Db, run: Run, changed: Call[]): Promise<void> {
  await tx
    .insert(calls)
    .values(
      changed.map(({ id, turn, position, request, state, plan, attempts, outcome }) => ({
        ...{ id, turn, position, request, state, plan, attempts, outcome },
        runId: run.id,
      })),
    )
    .onConflictDoUpdate({
      target: calls.id,
      set: {
        state: sql`excluded.state`,
        plan: sql`excluded.plan`,
        attempts: sql`excluded.attempts`,
        outcome: sql`excluded.outcome`,
        updatedAt: sql`now()`,
      },
    });
}

/** Stores what a write reported. It needs no claim on the run, so a late result is never lost. */
export async function reportOutcome(
  store: Store,
  run: Run,
  call: { id: string; attempt: number },
  outcome: Outcome,
): Promise<void> {
  // A failure speaks only for its own attempt, and a later one may succeed.
  const current = outcome.kind === "failure" ? eq(calls.attempts, call.attempt) : undefined;
  await store.db.transaction(async (tx) => {
    await tx
      .update(calls)
      .set({ reported: outcome })
      .where(and(eq(calls.id, call.id), isNull(calls.reported), current));
    await store.queue.enqueue(tx, "advance", run);
  });
}

export async function savePreview(db: Db, run: Run, preview: JsonObject): Promise<void> {
  run.preview = preview;
  await db
    .update(runs)
    .set({ preview })
    .where(and(eq(runs.id, run.id), isNull(runs.end)));
}

/** Returns how many faults the run has had since its last commit. While the database is down, none is counted. */
export async function countFault(db: Db, run: Run): Promise<number> {
  const [row] = await db
    .update(runs)
    .set({ faults: sql`${runs.faults} + 1` })
    .where(eq(runs.id, run.id))
    .returning({ faults: runs.faults });
  return row?.faults ?? 0;
}
