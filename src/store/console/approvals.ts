import { and, desc, inArray, isNotNull, isNull, type SQL, sql } from "drizzle-orm";
import type { Db } from "../database.ts";
import type { Wait } from "../records/wait.ts";
import { waits } from "../schema.ts";
import { involves, onePerCard, type Waiting } from "../waiting.ts";
import { isForAsker, isListed } from "../waits.ts";

export interface ApprovalFilter {
  open?: boolean;
  among?: Waiting;
  askedBy?: string[];
  /** These identities asked, edited, voted or decided. */
  involving?: string[];
  /** The id of the last approval on the page before. */
  before?: string;
}

/** One wait for each card, newest first. */
export function findApprovals(db: Db, filter: ApprovalFilter, limit: number): Promise<Wait[]> {
  const { open, among, askedBy, involving, before } = filter;
  const wanted = and(
    isListed,
    open === undefined ? undefined : (open ? isNull : isNotNull)(waits.verdict),
    among?.where,
    askedBy && inArray(waits.requesterId, askedBy),
    involving && involves(involving),
  );
  return db
    .select()
    .from(waits)
    .where(and(onePerCard(wanted), before ? after(before) : undefined))
    .orderBy(desc(waits.createdAt), desc(waits.id))
    .limit(limit);
}

/** The open questions and sign-ins of these identities, newest first. */
export function findQuestions(db: Db, identities: string[], limit: number): Promise<Wait[]> {
  const isOnCard = sql`exists (select from outbox where outbox.wait_id = waits.id)`;
  return db
    .select()
    .from(waits)
    .where(and(isForAsker, isOnCard, isNull(waits.verdict), inArray(waits.requesterId, identities)))
    .orderBy(desc(waits.createdAt))
    .limit(limit);
}

function after(id: string): SQL {
  return sql`(${waits.createdAt}, ${waits.id}) < ((select created_at from waits last where last.id = ${id}), ${id})`;
}
