import { drizzle } from "drizzle-orm/node-postgres";
import { migrate } from "drizzle-orm/node-postgres/migrator";
import pg from "pg";
import { AppError, messageOf } from "../core/errors.ts";
import type { Log } from "../core/log.ts";
import { type Database, type Db, MIGRATIONS, withCommitHooks } from "./database.ts";
import * as schema from "./schema.ts";

const MIGRATION_LOCK = 0x6465736b;
/** A replica that freezes inside a transaction holds locks that the others need. */
const SESSION = "set idle_in_transaction_session_timeout = '5s'";
/** Most of the job table is dead rows, which only a plain index scan learns to skip. */
const JOBS_SESSION = "set enable_seqscan = off; set enable_bitmapscan = off";
/** Compiling a query takes Postgres longer than running any of these. */
const NO_JIT = "set jit = off";
/** A plan that suited a nearly empty table lasts as long as its connection, so those are renewed after this many uses. */
const PLAN_LIFE = 500;
const MAPPING = { schema, casing: "snake_case" } as const;

export async function openPostgres(url: string, log: Log): Promise<Database> {
  const connection = { connectionString: url, connectionTimeoutMillis: 10_000, application_name: "deskhand" };
  const pool = openPool({ ...connection, maxUses: 4 * PLAN_LIFE }, SESSION, log);
  try {
    await migrateUnderLock(pool);
  } catch (error) {
    await pool.end();
    const cause = error instanceof Error && error.cause ? error.cause : error;
    const why = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
    throw new AppError(
      "database_unavailable",
      `Cannot use the database at DATABASE_URL: ${why}. Check the URL and that Postgres is running, or unset it to use the embedded database.`,
      { cause: error },
    );
  }
  const jobs = openPool({ ...connection, max: 2, maxUses: PLAN_LIFE }, JOBS_SESSION, log);
  return {
    db: withCommitHooks(drizzle(pool, MAPPING), transactionsOn(pool)),
    exclusive: false,
    queueOptions: { ...connection, max: 4 },
    jobs: drizzle(jobs, MAPPING),
    close: async () => void (await Promise.all([pool.end(), jobs.end()])),
  };
}

function openPool(config: pg.PoolConfig, settings: string, log: Log): pg.Pool {
  const pool = new pg.Pool({ ...config, onConnect: (client) => client.query(`${NO_JIT}; ${settings}`) });
  // Without listeners, a dropped connection ends the process. The query that was using it fails anyway.
  pool.on("connect", (client) => client.on("error", () => {}));
  pool.on("error", (err) => log.warn({ err }, "lost an idle database connection"));
  return pool;
}

/** Drizzle never returns a connection on which `begin` failed, so each database restart would shrink the pool. */
function transactionsOn(pool: pg.Pool): Db["transaction"] {
  const databases = new WeakMap<pg.PoolClient, Db>();
  return async (body, config) => {
    const client = await pool.connect();
    const db = databases.get(client) ?? drizzle(client, MAPPING);
    databases.set(client, db);
    return db.transaction(body, config).finally(() => client.release());
  };
}

// Drizzle's migrator takes no lock, so replicas that start together would collide.
async function migrateUnderLock(pool: pg.Pool): Promise<void> {
  const client = await pool.connect();
  try {
    await client.query("select pg_advisory_lock($1)", [MIGRATION_LOCK]);
    await migrate(drizzle(client), MIGRATIONS);
  } finally {
    // Ending the session frees the lock.
    client.release(true);
  }
}
