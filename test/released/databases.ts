import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { prepareDataDir } from "../support/database.ts";

export const DAY_MS = 86_400_000;

/**
 * Moves a dump's times on by whole days, so that deadlines, sessions, jobs and the schedule do not lapse with the
 * calendar. Audit rows keep theirs, which are hashed, and so does whatever was dated before the dump's own day.
 */
export function moved(dump: string, madeAt: number, days: number) {
  const move = (time: number) => (time > madeAt - 2 * DAY_MS ? time + days * DAY_MS : time);
  const moveRow = (row: string) =>
    row
      .replace(/\d{4}-\d\d-\d\d(?=[ T]\d\d:)/g, (day) =>
        new Date(move(Date.parse(day))).toJSON().slice(0, 10),
      )
      .replace(/\b1\d{12}\b/g, (milliseconds) => String(move(Number(milliseconds))));
  return dump
    .split(/^(?=INSERT INTO |--$)/m)
    .map((part) => (/^INSERT INTO (?!public\.audit |drizzle\.)/.test(part) ? moveRow(part) : part))
    .join("");
}

async function inEmbedded<T>(folder: string, use: (lite: PGlite) => Promise<T>) {
  const lite = await PGlite.create(join(folder, "database"));
  return use(lite).finally(() => lite.close());
}

/** The recipe for a release's data folder: its dump, loaded into a PGlite under `database` that holds nothing else. */
export async function buildEmbedded(folder: string, dump: string) {
  // Emptying a copy is several times quicker than making a cluster.
  await prepareDataDir(folder);
  await inEmbedded(folder, async (lite) => {
    const { rows } = await lite.query<{ name: string }>(
      "select nspname as name from pg_namespace where nspname !~ '^(pg_|information_schema)'",
    );
    await lite.exec(`drop schema ${rows.map(({ name }) => name)} cascade; create schema public`);
    await lite.exec(dump);
  });
}

/** The major version of Postgres in a data folder. No other can open it. */
export const embeddedVersionIn = (folder: string) =>
  readFileSync(join(folder, "database/PG_VERSION"), "utf8").trim();

/** All that shapes a data folder, without Deskhand's rows. */
export function describeEmbedded(folder: string) {
  const own = "in ('public', 'pgboss', 'drizzle')";
  const queries = [
    `select table_schema, table_name, column_name, udt_name, is_nullable, column_default, is_identity
      from information_schema.columns where table_schema ${own}`,
    `select indexdef from pg_indexes where schemaname ${own}`,
    `select pg_get_constraintdef(oid) from pg_constraint where connamespace::regnamespace::text ${own}`,
    `select pg_get_functiondef(oid) from pg_proc where pronamespace::regnamespace::text ${own}`,
    "select pg_get_triggerdef(oid) from pg_trigger where not tgisinternal",
    "select hash, created_at from drizzle.__drizzle_migrations",
    "select version from pgboss.version",
    "select name, policy, table_name, heartbeat_seconds from pgboss.queue where name like '%-slack'",
  ];
  return inEmbedded(folder, async (lite) => ({
    version: embeddedVersionIn(folder),
    shape: (await lite.exec(queries.join(";"))).flatMap(({ rows }) =>
      rows.map((row) => JSON.stringify(row)).sort(),
    ),
  }));
}
