import { createHash, randomBytes } from "node:crypto";
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { readMigrationFiles } from "drizzle-orm/migrator";
import pg from "pg";
import { type Database, MIGRATIONS } from "../../src/store/database.ts";
import { openEmbedded } from "../../src/store/embedded.ts";
import { openPostgres } from "../../src/store/postgres.ts";
import { openQueue } from "../../src/store/queue.ts";
import { silentLog } from "./log.ts";

/** A Postgres on which tests may create databases. Suites that need it are skipped without it. */
export const POSTGRES_URL = process.env.TEST_DATABASE_URL;

const CHANNELS = ["terminal", "client", "web", "slack", "dingtalk"];

// Making and migrating a database takes seconds and copying one does not. The name changes with all that shapes it.
const TEMPLATE = (() => {
  const hash = createHash("sha1");
  for (const { sql, folderMillis } of readMigrationFiles(MIGRATIONS)) hash.update(`${folderMillis} ${sql}`);
  for (const file of ["package-lock.json", "src/store/queue.ts", "test/support/database.ts"])
    hash.update(readFileSync(new URL(`../../${file}`, import.meta.url)));
  return `deskhand_template_${hash.digest("hex").slice(0, 12)}`;
})();
const TEMPLATE_DIR = fileURLToPath(new URL(`../../node_modules/.cache/${TEMPLATE}`, import.meta.url));

async function addQueues(database: Database) {
  await (await openQueue(database, CHANNELS, silentLog)).close();
  await database.close();
}

/** Most of a start goes on copying Postgres's own two templates, and on clearing 128 MB of buffers. */
function lighten(cluster: string) {
  for (const oid of ["1", "4"]) rmSync(join(cluster, "base", oid), { recursive: true });
  appendFileSync(join(cluster, "postgresql.conf"), "shared_buffers = 8MB\n");
}

/** Builds what tests copy their databases from, unless an earlier run has. */
export async function prepareTemplates() {
  const suffix = randomBytes(4).toString("hex");
  if (!existsSync(TEMPLATE_DIR)) {
    const draft = `${TEMPLATE_DIR}_${suffix}`;
    await addQueues((await openEmbedded(draft, silentLog))!);
    lighten(join(draft, "database"));
    try {
      renameSync(draft, TEMPLATE_DIR);
    } catch {
      rmSync(draft, { recursive: true }); // Another run was first.
    }
  }
  if (!POSTGRES_URL) return;
  const made = await queryPostgres(POSTGRES_URL, `select from pg_database where datname = '${TEMPLATE}'`);
  if (made.length > 0) return;
  const draft = await createPostgres({ empty: true });
  await addQueues(await openPostgres(draft.url, silentLog));
  await queryPostgres(POSTGRES_URL, `alter database ${draft.name} rename to ${TEMPLATE}`).catch(draft.drop);
}

/** Variables for a command that makes a database of its own, such as `eval`, when that is not what is tested. */
export const WITH_COPIED_DATABASE = {
  NODE_OPTIONS: `--import ${new URL("copied-database.mjs", import.meta.url)}`,
  COPIED_DATABASE: join(TEMPLATE_DIR, "database"),
};

/** Gives a data folder a migrated database with no rows. */
export async function prepareDataDir(folder: string) {
  mkdirSync(folder, { recursive: true });
  cpSync(join(TEMPLATE_DIR, "database"), join(folder, "database"), { recursive: true });
}

export async function queryPostgres(url: string, text: string) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text)).rows;
  } finally {
    await client.end();
  }
}

/** A migrated database with no rows, or an `empty` one that has had no migration. */
export async function createPostgres({ empty = false } = {}) {
  const name = `deskhand_test_${randomBytes(6).toString("hex")}`;
  await queryPostgres(POSTGRES_URL!, `create database ${name} ${empty ? "" : `template ${TEMPLATE}`}`);
  const url = new URL(POSTGRES_URL!);
  url.pathname = name;
  return {
    name,
    url: url.href,
    drop: () => queryPostgres(POSTGRES_URL!, `drop database ${name} with (force)`),
  };
}

export async function openTestDatabase(kind: "embedded" | "postgres" = "embedded") {
  if (kind === "postgres") {
    const { url, drop } = await createPostgres();
    const database = await openPostgres(url, silentLog);
    return { ...database, close: () => database.close().then(async () => void (await drop())) };
  }
  const folder = mkdtempSync(join(tmpdir(), "deskhand-"));
  await prepareDataDir(folder);
  const database = (await openEmbedded(folder, silentLog))!;
  return { ...database, close: () => database.close().then(() => rmSync(folder, { recursive: true })) };
}
