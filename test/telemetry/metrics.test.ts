import { get } from "node:http";
import { text } from "node:stream/consumers";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { metricsRouter } from "../../src/http/metrics.ts";
import { type Status, startHttp } from "../../src/http/server.ts";
import { AppError } from "../../src/runtime/errors.ts";
import { failure } from "../../src/store/records/run.ts";
import { calls, conversations, outbox, pauses, runs, waits, writes } from "../../src/store/schema.ts";
import { openTestDatabase } from "../support/database.ts";
import { silentLog } from "../support/log.ts";
import { answering, callOf, REPLY, REQUEST, runOf, SUCCESS, startTelemetry } from "./support.ts";

const linesOf = (body: string) => body.split("\n").filter((line) => line.startsWith("deskhand_"));

test("a run that waits is counted once, when it ends", async () => {
  const { observer, registry } = await startTelemetry();
  const run = runOf("one", { skill: "payments" });
  await observer.run(run, async () => {});
  await expect(observer.run(run, () => Promise.reject(new Error("lost")))).rejects.toThrow("lost");
  await observer.run(run, async () => void Object.assign(run, { end: "answered", workedMs: 1500 }));
  const body = await registry.metrics();
  expect(linesOf(body)).toEqual(
    expect.arrayContaining([
      'deskhand_runs_total{channel="slack",skill="payments",end="answered"} 1',
      'deskhand_run_faults_total{channel="slack"} 1',
      'deskhand_run_duration_seconds_sum{skill="payments"} 1.5',
    ]),
  );
  expect(body).toContain("process_cpu_seconds_total");
});

test("turns and calls are counted by outcome, and their results pass through", async () => {
  const { observer, registry } = await startTelemetry();
  const fault = new AppError("model_slow", "Too slow.");
  const nonsense = { ...REPLY, usage: { input: -1, output: Number.NaN } };
  expect(await observer.model(answering, "m").reply(REQUEST)).toBe(REPLY);
  expect(await observer.model({ reply: async () => nonsense }, "m").reply(REQUEST)).toBe(nonsense);
  await expect(observer.model({ reply: () => Promise.reject(fault) }, "m").reply(REQUEST)).rejects.toBe(
    fault,
  );
  for (const outcome of [SUCCESS, null, failure("timeout", "", "")]) {
    expect(await observer.call(callOf("pay"), async () => outcome)).toBe(outcome);
  }
  const body = await registry.metrics();
  expect(linesOf(body).filter((line) => line.includes("_total"))).toEqual([
    'deskhand_model_requests_total{model="m",outcome="success"} 2',
    'deskhand_model_requests_total{model="m",outcome="model_slow"} 1',
    'deskhand_model_tokens_total{model="m",type="input"} 12',
    'deskhand_model_tokens_total{model="m",type="output"} 5',
    'deskhand_model_cached_tokens_total{model="m"} 8',
    'deskhand_tool_calls_total{tool="pay",effect="write",outcome="success"} 1',
    'deskhand_tool_calls_total{tool="pay",effect="write",outcome="unknown"} 1',
    'deskhand_tool_calls_total{tool="pay",effect="write",outcome="timeout"} 1',
  ]);
  expect(body).not.toMatch(/private|U1/);
});

test("ever new tool names share one series", async () => {
  const { observer, registry } = await startTelemetry();
  for (let n = 0; n < 250; n++) await observer.call(callOf(`tool${n}`), async () => SUCCESS);
  expect(await registry.metrics()).toContain('{tool="_other",effect="write",outcome="success"} 50');
});

describe("/metrics", () => {
  let database: Awaited<ReturnType<typeof openTestDatabase>>;
  beforeAll(async () => {
    database = await openTestDatabase();
    return database.close;
  });

  async function serve() {
    const now: Status = {
      draining: false,
      database: { ready: true },
      channels: { dingtalk: { ready: true, figures: { callsThisMonth: 7 } } },
      servers: { shop: { ready: false, detail: "private stderr" } },
    };
    const status = async () => now;
    const { registry } = await startTelemetry();
    const router = metricsRouter({
      registry,
      db: database.db,
      clients: { scraper: { token: "sesame" } },
      status,
    });
    const server = await startHttp({ host: "127.0.0.1", port: 0, routers: [router], status, log: silentLog });
    onTestFinished(server.close);
    // Not fetch, which ignores a Host header.
    const scrape = (headers = {}) =>
      new Promise<{ code?: number; lines: string[] }>((resolve, reject) => {
        get(`${server.url}/metrics`, { headers }, async (response) =>
          resolve({ code: response.statusCode, lines: linesOf(await text(response)) }),
        ).on("error", reject);
      });
    return { now, scrape };
  }

  async function leaveBacklog() {
    const { db } = database;
    const id = crypto.randomUUID();
    const user = { id: "slack:U1", name: "Mei" };
    const ids = { conversationId: id, runId: id, callId: id, channel: "slack", userId: user.id };
    const write = { ...ids, tool: "pay", args: {} };
    await db.insert(conversations).values({ id, channel: "slack", thread: "t", address: {} });
    await db.insert(runs).values({ ...ids, id, key: "k", origin: {}, user, text: "pay" });
    const request = { id, name: "pay", arguments: "{}" };
    await db.insert(calls).values({ ...ids, id, turn: 0, position: 0, request, state: "waiting" });
    const asked = { ...write, requesterId: user.id, requester: user, toolVersion: "1", summary: "Pay" };
    for (const [n, state] of (
      [
        { kind: "approval" },
        { kind: "unknown" },
        { kind: "pause" },
        { kind: "approval", verdict: "denied" },
      ] as const
    ).entries()) {
      await db
        .insert(waits)
        .values({ ...asked, ...state, id: crypto.randomUUID(), code: `${n}`, fingerprint: `${n}` });
    }
    for (const state of ["unknown", "done"] as const) {
      await db
        .insert(writes)
        .values({ ...write, callId: crypto.randomUUID(), fingerprint: "f", idempotencyKey: "k", state });
    }
    const states = ["pending", "pending", "failed", "sent"] as const;
    await db.insert(outbox).values(states.map((state) => ({ ...ids, kind: "reply" as const, state })));
    await db.insert(pauses).values({ by: user });
  }

  test("reads its gauges at each scrape, and still answers while the database is down", async () => {
    const { now, scrape } = await serve();
    expect((await scrape()).lines).toEqual(
      expect.arrayContaining(["deskhand_pending_approvals 0", "deskhand_paused 0"]),
    );
    await leaveBacklog();
    expect((await scrape()).lines).toEqual([
      'deskhand_build_info{version="1.2.3"} 1',
      "deskhand_database_up 1",
      'deskhand_channel_up{channel="dingtalk"} 1',
      'deskhand_channel_figure{channel="dingtalk",figure="callsThisMonth"} 7',
      'deskhand_mcp_server_up{server="shop"} 0',
      "deskhand_pending_approvals 1",
      "deskhand_pending_sign_ins 0",
      "deskhand_unknown_writes 1",
      'deskhand_undelivered_messages{state="pending"} 2',
      'deskhand_undelivered_messages{state="failed"} 1',
      "deskhand_paused 1",
    ]);
    now.database = { ready: false };
    const { lines } = await scrape();
    expect(lines).toContain("deskhand_database_up 0");
    expect(lines.join()).not.toContain("pending_approvals");
  });

  test.for([
    { host: "bot.example.com" },
    { host: "localhost.example.com" },
    { "x-forwarded-for": "127.0.0.1" },
    { forwarded: "proto=https" },
    { "x-real-ip": "127.0.0.1" },
  ])("needs a token with %o", async (headers) => {
    const { scrape } = await serve();
    expect(await scrape(headers)).toEqual({ code: 401, lines: [] });
    expect((await scrape({ ...headers, authorization: "Bearer wrong" })).code).toBe(401);
    expect((await scrape({ ...headers, authorization: "Bearer sesame" })).code).toBe(200);
  });
});
