import { and, desc, eq, inArray, isNotNull, isNull, or, type SQL, sql } from "drizzle-orm";
import type { Db } from "../database.ts";
import { approvals, calls, runs } from "../schema.ts";
import { actedOnBy, type Waiting } from "../waiting.ts";

export interface ApprovalFilter {
  open?: boolean;
  among?: Waiting;
  askedBy?: string[];
  /** These identities asked, edited, voted or decided. */
  involving?: string[];
  /** The id of the last approval on the page before. */
  before?: string;
}

export type ApprovalRow = { approval: typeof approvals.$inferSelect; runId: string };

/** The newest run's first, which is an order that an index gives. */
export function findApprovals(db: Db, filter: ApprovalFilter, limit: number): Promise<ApprovalRow[]> {
  const { open, among, askedBy, involving, before } = filter;
  return db
    .select({ approval: approvals, runId: runs.id })
    .from(approvals)
    .innerJoin(calls, eq(calls.id, approvals.callId))
    .innerJoin(runs, eq(runs.id, calls.runId))
    .where(
      and(
        open === undefined ? undefined : (open ? isNull : isNotNull)(approvals.verdict),
        among?.where,
        askedBy && inArray(runs.userId, askedBy),
        involving && or(inArray(runs.userId, involving), ...involving.map(actedOnBy)),
        before ? after(before) : undefined,
      ),
    )
    .orderBy(desc(runs.seq), desc(approvals.createdAt), desc(approvals.id))
    .limit(limit);
}

function after(id: string): SQL {
  const from = sql`from approvals a join calls c on c.id = a.call_id join runs r on r.id = c.run_id where a.id = ${id}`;
  return sql`${runs.seq} <= (select r.seq ${from})
    and (${runs.seq}, ${approvals.createdAt}, ${approvals.id}) < (select r.seq, a.created_at, a.id ${from})`;
}
