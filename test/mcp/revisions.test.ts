// @module-tag slow
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { useProxies } from "../../src/runtime/proxy.ts";
import { behindProxy, startForwardProxy } from "../support/forward-proxy.ts";
import { modernServer, serveModern } from "../support/mcp/modern.mjs";
import { RAW_SERVER, serveRaw } from "../support/mcp/raw-server.mjs";
import { connected, context, outcome, sourceFor } from "./fixture.ts";

const NEWEST = "2026-07-28";

async function connect(entry: object, timings = {}) {
  const client = sourceFor(entry, { timings });
  await client.source.connect();
  expect(client.source.health()).toEqual({ ready: true });
  const echo = async () => JSON.parse((await client.run("write", {})).text);
  return { ...client, echo, isModern: async () => (await echo()).request.includes(NEWEST) };
}

async function overHttp(kind: string, manners: object, timings = {}) {
  const server = await serveRaw(kind, manners);
  onTestFinished(server.close);
  return connect({ url: server.url, type: kind === "sse" ? "sse" : "http" }, timings);
}

async function overStdio(manners: object, timings = {}) {
  const dir = mkdtempSync(join(tmpdir(), "deskhand-raw-"));
  const file = join(dir, "manners.json");
  onTestFinished(() => rmSync(dir, { recursive: true }));
  writeFileSync(file, JSON.stringify(manners));
  const client = await connect({ command: process.execPath, args: [RAW_SERVER, file] }, timings);
  const heard = (method: string) => readFileSync(`${file}.heard`, "utf8").split(`${method}\n`).length - 1;
  async function restart(changes = {}) {
    writeFileSync(file, JSON.stringify({ ...manners, ...changes }));
    const lists = heard("tools/list") + 1;
    process.kill((await client.echo()).pid);
    await expect.poll(() => heard("tools/list") > lists && client.source.health().ready).toBe(true);
  }
  return { ...client, probes: () => heard("server/discover"), restart };
}

async function modern(register: (server: any) => unknown, options = {}) {
  const server = await serveModern(modernServer(register), options);
  onTestFinished(server.close);
  return { server, ...(await connect({ url: server.url })) };
}

const said = (text: string) => ({ content: [{ type: "text", text }] });

// Every revision over HTTP, and the other transports in the oldest and the newest that they have.
test.each([
  ["2024-11-05", ["stdio", "sse"]],
  ["2025-03-26", []],
  ["2025-06-18", []],
  ["2025-11-25", ["sse"]],
  [NEWEST, ["stdio"]],
])("revision %s works over HTTP and %j, with the same tool version", async (revision, others) => {
  const clients = ["json", "stream", ...others].map((kind) =>
    kind === "stdio" ? overStdio({ revision }) : overHttp(kind, { revision }),
  );
  for (const { isModern, tool } of await Promise.all(clients)) {
    expect(await isModern()).toBe(revision === NEWEST);
    // Waiting approvals hold this, from before the client spoke 2026-07-28.
    expect(tool("write").version).toBe("8d23b920469a53e1c065586e57f4ac7d");
  }
});

test.each([400, 500, "ignore"])("an old HTTP server may answer the probe with %s", async (probe) => {
  expect(
    await (await overHttp("json", { probe }, probe === "ignore" ? { probeMs: 20 } : {})).isModern(),
  ).toBe(false);
});

test.each([
  ["ignore", { version: "2", probe: "refuse" }, false],
  ["exit", { revision: NEWEST }, true],
])(
  "an old stdio server that would %s is probed once, and again when it is upgraded",
  async (probe, upgrade, isNew) => {
    const { probes, restart, isModern } = await overStdio(
      { probe },
      probe === "ignore" ? { probeMs: 50 } : {},
    );
    await restart();
    expect(probes()).toBe(1);
    await restart(upgrade);
    expect([probes(), await isModern()]).toEqual([2, isNew]);
  },
);

test("an old stdio server that the probe hangs is started again without it", async () => {
  const { isModern } = await overStdio({ probe: "hang" }, { probeMs: 20, stuckMs: 20 });
  expect(await isModern()).toBe(false);
});

test("a new server that is slow to start is not taken for an old one", async () => {
  const { isModern, probes, restart } = await overStdio({ revision: NEWEST, startMs: 100 }, { probeMs: 20 });
  await restart();
  expect([probes(), await isModern()]).toEqual([3, true]);
});

test("nor is one that refuses the old handshake before it answers the probe", async () => {
  const { source } = await connected("modern-stdio", {}, { probeMs: 1 });
  expect(source.health()).toEqual({ ready: true });
});

test("a write to a server that has changed its era is sent once, in the new one", async () => {
  const manners = { revision: "2025-06-18" };
  const { echo, isModern } = await overHttp("json", manners);
  const before = await echo();
  manners.revision = NEWEST;
  expect((await echo()).calls).toBe(before.calls + 1);
  expect(await isModern()).toBe(true);
  manners.revision = "2025-06-18";
  expect(await isModern()).toBe(false);
});

test("a result that is not complete is no success", async () => {
  const { run } = await overHttp("json", { revision: NEWEST });
  const result = '{"resultType":"task","content":[]}';
  expect(await outcome(run("write", { result }))).toMatch(/^UnknownOutcome: .*in place of a result/);
});

test("a server of both eras is spoken to in the new one, with a marked argument as a header too", async () => {
  const headers: unknown[] = [];
  const inputSchema = z.object({ region: z.string().meta({ "x-mcp-header": "Region" }) });
  const { run } = await modern(
    (server) => server.registerTool("move", { inputSchema }, ({ region }) => said(region)),
    {
      guard: async (request) => void headers.push(request.headers["mcp-param-region"]),
    },
  );
  expect((await run("move", { region: "west" })).text).toBe("west");
  expect((await run("move", { region: "华东\r\nx: y" })).text).toBe("华东\r\nx: y");
  expect(headers.filter(Boolean)).toEqual(["west", expect.stringMatching(/^=\?base64\?/)]);
});

test("a call reports its progress, and stopping it cancels it at the server", async () => {
  let cancelled = false;
  const { tool } = await modern((server) =>
    server.registerTool("render", {}, async ({ mcpReq }) => {
      const params = { progressToken: mcpReq._meta.progressToken, progress: 1, total: 4, message: "Frames" };
      await mcpReq.notify({ method: "notifications/progress", params });
      await new Promise((resolve) => mcpReq.signal.addEventListener("abort", resolve));
      cancelled = true;
      return said("Stopped");
    }),
  );
  const stop = new AbortController();
  const reports: unknown[] = [];
  const progress = (report: unknown) => void (reports.push(report) && stop.abort());
  expect(await outcome(tool("render").run({}, { ...context(stop.signal), progress }))).toMatch(
    /^UnknownOutcome/,
  );
  expect(reports).toEqual([{ message: "Frames", done: 1, total: 4 }]);
  await expect.poll(() => cancelled).toBe(true);
});

test("a subscription that is cut is opened again", async () => {
  const offered = ["one"];
  let listens = 0;
  const { server, names } = await modern(
    (server) => offered.map((name) => server.registerTool(name, {}, () => said(name))),
    { guard: async ({ headers }) => void (headers["mcp-method"] === "subscriptions/listen" && listens++) },
  );
  server.cutConnections();
  await expect.poll(() => listens).toBeGreaterThan(1);
  offered.push("two");
  await expect.poll(() => server.notify.toolsChanged() ?? names()).toEqual(["shop__one", "shop__two"]);
});

test("a server is reached through the proxy", async () => {
  const proxy = await startForwardProxy();
  await useProxies({ http: proxy.url });
  const { shop } = await connected("modern");
  const { run } = await connect({ url: behindProxy((shop.config as any).url) });
  expect((await run("refund")).text).toBe("Refunded 5 on A1");
  expect(proxy.seen.join()).toContain("inside.test");
});
