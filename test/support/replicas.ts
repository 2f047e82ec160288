import { randomUUID } from "node:crypto";
import { and, eq, gt, isNull, or, sql } from "drizzle-orm";
import { onTestFinished } from "vitest";
import { startApp } from "../../src/app/start.ts";
import { openWorkspace } from "../../src/app/workspace.ts";
import type { CardAction } from "../../src/channel-api/card.ts";
import { loadConfig } from "../../src/config/load.ts";
import { createLog } from "../../src/runtime/create-log.ts";
import { createAuditReader } from "../../src/store/audit/read.ts";
import { audit } from "../../src/store/audit/schema.ts";
import { verifyChain } from "../../src/store/audit/verify.ts";
import type { Db } from "../../src/store/database.ts";
import { outbox, waits } from "../../src/store/schema.ts";
import { hasCard } from "../../src/store/waits.ts";
import { redactor } from "../../src/text/secrets.ts";
import { eventually, strictDingTalk, strictModel, strictSlack } from "./bot.ts";
import { createDesk } from "./desk.ts";
import { type ChatRequest, callsAll, says } from "./model-stand-in.ts";

export type CrashPoint = { commit: number; when: "before" | "after" };

/** Turns "/payments acme 5" into that payment, and "/payments acme 5 bolt 7:refuse" into two in one turn. */
export function payingModel({ messages }: ChatRequest) {
  const { role, content } = messages.at(-1);
  const [, list = ""] = /payments ((?:\S+ \d+(?::\w+)? ?)+)$/.exec(content) ?? [];
  const payments = [...list.matchAll(/(\S+) (\d+)(?::(\w+))?/g)].map(
    ([, to, amount, how]): [string, object] => ["pay", { to, amount: Number(amount), how }],
  );
  return role === "user" && payments.length > 0 ? callsAll(...payments) : says("Over.");
}

/** A database that its user loses for good at a chosen commit. Deliveries' commits are not counted. */
function mortal(real: Db) {
  const life = { dead: false, crashAt: null as CrashPoint | null };
  const lost = () => new Error("The process has crashed.");
  async function transaction(body: (tx: Db) => Promise<unknown>) {
    let last = false;
    const result = await real.transaction(async (tx) => {
      const update = tx.update.bind(tx);
      let delivery = false;
      tx.update = ((table: any) => {
        delivery ||= table === outbox;
        return update(table);
      }) as any;
      const value = await body(tx);
      if (!life.dead && !delivery && life.crashAt && --life.crashAt.commit === 0) {
        life.dead = true;
        last = life.crashAt.when === "after";
      }
      if (life.dead && !last) throw lost();
      return value;
    });
    if (last) throw lost();
    return result;
  }
  const db = new Proxy(real, {
    get(target, key) {
      if (life.dead) throw lost();
      return key === "transaction" ? transaction : Reflect.get(target, key);
    },
  });
  return { db, life };
}

/**
 * One database for any number of whole bots in this process. People speak straight into a bot's inbox
 * under their platform identities. Look-ups and copies of cards go to the stand-in platforms.
 */
export async function startReplicas(config: object, script = payingModel) {
  const slack = await strictSlack("http");
  const dingtalk = await strictDingTalk();
  const model = await strictModel(script);
  const limits = { messagesPerMinute: 10_000, shutdown: "1ms" };
  const desk = await createDesk({ config: { limits, ...config } });
  const logs: string[] = [];
  const write = (line: string) => void logs.push(line);
  const log = createLog({ level: "warn", format: "json", redact: redactor([]), write });
  const load = () =>
    loadConfig({ cwd: desk.dir, env: { ...slack.env, ...dingtalk.env, ...model.env, ...desk.env } });
  async function open() {
    const workspace = await openWorkspace(await load(), log);
    if (workspace.kind !== "own") throw new Error("The database is held.");
    return workspace.database;
  }
  const shared = await open();
  const { db } = shared;
  const stops: (() => Promise<void>)[] = [];
  onTestFinished(async () => {
    await Promise.all(stops.map((stop) => stop()));
    await shared.close();
  });

  async function start() {
    const database = desk.postgresUrl ? await open() : { ...shared, exclusive: false, close: async () => {} };
    const { life, db } = mortal(database.db);
    const app = await startApp(await load(), { ...database, db }, log, false);
    let stopping: Promise<void> | undefined;
    const stop = () => (stopping ??= app.stop());
    stops.push(stop);
    const { chat } = app.operations;
    return {
      life,
      stop,
      say: (id: string, text: string, thread: string, key: string = randomUUID()) =>
        chat.message({
          channel: "terminal",
          thread,
          address: {},
          origin: {},
          key,
          user: { id, name: id },
          text,
        }),
      decide: (id: string, action: CardAction, approvalId: string, values?: Record<string, string>) =>
        chat.decide({ approvalId, action, values, user: { id, name: id } }),
    };
  }

  async function busy() {
    const { rows } = await db.execute(
      sql`select from pgboss.job where name = 'advance-terminal' and state < 'completed' limit 1`,
    );
    return rows.length > 0;
  }

  return {
    ...{ slack, desk, database: shared, db, logs, start, busy },
    /** Waits until no run can go on without a person. */
    quiet: () =>
      eventually(async () => {
        if (await busy()) throw new Error(`Still busy. Last logged: ${logs.at(-1)}`);
      }),
    openCards: (): Promise<any[]> =>
      db
        .select()
        .from(waits)
        .where(
          and(hasCard, isNull(waits.verdict), or(isNull(waits.expiresAt), gt(waits.expiresAt, sql`now()`))),
        )
        .orderBy(waits.createdAt),
    expire: (id: string, inMs = 0) =>
      db
        .update(waits)
        .set({ expiresAt: sql`now() + ${inMs}::int * interval '1 millisecond'` })
        .where(eq(waits.id, id)),
    /** The audit record, once its chain has been verified. */
    async record() {
      await verifyChain(createAuditReader(db));
      const rows = await db.select().from(audit).orderBy(audit.seq);
      return rows.map((row) => ({ ...row, details: JSON.parse(row.details) }));
    },
  };
}
