import { and, desc, eq, gt, inArray, isNull, lte, ne, or, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import type { Approval } from "../core/approval.ts";
import type { Plan, Run, Verdict } from "../core/run.ts";
import type { User } from "../core/user.ts";
import { type Db, fromNow } from "./database.ts";
import { redrawCards } from "./outbox.ts";
import type { Queue, Store } from "./queue.ts";
import { approvals, calls, runs } from "./schema.ts";

export interface NewApproval {
  id: string;
  code: string;
  callId: string;
  fingerprint: string;
  plan: Plan;
  lifeMs: number;
}

export type Twin = { code: string; stage: "pending" | "approved" | "unknown" };

export type ApprovalKey = { id: string } | { code: string };

const pending = isNull(approvals.verdict);
const overdue = lte(approvals.expiresAt, sql`now()`);
const EXPIRY_BATCH = 100;

export async function insertApprovals(tx: Db, run: Run, added: readonly NewApproval[]): Promise<void> {
  await tx.insert(approvals).values(
    added.map(({ plan: { tool, toolVersion, args, summary }, lifeMs, ...approval }) => ({
      ...approval,
      ...{ tool, toolVersion, args, summary },
      conversationId: run.conversationId,
      channel: run.channel,
      requesterId: run.user.id,
      requester: run.user,
      expiresAt: fromNow(lifeMs),
    })),
  );
}

export async function findApproval(db: Db, key: ApprovalKey): Promise<Approval | null> {
  // Postgres would answer a malformed id with an error.
  if ("id" in key && !z.guid().safeParse(key.id).success) return null;
  const where = "id" in key ? eq(approvals.id, key.id) : eq(approvals.code, key.code);
  const [approval] = await db
    .select()
    .from(approvals)
    .where(where)
    .orderBy(desc(approvals.createdAt))
    .limit(1);
  return approval ?? null;
}

/**
 * An approval of the same write that the run's author could not know to be over when they wrote:
 * it waits, is under way, has an unknown outcome, or succeeded only since.
 */
export async function findTwin(db: Db, fingerprint: string, run: Run): Promise<Twin | null> {
  const askedAt = sql`(select created_at from ${runs} where id = ${run.id})`;
  // Matched as text, since Postgres cannot look inside JSON that holds a NUL.
  const justDone = and(
    gt(calls.updatedAt, askedAt),
    sql`starts_with(${calls.outcome}::text, '{"kind":"success"')`,
  );
  const [twin] = await db
    .select({ code: approvals.code, verdict: approvals.verdict, state: calls.state })
    .from(approvals)
    .innerJoin(calls, eq(calls.id, approvals.callId))
    .where(
      and(
        eq(approvals.fingerprint, fingerprint),
        or(pending, and(eq(approvals.verdict, "approved"), or(ne(calls.state, "settled"), justDone))),
      ),
    )
    .limit(1);
  if (!twin) return null;
  return {
    code: twin.code,
    stage: twin.state === "unknown" ? "unknown" : twin.verdict ? "approved" : "pending",
  };
}

/** The tools that pending approvals were asked for, as they were then defined. */
export function pendingTools(db: Db): Promise<{ tool: string; toolVersion: string }[]> {
  return db
    .selectDistinct({ tool: approvals.tool, toolVersion: approvals.toolVersion })
    .from(approvals)
    .where(pending);
}

/** Returns null unless this was the deciding click. */
export async function decideApproval(
  tx: Db,
  queue: Queue,
  decision: { id: string; verdict: "approved" | "denied"; by: User },
): Promise<Approval | null> {
  const open = and(
    eq(approvals.id, decision.id),
    eq(approvals.requesterId, decision.by.id),
    gt(approvals.expiresAt, sql`now()`),
  );
  const [won] = await settle(tx, queue, open, { verdict: decision.verdict, decidedBy: decision.by });
  return won ?? null;
}

export function expireApprovals({ db, queue }: Store): Promise<Approval[]> {
  return db.transaction((tx) => {
    const due = tx
      .select({ id: approvals.id })
      .from(approvals)
      .where(and(pending, overdue))
      .limit(EXPIRY_BATCH)
      .for("update", { skipLocked: true });
    return settle(tx, queue, inArray(approvals.id, due), { verdict: "expired" });
  });
}

export async function anyOverdue(db: Db): Promise<boolean> {
  return (
    (await db.select({ id: approvals.id }).from(approvals).where(and(pending, overdue)).limit(1)).length > 0
  );
}

export function voidApprovals(
  { db, queue }: Store,
  which: { tool: string; toolVersion: string } | { ids: string[] },
  reason: string,
): Promise<Approval[]> {
  const where =
    "ids" in which
      ? inArray(approvals.id, which.ids)
      : and(eq(approvals.tool, which.tool), eq(approvals.toolVersion, which.toolVersion));
  return db.transaction((tx) => settle(tx, queue, where, { verdict: "voided", reason }));
}

/** The one place that gives a verdict. The conditional update lets exactly one contender win. */
async function settle(
  tx: Db,
  queue: Queue,
  where: SQL | undefined,
  result: { verdict: Verdict; decidedBy?: User; reason?: string },
): Promise<Approval[]> {
  const settled = await tx
    .update(approvals)
    .set({ ...result, decidedAt: sql`now()` })
    .where(and(pending, where))
    .returning();
  for (const approval of settled) {
    await redrawCards(tx, queue, approval.id);
    await queue.enqueue(tx, "advance", approval);
  }
  return settled;
}
