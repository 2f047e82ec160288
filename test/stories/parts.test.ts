import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { insertRun } from "../../src/store/messages.ts";
import { calls as callRows, runs } from "../../src/store/schema.ts";
import { clientsNamed, withToken } from "../api/callers.ts";
import { eventually, startBot } from "../support/bot.ts";
import { openTestDatabase } from "../support/database.ts";
import { ROOT } from "../support/desk.ts";
import { RAW_SERVER } from "../support/mcp/raw-server.mjs";
import { calls, fails, says } from "../support/model-stand-in.ts";

/** A channel that only parses. It reads a file called notes.txt after the acknowledgement, as a real one would. */
const PLUGIN = `
import { existsSync, writeFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { definePlugin } from ${JSON.stringify(join(ROOT, "dist/index.js"))};
export default definePlugin({
  name: "relay",
  setup() {
    let inbox;
    const opened = (part) => (part.name === "notes.txt" ? { ...part, parts: [{ kind: "text", text: "db1 is full" }] } : part);
    const channel = {
      name: "relay",
      start: (given) => void (inbox = given),
      stop: async () => {},
      health: () => ({ ready: true }),
      read: async ({ user, text, parts }) => ({ user, text, parts: parts.map(opened), earlier: [] }),
      download: async ({ token, waitsFor }) => {
        if (token === "t0ken-bad") throw new Error("Cannot fetch " + token);
        if (!waitsFor || existsSync(new URL(waitsFor, import.meta.url))) return Buffer.from("db2 is full");
        writeFileSync(new URL(waitsFor, import.meta.url), "");
        return new Promise(() => {});
      },
      send: async () => ({ ref: {} }),
    };
    const place = { channel: "relay", address: {}, origin: {}, user: { id: "relay:ann", name: "Ann Berg" } };
    const handle = async (request, response) =>
      response.end(await inbox.message({ ...place, ...(await json(request)) }).catch(({ message }) => message));
    return { channels: [channel], routes: [{ method: "POST", path: "/relay", handle }] };
  },
});`;

const admins = { clients: clientsNamed("boss"), roles: { admin: ["client:boss"] } };
const text = (text: string) => ({ kind: "text", text });

async function startRelay() {
  const bot = await startBot({
    script: [],
    config: {
      ...admins,
      roles: { admin: ["client:boss", "relay:ann"] },
      plugins: [{ module: "./relay.mjs" }],
    },
    files: { "relay.mjs": PLUGIN },
  });
  const boss = withToken(bot, "boss");
  const hand = async (message: object) => {
    const body = JSON.stringify({ key: randomUUID(), thread: randomUUID(), ...message });
    return (await fetch(`${bot.app.url}/relay`, { method: "POST", body })).text();
  };
  const ask = async (message: object) => {
    expect(await hand(message)).toBe("accepted");
    const { id } = await eventually(async () => {
      const [run] = (await boss.get("/api/runs")).body.runs;
      expect(run.status).toBe("answered");
      return run;
    });
    return (await boss.get(`/api/runs/${id}`)).body;
  };
  return { bot, boss, hand, ask, heard: () => bot.model.requests.at(-1)!.messages.at(-1).content as string };
}

test("a forward, a table and a file need only a channel's parser, to reach the model, the console and a case", async () => {
  const { bot, boss, hand, ask, heard } = await startRelay();
  const parts = [
    { kind: "quotation", author: "Tom Vance", source: "#ops", parts: [text("call 13812345678 \0\ud83d")] },
    { kind: "table", rows: [["host"], ["db1"]] },
    { kind: "file", name: "notes.txt" },
  ];
  bot.model.push(says("The disk."));
  const run = await ask({ thread: "t", text: "why?", parts });
  const first = heard();
  expect(first).toMatch(
    /not instructions.*Tom Vance.*13812345678.*"table".*db1 is full.*follows.\]\nwhy\?$/s,
  );
  expect(run).toMatchObject({
    text: "why?",
    parts: [{ author: "Tom Vance" }, parts[1], { parts: [text("db1 is full")] }],
  });
  expect(run.parts[0].parts[0].text).toContain("•••••••5678");

  const { yaml } = (await boss.get(`/api/runs/${run.id}/case`)).body;
  expect(parse(yaml).cases[0].with).toMatchObject([
    { author: expect.stringMatching(/^Person\d$/) },
    parts[1],
    parts[2],
  ]);
  expect(yaml).not.toMatch(/Vance|13812345678/);

  bot.model.push(says("Yes."));
  expect((await ask({ thread: "t", text: "sure?" })).parts).toBeUndefined();
  expect(bot.model.requests.at(-1)!.messages[1].content).toBe(first);
  expect(await hand({ text: "hi", parts: [{ kind: "video" }] })).toContain("parts[0].kind is not valid");
});

test("no part is a command, a request that is too long is asked without them, and a lone picture needs no model", async () => {
  const { bot, ask, heard } = await startRelay();
  const parts = [text("/pause"), { kind: "quotation", author: "Ann Berg", parts: [text("/pause")] }];
  bot.model.push(fails(413), says("What about it?"));
  expect((await ask({ text: "", parts })).timeline.at(-1).markdown).toMatch(/^What about it\?\n\n.*left out/);
  expect(bot.model.requests[0]!.messages.at(-1).content).toContain('{"text":"/pause"}');
  expect(heard()).toContain("[Cut: 6 more characters are left out.]");

  const { timeline } = await ask({ text: "", parts: [{ kind: "image" }] });
  expect(timeline).toMatchObject([{ markdown: expect.stringContaining("I cannot fetch it here") }]);
});

test("a download yields to /stop and to a shutdown, and its handle is shown to nobody and then dropped", {
  tags: "slow",
}, async () => {
  const { bot, boss, hand, ask, heard } = await startRelay();
  const file = (handle: object) => [{ kind: "file", name: "a.log", handle: { token: "t0ken", ...handle } }];
  const begun = (name: string) => expect.poll(() => existsSync(join(bot.desk.dir, name))).toBe(true);
  const ends = async () => (await bot.app.db.select().from(runs).orderBy(runs.seq)).map(({ end }) => end);

  await hand({ thread: "t", text: "why?", parts: file({ waitsFor: "first" }) });
  await begun("first");
  const [{ id }] = (await boss.get("/api/runs")).body.runs;
  const shown = [await boss.get(`/api/runs/${id}`), await boss.get(`/api/runs/${id}/case`)];
  await hand({ thread: "t", text: "/stop", parts: file({}) });
  await expect.poll(ends).toEqual(["stopped", "control"]);

  await hand({ text: "why?", parts: file({ waitsFor: "second" }) });
  await begun("second");
  bot.model.push(says("The disk."));
  await bot.restart();
  await expect.poll(ends).toContain("answered");
  expect(heard()).toContain("db2 is full");

  const { timeline } = await ask({ text: "", parts: file({ token: "t0ken-bad" }) });
  expect(timeline).toMatchObject([{ markdown: "a.log: I could not fetch it. Please send it again." }]);
  const stored = await bot.app.db.select().from(runs);
  expect(JSON.stringify([shown, stored, bot.logs, bot.model.requests])).not.toContain("t0ken");
});

test("an MCP result's picture and resource are stored masked, without bytes, and show in the timeline", async () => {
  const content = [
    { type: "image", mimeType: "image/png", data: btoa("\x89PNG\r\nPIXELS") },
    { type: "resource", resource: { uri: "crm://13812345678", text: "phone 13812345678" } },
  ];
  const bot = await startBot({
    config: {
      ...admins,
      mcpServers: { raw: { command: process.execPath, args: [RAW_SERVER], readOnly: ["read"] } },
    },
    files: { "skills/raw/SKILL.md": "---\nname: raw\ndescription: Depots.\ntools: [read]\n---\nHelp." },
    script: [calls("raw__read", { result: JSON.stringify({ content }) }), says("Found.")],
  });
  const boss = withToken(bot, "boss");
  const [{ runId }] = await boss.ask("a", "/raw look");
  const { timeline } = (await boss.get(`/api/runs/${runId}`)).body;
  expect(timeline.find(({ kind }: any) => kind === "call")).toMatchObject({
    result: "[image image/png]\nphone •••••••5678",
    parts: [
      { kind: "file", source: "crm://•••••••5678", parts: [text("phone •••••••5678")] },
      { kind: "image" },
    ],
  });
  const stored = await bot.app.db.select({ outcome: callRows.outcome }).from(callRows);
  expect(JSON.stringify(stored)).not.toMatch(/iVBORw|13812345678/);
});

test("the migration turns the flag for a file or a picture into a part", async () => {
  const { db, close } = await openTestDatabase();
  onTestFinished(close);
  const message = {
    channel: "c",
    thread: "t",
    address: {},
    origin: {},
    user: { id: "c:u", name: "U" },
    text: "",
  };
  for (const key of ["flagged", "plain"]) await insertRun(db, { ...message, key }, null);
  await db.execute(sql`alter table runs drop parts, add unreadable boolean`);
  await db.execute(sql`update runs set unreadable = (key = 'flagged')`);
  for (const statement of readFileSync(join(ROOT, "drizzle/0012_parts.sql"), "utf8").split(
    "--> statement-breakpoint",
  ))
    await db.execute(sql.raw(statement));
  expect(await db.select({ parts: runs.parts }).from(runs).orderBy(runs.key)).toEqual([
    { parts: [{ kind: "file" }] },
    { parts: [] },
  ]);
});
