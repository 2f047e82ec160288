import { accessSync, closeSync, constants, existsSync, openSync } from "node:fs";
import { cp, mkdtemp, readdir, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { drizzle } from "drizzle-orm/node-postgres";
import { tryLock } from "fs-native-extensions";
import pg from "pg";
import type { Operations } from "../app/workspace.ts";
import type { Config } from "../config/load.ts";
import { connectOverSocket } from "../http/local-socket.ts";
import { messageOf } from "../runtime/errors.ts";
import { error, type Finding, off, ok, warning } from "../runtime/findings.ts";
import { type Census, takeCensus } from "../store/connections/census.ts";
import type { Db } from "../store/database.ts";
import { MAPPING } from "../store/postgres.ts";
import { troubledSchedules } from "../store/schedules/troubled.ts";
import { readUndelivered } from "../store/undelivered.ts";
import { checkChatSchedules } from "./chat-schedules.ts";
import { quiet } from "./log.ts";
import { checkUndelivered } from "./undelivered.ts";

const MOST_COPIED_BYTES = 500 * 1024 * 1024;

type Store = Pick<Operations, "outbox" | "connections" | "schedules">;

/** Asks a database that answers for more. */
type Ask = (store: Store) => Promise<Finding[]>;

/** Not by `openWorkspace`, which would create the database, or migrate it. `census` is null unless it answers. */
export async function checkDatabase({
  databaseUrl,
  dataDir,
}: Config): Promise<{ findings: Finding[]; census: Census | null }> {
  let census: Census | null = null;
  const ask: Ask = async ({ outbox, connections, schedules }) => {
    // Before its first start, or an upgrade's, the database lacks the tables.
    census = await connections.census().catch(() => null);
    return [
      ...(await checkUndelivered((windowMs) => outbox.undelivered(windowMs))),
      ...(await checkChatSchedules(() => schedules.troubled())),
    ];
  };
  const found = await (databaseUrl ? checkPostgres(databaseUrl, ask) : checkEmbedded(dataDir, ask));
  return { findings: [found].flat(), census };
}

async function working(message: string, db: Db, ask: Ask): Promise<Finding[]> {
  const store: Store = {
    outbox: { undelivered: (windowMs) => readUndelivered(db, windowMs) },
    connections: { census: () => takeCensus(db) },
    schedules: { troubled: () => troubledSchedules(db) },
  };
  return [ok(message), ...(await ask(store))];
}

async function checkPostgres(connectionString: string, ask: Ask): Promise<Finding | Finding[]> {
  const client = new pg.Client({ connectionString, connectionTimeoutMillis: 10_000, query_timeout: 10_000 });
  client.on("error", () => {});
  try {
    await client.connect();
    const { rows } = await client.query(`select current_setting('server_version') as version,
      current_setting('transaction_read_only') = 'on' as frozen,
      has_database_privilege(current_database(), 'create') and has_schema_privilege('public', 'create') as creates`);
    const [{ version, frozen, creates }] = rows;
    if (frozen) return error("Postgres is read-only.", "Point DATABASE_URL at the primary server.");
    if (!creates)
      return error("The user in DATABASE_URL may not create tables.", "Make it the database's owner.");
    return await working(`Postgres ${version} answers.`, drizzle(client, MAPPING), ask);
  } catch (thrown) {
    return error(
      `Cannot use the database at DATABASE_URL: ${messageOf(thrown instanceof AggregateError ? thrown.errors[0] : thrown)}.`,
      "Check the URL and that Postgres is running, or unset it to use the embedded database.",
    );
  } finally {
    await client.end();
  }
}

async function checkEmbedded(dataDir: string, ask: Ask): Promise<Finding | Finding[]> {
  let nearest = dataDir;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  try {
    accessSync(`${nearest}/`, constants.W_OK);
  } catch {
    return error(`Cannot write to ${dataDir}.`, "Set DESKHAND_DATA_DIR to a folder that you own.");
  }
  const folder = join(dataDir, "database");
  if (!existsSync(folder)) return ok(`The embedded database will be made in ${dataDir} at the first start.`);

  const lockFile = join(dataDir, "lock");
  const lock = existsSync(lockFile) ? openSync(lockFile, "r+") : undefined;
  try {
    return await (lock === undefined || tryLock(lock) ? openCopy(folder, ask) : askHolder(dataDir, ask));
  } finally {
    if (lock !== undefined) closeSync(lock);
  }
}

async function askHolder(dataDir: string, ask: Ask): Promise<Finding | Finding[]> {
  const served = await connectOverSocket<Operations>(dataDir);
  if (!served) {
    return warning(
      `Another process holds ${dataDir} and does not answer.`,
      "Let it finish starting, or stop it.",
    );
  }
  await served.audit.extent();
  return [ok("The embedded database answers, through the running Deskhand."), ...(await ask(served))];
}

/** Even opening it writes to it, so a copy is opened. */
async function openCopy(folder: string, ask: Ask): Promise<Finding | Finding[]> {
  const files = await readdir(folder, { recursive: true });
  const sizes = await Promise.all(files.map(async (file) => (await stat(join(folder, file))).size));
  if (sizes.reduce((sum, size) => sum + size, 0) > MOST_COPIED_BYTES) {
    return off("The embedded database is too large to check at rest.", "Run this while deskhand serve runs.");
  }
  const scratch = await mkdtemp(join(tmpdir(), "deskhand-doctor-"));
  try {
    await cp(folder, join(scratch, "database"), { recursive: true });
    const { openEmbedded } = await import("../store/embedded.ts");
    return await openEmbedded(scratch, quiet).then(
      async (database) => {
        const opens = `The embedded database in ${folder} opens.`;
        return database ? working(opens, database.db, ask).finally(() => database.close()) : ok(opens);
      },
      (thrown) =>
        error(
          `The embedded database in ${folder} does not open: ${messageOf(thrown)}.`,
          "Move the folder aside, and bring back a backup with deskhand restore.",
        ),
    );
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
