import { sql } from "drizzle-orm";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { afterAll, beforeAll, expect, test } from "vitest";
import { nextStep } from "../../src/engine/next-step.ts";
import { limitsConfig } from "../../src/runtime/limits.ts";
import { type Database, MIGRATIONS } from "../../src/store/database.ts";
import { loadRuns } from "../../src/store/load-runs.ts";
import { progressOf } from "../../src/store/records/run.ts";
import { openTestDatabase } from "../support/database.ts";

const statements = readMigrationFiles(MIGRATIONS).map((migration) => migration.sql);
const WAITS = 11;
const user = JSON.stringify({ id: "slack:U1", name: "Mei" });
const paid = { kind: "success", output: { text: "Paid\0" } };
// Postgres stores these in JSON, and refuses to look inside it.
const args = { to: "a\0b\ud800", escaped: "\\u0000" };

type Old = {
  state: string;
  attempts?: number;
  write?: string;
  reported?: object;
  card?: string;
  verdict?: string;
};

const CALLS: Record<string, Old> = {
  asked: { state: "awaiting", card: "request" },
  approved: { state: "awaiting", card: "request", verdict: "approved" },
  held: { state: "held" },
  heldRepeat: { state: "held", attempts: 1, write: "started" },
  sentThrice: { state: "started", attempts: 3, write: "started" },
  sentWithoutRow: { state: "started", attempts: 3 },
  reported: { state: "started", attempts: 1, write: "done", reported: paid },
  inDoubt: { state: "unknown", attempts: 1, write: "unknown", card: "inquiry" },
  answered: { state: "unknown", attempts: 1, write: "done", card: "inquiry", verdict: "happened" },
};

let database: Database;
beforeAll(async () => {
  database = await openTestDatabase();
});
afterAll(() => database.close());

/** One run for each call, as the release before the waits table stored it, and then migrated. */
async function migrated(paused: boolean) {
  const { db } = database;
  const apply = async (some: string[][]) => {
    for (const statement of some.flat()) await db.execute(sql.raw(statement));
  };
  await apply([["drop schema public cascade", "create schema public"], ...statements.slice(0, WAITS)]);
  if (paused) await db.execute(sql`insert into pauses ("by") values (${user})`);
  const plan = JSON.stringify({
    tool: "pay",
    toolVersion: "1",
    summary: "Pay",
    effect: "write",
    repeatable: true,
    args,
  });
  for (const [name, { state, attempts = 0, write, reported, card, verdict = null }] of Object.entries(
    CALLS,
  )) {
    const id = crypto.randomUUID();
    await db.execute(
      sql`insert into conversations (id, channel, thread, address) values (${id}, 'slack', ${name}, '{}')`,
    );
    await db.execute(sql`insert into runs (id, conversation_id, channel, key, origin, user_id, "user", text, opened)
      values (${id}, ${id}, 'slack', ${name}, '{}', 'slack:U1', ${user}, '', true)`);
    await db.execute(sql`insert into calls (id, run_id, turn, position, request, state, plan, attempts, reported)
      values (${id}, ${id}, 0, 0, '{}', ${state}, ${plan}, ${attempts}, ${reported ? JSON.stringify(reported) : null})`);
    if (write)
      await db.execute(sql`insert into writes (call_id, user_id, tool, args, fingerprint, idempotency_key, state)
        values (${id}, 'slack:U1', 'pay', '{}', ${name}, ${name}, ${write})`);
    if (card)
      await db.execute(sql`insert into approvals (id, kind, verdict, code, fingerprint, call_id, conversation_id,
          channel, requester_id, requester, tool, tool_version, args, summary)
        values (${id}, ${card}, ${verdict}, ${name}, ${name}, ${id}, ${id}, 'slack', 'slack:U1', ${user}, 'pay', '1', '{}', 'Pay')`);
  }
  await apply(statements.slice(WAITS));
  const runs = await loadRuns(db, undefined);
  const next = runs.map((run) => [
    run.key,
    `${progressOf(run.calls[0]!)} ${nextStep(run, limitsConfig.parse({})).kind}`,
  ]);
  return {
    next: Object.fromEntries(next),
    callOf: (key: string) => runs.find((run) => run.key === key)!.calls[0]!,
  };
}

test("every call goes on from where it stood, and what was sent stays sent", async () => {
  const { next, callOf } = await migrated(true);
  expect(next).toEqual({
    asked: "awaiting wait",
    approved: "awaiting resume",
    held: "held wait",
    heldRepeat: "held wait",
    sentThrice: "started markUnknown",
    sentWithoutRow: "started markUnknown",
    reported: "started settle",
    inDoubt: "unknown wait",
    answered: "unknown resume",
  });
  expect(callOf("held")).toMatchObject({
    plan: { args },
    write: null,
    waits: [{ kind: "pause", expiresAt: null }],
  });
  expect(callOf("reported").write).toEqual({ state: "done", attempts: 1, result: paid, midway: null });
});

test("a write that had just been resumed waits for nothing", async () => {
  expect((await migrated(false)).next).toMatchObject({ held: "ready write", heldRepeat: "started write" });
});
