import { createHash } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync, gzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createAuditReader } from "../../src/store/audit/read.ts";
import { verifyChain } from "../../src/store/audit/verify.ts";
import { createBackups } from "../../src/store/backup/dump.ts";
import type { Database, Db } from "../../src/store/database.ts";
import { openPostgres } from "../../src/store/postgres.ts";
import { createPostgres, openTestDatabase, POSTGRES_URL } from "../support/database.ts";
import { silentLog } from "../support/log.ts";
import { AWKWARD, fillWithSample, restoreInto, rowsOf } from "./sample.ts";

// Never make these again: they stand for the backups that people already have.
const fixture = (name: string) => fileURLToPath(new URL(`fixtures/${name}.gz`, import.meta.url));
const dir = mkdtempSync(join(tmpdir(), "deskhand-"));
afterAll(() => rmSync(dir, { recursive: true }));

async function open(kind: "embedded" | "postgres") {
  const database = await openTestDatabase(kind);
  onTestFinished(database.close);
  return database;
}

async function expectSample(db: Db) {
  expect(
    await rowsOf(db, "select text, origin::text, (created_at at time zone 'UTC')::text as at from runs"),
  ).toEqual([
    {
      text: AWKWARD,
      origin: String.raw`{"z":  1.10, "a": "\u0000\ud800"}`,
      at: "2025-06-16 01:00:00.123456",
    },
  ]);
  expect(await rowsOf(db, "select nextval('runs_seq_seq')::int as seq")).toEqual([{ seq: 2 }]);
  expect((await verifyChain(createAuditReader(db), undefined)).head.seq).toBe(208);
  expect(await rowsOf(db, "select event from audit where seq > 205 order by seq")).toEqual(
    ["restore", "pause", "verdict"].map((event) => ({ event })),
  );
  await expect(rowsOf(db, "delete from audit")).rejects.toThrow();
  expect(await rowsOf(db, "select tool, state from writes order by tool")).toEqual(
    ["awaiting", "held", "ready", "started"].map((tool) => ({ tool, state: "unknown" })),
  );
  expect(await rowsOf(db, "select verdict from waits order by code")).toEqual([
    { verdict: "voided" },
    { verdict: "denied" },
  ]);
  expect(await rowsOf(db, "select markdown, attempts from outbox")).toEqual([{ markdown: "", attempts: 1 }]);
  expect(await rowsOf(db, "select distinct name from pgboss.job order by 1")).toEqual(
    ["advance", "deliver", "task"].map((kind) => ({ name: `${kind}-terminal` })),
  );
  const [schedule] = await rowsOf(db, "select count::float8 from tallies where name = 'schedule sample'");
  expect(schedule.count).toBeGreaterThan(Date.now() - 3_600_000);
  expect(await rowsOf(db, "select id from pauses")).toHaveLength(1);
}

describe.skipIf(!POSTGRES_URL)("with Postgres", () => {
  test.each([
    ["embedded", "postgres"],
    ["postgres", "embedded"],
  ] as const)("a backup of %s restores exactly into %s", async (from, to) => {
    const [source, target] = [await open(from), await open(to)];
    await fillWithSample(source.db);
    await rowsOf(source.db, "create table someone_elses as select 1 as id");
    const file = join(dir, from);
    await createBackups(source.db).write(file);
    expect(await restoreInto(target, file)).toMatchObject({ unknownWrites: 4, skipped: ["someone_elses"] });
    await expectSample(target.db);
  });

  test("a restore is refused while another Deskhand is connected", async () => {
    const { url, drop } = await createPostgres();
    const both = [await openPostgres(url, silentLog), await openPostgres(url, silentLog)];
    onTestFinished(async () => {
      await Promise.all(both.map((database) => database.close()));
      await drop();
    });
    await rowsOf(both[0]!.db, "select 1");
    await expect(restoreInto(both[1]!, fixture("0006"))).rejects.toMatchObject({ code: "server_running" });
  });
});

test("a backup made under earlier migrations is restored, then migrated", async () => {
  const database = await open("embedded");
  await restoreInto(database, fixture("0005"));
  await expectSample(database.db);
  expect(await rowsOf(database.db, "select helpful from runs")).toEqual([{ helpful: null }]);
});

test("a write that had stopped short for an answer is in doubt, and counts towards caps as answered", async () => {
  const { db } = await open("embedded");
  await fillWithSample(db);
  const need = { kind: "answers", questions: {} };
  const dialogue = { given: [{ question: "How much?", lines: ["500"], values: { amount: 500 } }] };
  await rowsOf(db, `update calls set plan = (plan::jsonb || '${JSON.stringify({ dialogue })}')::json`);
  await rowsOf(
    db,
    `update writes set state = 'failed', result = '${JSON.stringify({ kind: "failure", need })}'`,
  );
  const [file, target] = [join(dir, "stopped-short"), await open("embedded")];
  await createBackups(db).write(file);
  await restoreInto(target, file);
  expect(
    await rowsOf(target.db, "select state, result, args from writes where tool in ('awaiting', 'started')"),
  ).toEqual(Array(2).fill({ state: "unknown", result: null, args: { amount: 500 } }));
});

describe("one database, in turn", () => {
  let database: Database;
  beforeAll(async () => {
    database = await openTestDatabase();
    return database.close;
  });
  const packed = readFileSync(fixture("0006"));
  const text = gunzipSync(packed).toString();
  const body = text.slice(0, text.lastIndexOf('{"sha256"'));
  const resealed = (lines: string) =>
    gzipSync(`${lines}{"sha256":"${createHash("sha256").update(lines).digest("hex")}"}\n`);

  test.each([
    ["empty", "", "backup_damaged"],
    ["not gzipped", text, "backup_damaged"],
    ["cut", packed.subarray(0, -20), "backup_damaged"],
    ["without its trailer", gzipSync(body), "backup_damaged"],
    ["altered", gzipSync(text.replace("退款", "付款")), "backup_damaged"],
    ["doubled", Buffer.concat([packed, packed]), "backup_damaged"],
    ["of a newer format", resealed(body.replace('Backup":1', 'Backup":99')), "backup_too_new"],
    ["of newer migrations", resealed(body.replace('],"channels"', ',9e12],"channels"')), "backup_too_new"],
    [
      "refused late by the database",
      resealed(`${body}{"sequence":"runs_seq_seq","value":"x"}\n`),
      "restore_failed",
    ],
  ])("a file that is %s changes nothing", async (_, content, code) => {
    writeFileSync(join(dir, "bad"), content);
    await expect(restoreInto(database, join(dir, "bad"))).rejects.toMatchObject({ code });
    expect(await rowsOf(database.db, "select 1 from runs union all select 1 from audit")).toEqual([]);
  });

  test("a missing file or folder is named", async () => {
    const file = join(dir, "no", "such");
    await expect(restoreInto(database, file)).rejects.toThrow(`Cannot read ${file}`);
    await expect(createBackups(database.db).write(file)).rejects.toThrow(`Cannot write ${file}`);
  });

  test("the first release's backup restores, but not over data", async () => {
    await restoreInto(database, fixture("0006"));
    await expect(restoreInto(database, fixture("0006"))).rejects.toMatchObject({
      code: "database_not_empty",
    });
    await expectSample(database.db);
  });

  test("a backup is private, holds every table but sign-ins, and replaces no file", async () => {
    const file = join(dir, "once");
    await rowsOf(database.db, "create table added_later (id int)");
    await createBackups(database.db).write(file);
    const first = readFileSync(file);
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(gunzipSync(first).toString()).toContain('{"table":"added_later"');
    expect(gunzipSync(first).toString()).not.toMatch(/\{"table":"\w*(session|sign_in|link)/);
    await expect(createBackups(database.db).write(file)).rejects.toMatchObject({ code: "backup_exists" });
    expect(readFileSync(file)).toEqual(first);
    expect(readdirSync(dir).filter((name) => name.endsWith(".partial"))).toEqual([]);
  });
});
