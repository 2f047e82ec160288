import { and, asc, desc, eq, isNull, lt, notInArray, or, type SQL, sql } from "drizzle-orm";
import type { AuditEvent } from "../core/audit.ts";
import { AppError } from "../core/errors.ts";
import type { JsonObject } from "../core/json.ts";
import type { Call, PastRun, Plan, Run, Turn } from "../core/run.ts";
import { insertApprovals, type NewApproval } from "./approvals.ts";
import { appendAudit } from "./audit/append.ts";
import type { Db } from "./database.ts";
import { type Direct, type Outgoing, post, postDirect } from "./outbox.ts";
import type { Queue } from "./queue.ts";
import { approvals, calls, outbox, runs, turns } from "./schema.ts";
import { markWrite } from "./writes.ts";

/** What a worker has done to a run since its last commit. */
export interface RunChanges {
  turns: Turn[];
  calls: Set<Call>;
  approvals: NewApproval[];
  outgoing: Outgoing[];
  direct: Direct[];
  audit: AuditEvent[];
}

export function loadUnfinished(db: Db, conversationId: string): Promise<PastRun[]> {
  return loadRuns(db, and(eq(runs.conversationId, conversationId), isNull(runs.end)), asc(runs.seq));
}

/** The runs before this one, oldest first. */
export async function loadHistory(db: Db, run: Run, limit: number): Promise<PastRun[]> {
  const before = and(
    eq(runs.conversationId, run.conversationId),
    lt(runs.seq, run.seq),
    or(isNull(runs.end), notInArray(runs.end, ["refused", "control"])),
  );
  return (await loadRuns(db, before, desc(runs.seq), limit)).reverse();
}

async function loadRuns(db: Db, where: SQL | undefined, orderBy: SQL, limit?: number): Promise<PastRun[]> {
  const rows = await db.query.runs.findMany({
    where,
    orderBy,
    limit,
    extras: { paused: sql<boolean>`exists (select from pauses)`.as("paused") },
    with: {
      conversation: { columns: { address: true } },
      turns: { orderBy: asc(turns.index) },
      calls: {
        orderBy: [asc(calls.turn), asc(calls.position)],
        with: {
          approvals: { orderBy: desc(approvals.createdAt) },
        },
      },
      outbox: { columns: { markdown: true }, where: isNull(outbox.recipient), orderBy: asc(outbox.seq) },
    },
  });
  return rows.map(({ conversation, outbox: posted, ...run }) => ({
    ...run,
    address: conversation.address,
    calls: run.calls.map(({ approvals: cards, ...call }) => ({
      ...call,
      approval: cards.find(({ kind }) => kind === "request") ?? null,
      inquiry: cards.find(({ kind }) => kind === "inquiry") ?? null,
    })),
    replies: posted.flatMap(({ markdown }) => markdown ?? []),
  }));
}

/** Locks the run for the rest of the transaction, and learns whether it has been stopped. */
export async function lockRun(tx: Db, run: Run): Promise<void> {
  const [row] = await tx
    .select({ stopped: runs.stopped })
    .from(runs)
    .where(claimOn(run))
    .for("no key update");
  run.stopped = (row ?? claimLost()).stopped;
}

/**
 * Writes a run's changes. The first message posted takes over the run's preview.
 *
 * @throws `claim_lost` when another worker has written to the run since it was loaded.
 */
export async function saveRun(tx: Db, queue: Queue, run: Run, changes: RunChanges): Promise<void> {
  const { opened, user, text, earlier, waitingRuns, skill, workflow, workedMs, end, error } = run;
  const posts = changes.outgoing.length > 0;
  const [row] = await tx
    .update(runs)
    .set({
      ...{ opened, user, text, earlier, waitingRuns, skill, workflow, workedMs, end, error },
      version: run.version + 1,
      faults: 0,
      ...(end && { endedAt: sql`now()` }),
      ...(posts && { preview: null }),
    })
    .where(claimOn(run))
    .returning({ stopped: runs.stopped });
  run.stopped = (row ?? claimLost()).stopped;

  if (changes.turns.length > 0)
    await tx.insert(turns).values(changes.turns.map((turn) => ({ ...turn, runId: run.id })));
  if (changes.calls.size > 0) await upsertCalls(tx, run, [...changes.calls]);
  for (const { id, state, reported } of changes.calls) {
    if (reported) await markWrite(tx, id, reported.kind === "success" ? "done" : "failed");
    else if (state === "unknown") await markWrite(tx, id, "unknown");
  }
  if (changes.approvals.length > 0) await insertApprovals(tx, changes.approvals);
  if (posts) await post(tx, queue, run, changes.outgoing, run.preview);
  for (const direct of changes.direct) await postDirect(tx, queue, run, direct);
  await appendAudit(tx, changes.audit);
  run.version += 1;
  if (posts) run.preview = null;
}

function claimOn(run: Run): SQL | undefined {
  return and(eq(runs.id, run.id), eq(runs.version, run.version));
}

function claimLost(): never {
  throw new AppError("claim_lost", "Another worker has taken over this run.");
}

async function upsertCalls(tx: Db, run: Run, changed: Call[]): Promise<void> {
  await tx
    .insert(calls)
    .values(
      changed.map(({ id, turn, position, request, state, plan, attempts, ms, outcome }) => ({
        ...{ id, turn, position, request, state, plan, attempts, ms, outcome },
        runId: run.id,
      })),
    )
    .onConflictDoUpdate({
      target: calls.id,
      set: {
        state: sql`excluded.state`,
        plan: sql`excluded.plan`,
        attempts: sql`excluded.attempts`,
        ms: sql`excluded.ms`,
        outcome: sql`excluded.outcome`,
        updatedAt: sql`now()`,
      },
    });
}

export async function planOfCall(db: Db, callId: string): Promise<Plan | null> {
  const [call] = await db.select({ plan: calls.plan }).from(calls).where(eq(calls.id, callId));
  return call?.plan ?? null;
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

/** Best effort: the fault may be the database's. */
export async function noteFault(db: Db, run: Run, error: string): Promise<void> {
  await db
    .update(runs)
    .set({ error })
    .where(claimOn(run))
    .catch(() => {});
}
