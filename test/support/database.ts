import { randomBytes } from "node:crypto";
import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { PGlite } from "@electric-sql/pglite";
import pg from "pg";
import { openEmbedded } from "../../src/store/embedded.ts";
import { openPostgres } from "../../src/store/postgres.ts";
import { silentLog } from "./log.ts";

/** A Postgres on which tests may create databases. Suites that need it are skipped without it. */
export const POSTGRES_URL = process.env.TEST_DATABASE_URL;

// Making an empty database takes seconds and copying one does not. It lives and dies with this PGlite.
const EMPTY = fileURLToPath(new URL("../../node_modules/@electric-sql/pglite/.empty", import.meta.url));

/** Gives a data folder an empty database that has had no migration. */
export async function prepareDataDir(folder: string) {
  if (!existsSync(EMPTY)) {
    const draft = `${EMPTY}-${randomBytes(4).toString("hex")}`;
    await (await PGlite.create(draft)).close();
    try {
      renameSync(draft, EMPTY);
    } catch {
      rmSync(draft, { recursive: true }); // Another test file was first.
    }
  }
  mkdirSync(folder, { recursive: true });
  cpSync(EMPTY, join(folder, "database"), { recursive: true });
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

export async function createPostgres() {
  const name = `deskhand_test_${randomBytes(6).toString("hex")}`;
  await queryPostgres(POSTGRES_URL!, `create database ${name}`);
  const url = new URL(POSTGRES_URL!);
  url.pathname = name;
  return { url: url.href, drop: () => queryPostgres(POSTGRES_URL!, `drop database ${name} with (force)`) };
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
