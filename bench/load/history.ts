import { randomBytes } from "node:crypto";
import { type Bot, startDeskhand } from "../rig/bot.ts";
import { askMany, median, type Office, openOffice, rounded } from "../rig/office.ts";
import { type Postgres, query } from "../rig/postgres.ts";

const RUNS = 100_000;
const PENDING = 10_000;
const TOKEN = randomBytes(24).toString("hex");
const PAGES = [
  "session",
  "chat",
  "approvals",
  "approvals?view=all",
  "approvals?view=mine",
  "approvals?view=decided",
  "runs",
  "runs?status=waiting",
  "runs?status=failed",
  "runs?status=working",
  "runs?helpful=false",
  "runs?q=nowhere",
  "skills",
  "overview",
  "audit",
];

/** The same work and the console's pages, on a young database and on one with a year's rows. */
export async function history(postgres: Postgres): Promise<void> {
  const office = await openOffice();
  const young = await usedBot(office, await postgres.createDatabase());
  const url = await postgres.createDatabase();
  const old = await usedBot(office, url);

  console.error("Copying runs");
  const rows =
    copies("done", `"end" = 'answered'`, RUNS - PENDING) + copies("open", `"end" is null`, PENDING);
  // Foreign keys would be checked by plans made for empty tables.
  await query(url, `set session_replication_role = replica; ${rows}`);
  await query(url, "vacuum analyze");
  await query(url, "checkpoint");

  // The two take turns, so that a change in the machine's speed meets both.
  async function compare(times: number, work: (bot: Bot) => Promise<number>): Promise<object> {
    const before: number[] = [];
    const after: number[] = [];
    while (after.length < times) {
      before.push(await work(young));
      after.push(await work(old));
    }
    return { "young, ms": rounded(median(before)), "100,000 runs, ms": rounded(median(after)) };
  }
  const table: Record<string, object> = {
    "a run": await compare(200, async (bot) => (await office.ask(bot)).answerMs),
  };
  for (const page of PAGES) table[`/api/${page}`] = await compare(9, (bot) => timeToLoad(bot, page));
  console.table(table);
  await Promise.all([young.kill(), old.kill()]);
}

async function usedBot(office: Office, databaseUrl: string): Promise<Bot> {
  const config = { clients: { admin: { token: TOKEN } }, roles: { admin: ["client:admin"] } };
  const bot = await startDeskhand({ ...office.env, DATABASE_URL: databaseUrl }, config);
  await askMany(office, bot, 500, 10);
  for (let card = 0; card < 60; card++) await office.ask(bot, "refund");
  return bot;
}

async function timeToLoad(bot: Bot, page: string): Promise<number> {
  const began = performance.now();
  const response = await fetch(`${bot.url}/api/${page}`, { headers: { authorization: `Bearer ${TOKEN}` } });
  const body = await response.text();
  if (!response.ok) throw new Error(`/api/${page}: ${body}`);
  return performance.now() - began;
}

/** SQL that copies a real run with all its rows, under new ids, evenly over the past year. */
function copies(label: string, which: string, times: number): string {
  const fresh = (column: string): string => `'${column}', md5(n || t.${column}::text)::uuid`;
  const unique = (column: string): string => `'${column}', t.${column} || n`;
  const at = `'created_at', now() - interval '365 days' * (${times} - n) / ${times}`;
  const seq = (table: string): string => `'seq', nextval(pg_get_serial_sequence('${table}', 'seq'))`;
  const copy = (table: string, where: string, ...changes: string[]): string => `
    with t as materialized (select t as original, t.* from ${table} t, ${label} s where ${where})
    insert into ${table} select r.* from generate_series(1, ${times}) n, t,
      json_populate_record(original, json_build_object(${[at, ...changes]})) r order by n;`;
  return [
    `create temporary table ${label} as select id, conversation_id from runs where ${which} order by seq limit 1;`,
    copy("conversations", "t.id = s.conversation_id", fresh("id"), unique("thread")),
    copy(
      "runs",
      "t.id = s.id",
      fresh("id"),
      fresh("conversation_id"),
      unique("key"),
      seq("runs"),
      `'user_id', 'slack:U' || n % 500`,
    ),
    copy("turns", "t.run_id = s.id", fresh("run_id")),
    copy("calls", "t.run_id = s.id", fresh("id"), fresh("run_id")),
    copy(
      "approvals",
      "t.conversation_id = s.conversation_id",
      ...["id", "call_id", "conversation_id"].map(fresh),
      unique("code"),
      unique("fingerprint"),
    ),
    copy(
      "outbox",
      "t.run_id = s.id",
      ...["id", "run_id", "conversation_id", "approval_id"].map(fresh),
      seq("outbox"),
    ),
    // The copies' hashes are wrong, which no timed page checks.
    `create temporary sequence ${label}_seq; select setval('${label}_seq', seq) from audit_head;`,
    copy("audit", "t.run_id = s.id::text", fresh("run_id"), `'seq', nextval('${label}_seq')`),
    "update audit_head set seq = (select max(seq) from audit);",
  ].join("");
}
