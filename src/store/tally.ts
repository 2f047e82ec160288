import { sql } from "drizzle-orm";
import type { Tally } from "../core/tally.ts";
import type { Db } from "./database.ts";
import { tallies } from "./schema.ts";

export function createTally(db: Db): Tally {
  return {
    async add(name, amount) {
      const [row] = await db
        .insert(tallies)
        .values({ name, count: amount })
        .onConflictDoUpdate({ target: tallies.name, set: { count: sql`${tallies.count} + ${amount}` } })
        .returning();
      return row?.count ?? amount;
    },
  };
}
