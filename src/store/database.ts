import { fileURLToPath } from "node:url";
import { type SQL, sql } from "drizzle-orm";
import type { PgDatabase, PgQueryResultHKT } from "drizzle-orm/pg-core";
import type { ConstructorOptions } from "pg-boss";
import type * as schema from "./schema.ts";

interface Rows extends PgQueryResultHKT {
  type: Record<"rows", this["row"][]>;
}

/**
 * Either database, or a transaction on it. The embedded one has a single connection: inside a
 * transaction, using the outer `Db` or waiting on the network stops everything.
 */
export type Db = PgDatabase<Rows, typeof schema>;

/** An open, migrated database. */
export interface Database {
  db: Db;
  /** No other process can be using it. */
  exclusive: boolean;
  /** How pg-boss reaches it. */
  queueOptions: ConstructorOptions;
  close(): Promise<void>;
}

export const MIGRATIONS = { migrationsFolder: fileURLToPath(new URL("../../drizzle", import.meta.url)) };

/** A time on the database's clock, which is the only one that replicas share. */
export function fromNow(milliseconds: number): SQL {
  return sql`now() + ${milliseconds}::float8 * interval '1 millisecond'`;
}
