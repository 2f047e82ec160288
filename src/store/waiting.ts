import { and, arrayOverlaps, asc, count, eq, inArray, isNull, not, or, type SQL, sql } from "drizzle-orm";
import type { Db } from "./database.ts";
import type { Wait } from "./records/wait.ts";
import { waits } from "./schema.ts";
import { isListed } from "./waits.ts";

export interface Waiting {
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
  return { count: chosen.count + chosen.ids.length, where: and(pending, theirs) };
}

export function oldestWaiting(db: Db, { where }: Waiting, limit: number): Promise<Wait[]> {
  return db.select().from(waits).where(where).orderBy(asc(waits.createdAt)).limit(limit);
}

export function involves(identities: string[]): SQL {
  const quoted = identities.map((id) => JSON.stringify(id));
  return arrayOverlaps(waits.people, quoted);
}
