import {
  and,
  arrayOverlaps,
  asc,
  count,
  countDistinct,
  eq,
  inArray,
  isNotNull,
  isNull,
  not,
  or,
  type SQL,
  sql,
} from "drizzle-orm";
import type { Db } from "./database.ts";
import type { Wait } from "./records/wait.ts";
import { waits } from "./schema.ts";
import { isListed } from "./waits.ts";

export interface Waiting {
  /** Of cards, so a list counts once. */
  count: number;
  /** Picks them out of `waits`. */
  where: SQL | undefined;
}

const pending = and(isListed, isNull(waits.verdict));

/**
 * The open approvals that wait for the person with these identities. Who may approve is known to the platforms,
 * not to the database. But those that the person had no part in differ only by their kind and terms, so
 * `isTheirs` is asked about one of each sort.
 */
export async function findWaiting(
  db: Db,
  identities: string[],
  isTheirs: (wait: Wait) => Promise<boolean>,
): Promise<Waiting> {
  const involved = involves(identities);
  const sorts = db
    .select({ sort: waits.sort, size: count().as("size") })
    .from(waits)
    .where(pending)
    .groupBy(waits.sort)
    .as("sorts");
  const sample = sql`(select id from waits where ${pending} and sort = sorts.sort and not ${involved} order by created_at limit 1)`;
  const [own, samples] = await Promise.all([
    db.select().from(waits).where(and(pending, involved)),
    db.select({ size: sorts.size, wait: waits }).from(sorts).innerJoin(waits, eq(waits.id, sample)),
  ]);
  const chosen = { ids: [] as string[], sorts: [] as string[], count: 0 };
  for (const wait of own) if (await isTheirs(wait)) chosen.ids.push(wait.id);
  for (const { size, wait } of samples) {
    if (!(await isTheirs(wait))) continue;
    chosen.sorts.push(wait.sort);
    chosen.count += Number(size) - own.filter(({ sort }) => sort === wait.sort).length;
  }
  const theirs = or(inArray(waits.id, chosen.ids), and(inArray(waits.sort, chosen.sorts), not(involved)));
  const where = and(pending, theirs);
  const [listed] = await db
    .select({ lines: count(), lists: countDistinct(waits.listId) })
    .from(waits)
    .where(and(where, isNotNull(waits.listId)));
  return { count: chosen.count + chosen.ids.length - (listed?.lines ?? 0) + (listed?.lists ?? 0), where };
}

/** Of the waits that `where` picks, those with a card to themselves and the first of each list. */
export function onePerCard(where: SQL | undefined): SQL | undefined {
  const isFirst = sql`not exists (select from (select ${waits.line} as line from ${waits}
    where ${and(where, sql`${waits.listId} = head.list_id`)}) other where other.line < head.line)`;
  return and(
    where,
    sql`(${waits.listId} is null or (select ${isFirst} from (select ${waits.listId} as list_id, ${waits.line} as line) head))`,
  );
}

/** One for each card. */
export function oldestWaiting(db: Db, { where }: Waiting, limit: number): Promise<Wait[]> {
  return db.select().from(waits).where(onePerCard(where)).orderBy(asc(waits.createdAt)).limit(limit);
}

export function involves(identities: string[]): SQL {
  const quoted = identities.map((id) => JSON.stringify(id));
  return arrayOverlaps(waits.people, quoted);
}
