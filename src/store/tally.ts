import { and, lte, notInArray, type SQL, sql } from "drizzle-orm";
import type { Tally } from "../runtime/tally.ts";
import type { Db } from "./database.ts";
import { tallies } from "./schema.ts";

/** Starts a count at `first`, or changes it to `next`. Returns what it then is. */
export async function setTally(db: Db, name: string, first: number | SQL, next = first): Promise<number> {
  const starting = db.insert(tallies).values({ name, count: first });
  const [row] = await starting.onConflictDoUpdate({ target: tallies.name, set: { count: next } }).returning();
  return row?.count ?? 0;
}

export function createTally(db: Db): Tally {
  return { add: (name, amount) => setTally(db, name, amount, sql`${tallies.count} + ${amount}`) };
}

/** Raises a count to at least `least`, or starts it at `first`. */
export function raiseTally(db: Db, name: string, least: number, first: number): Promise<number> {
  return setTally(db, name, first, sql`greatest(${tallies.count}, ${least})`);
}

/** True for one caller, and then for none until `everyMs` have passed. */
export async function claimTally(db: Db, name: string, everyMs: number): Promise<boolean> {
  const count = Date.now();
  const claimed = await db
    .insert(tallies)
    .values({ name, count })
    .onConflictDoUpdate({
      target: tallies.name,
      set: { count },
      setWhere: lte(tallies.count, count - everyMs),
    })
    .returning();
  return claimed.length > 0;
}

export async function forgetTallies(db: Db, prefix: string, except: string[]): Promise<void> {
  await db
    .delete(tallies)
    .where(and(sql`starts_with(${tallies.name}, ${prefix})`, notInArray(tallies.name, except)));
}
