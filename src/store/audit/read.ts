import { and, asc, getTableColumns, gte, lte, min, sql } from "drizzle-orm";
import type { Db } from "../database.ts";
import { isoTime } from "./append.ts";
import { type AuditRow, type Link, ORIGIN } from "./chain.ts";
import { audit, auditHead } from "./schema.ts";

/** Everything is plain JSON, so it also works over the socket. */
export interface AuditReader {
  /** Where the last append left the chain, and the rows that are really there, at one moment. */
  extent(): Promise<{ head: Link; first: number; last: number }>;
  /** The number of the first row written at or after an ISO time. */
  firstSince(time: string): Promise<number | null>;
  /** The first rows of a range that includes both ends. Empty when it holds none. */
  page(range: { from: number; to: number }): Promise<AuditRow[]>;
}

const PAGE_ROWS = 500;

export function createAuditReader(db: Db): AuditReader {
  return {
    async extent() {
      const [found] = await db
        .select({
          first: sql`coalesce(min(${audit.seq}), 1)`.mapWith(Number),
          last: sql`coalesce(max(${audit.seq}), 0)`.mapWith(Number),
          head: sql<Link | null>`(select json_build_object('seq', seq, 'hash', hash) from ${auditHead} where id)`,
        })
        .from(audit);
      if (!found) throw new Error("An aggregate returned no row.");
      return { ...found, head: found.head ?? ORIGIN };
    },
    async firstSince(time) {
      const [found] = await db
        .select({ seq: min(audit.seq) })
        .from(audit)
        .where(gte(audit.at, time));
      return found?.seq ?? null;
    },
    page: async ({ from, to }) =>
      db
        .select({ ...getTableColumns(audit), at: isoTime(sql`${audit.at}`) })
        .from(audit)
        .where(and(gte(audit.seq, from), lte(audit.seq, to)))
        .orderBy(asc(audit.seq))
        .limit(PAGE_ROWS),
  };
}

export async function* pagesOf(reader: AuditReader, from: number, to: number): AsyncGenerator<AuditRow[]> {
  for (let next = from; next <= to; ) {
    const rows = await reader.page({ from: next, to });
    const last = rows.at(-1);
    if (!last) return;
    yield rows;
    next = last.seq + 1;
  }
}
