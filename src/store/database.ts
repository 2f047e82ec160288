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

/**
 * Opens a session for a `listen` or a lock, and opens it again whenever it is lost. The statement is run
 * many times. Returns a function that stops this. The session ends with the database.
 */
export type KeepSession = (
  statement: string,
  onNotice?: (payload: string) => void,
) => Promise<() => Promise<void>>;

/** An open, migrated database. */
export interface Database {
  db: Db;
  /** For taking and completing jobs. */
  jobs: Db;
  /** No other process can be using it. */
  exclusive: boolean;
  /** How pg-boss reaches it. */
  queueOptions: ConstructorOptions;
  /** Whether some connection has stopped answering, even if others work. */
  isSilent?(): boolean;
  /** Absent from the embedded database, which has one session. */
  keepSession?: KeepSession;
  close(): Promise<void>;
}

export const MIGRATIONS = { migrationsFolder: fileURLToPath(new URL("../../drizzle", import.meta.url)) };

/** A time on the database's clock, which is the only one that replicas share. */
export function fromNow(milliseconds: number): SQL {
  return sql`now() + ${milliseconds}::float8 * interval '1 millisecond'`;
}

const commitHooks = new WeakMap<Db, (() => void)[]>();

/** Makes `afterCommit` work in this database's transactions, each of which runs through `transact`. */
export function withCommitHooks(db: Db, transact: Db["transaction"] = db.transaction.bind(db)): Db {
  db.transaction = async (body, config) => {
    const hooks: (() => void)[] = [];
    const result = await transact((tx) => {
      commitHooks.set(tx, hooks);
      return body(tx);
    }, config);
    for (const hook of hooks) hook();
    return result;
  };
  return db;
}

/** Outside a transaction, the hook runs at once. */
export function afterCommit(tx: Db, hook: () => void): void {
  const hooks = commitHooks.get(tx);
  if (hooks) hooks.push(hook);
  else hook();
}

/** For a transaction that waits on a file between its statements. One that is cut off still ends. */
export async function allowPauses(tx: Db): Promise<void> {
  await tx.execute(sql`set local idle_in_transaction_session_timeout = '10min'`);
}
