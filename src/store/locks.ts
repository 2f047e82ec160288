import { is, sql } from "drizzle-orm";
import { PgTransaction } from "drizzle-orm/pg-core";
import type { Db } from "./database.ts";

/**
 * Takes a lock that all replicas share, until the transaction ends.
 * A waiter must ask again every two seconds, which a frozen replica does not. Otherwise each of its waiting
 * connections would win the lock in turn, and keep it until Postgres ended that session.
 * `wait_for_lock` is in drizzle/0009_wait_for_lock.sql.
 */
export async function takeLock(tx: Db, name: string): Promise<void> {
  if (!is(tx, PgTransaction)) throw new Error(`The ${name} lock would not last outside a transaction.`);
  for (;;) {
    const { rows } = await tx.execute<{ won: boolean }>(
      sql`select wait_for_lock(${`deskhand ${name}`}) as won`,
    );
    if (rows[0]?.won) return;
  }
}
