// @module-tag slow
import { expect, test } from "vitest";
import { seedSampleTickets } from "../../src/demo/tickets.ts";
import { examine } from "../../src/doctor/examine.ts";
import { describeFindings } from "../../src/doctor/findings.ts";
import { defineTool, z } from "../../src/index.ts";
import { createChat } from "../../src/intake/chat.ts";
import { calls as storedCalls } from "../../src/store/schema.ts";
import { PICTURE } from "../../src/testing/contract/samples.ts";
import { en } from "../../src/text/wording/en.ts";
import { clientsNamed, tokenOf, withToken } from "../api/callers.ts";
import { eventually, startBot } from "../support/bot.ts";
import { ROOT } from "../support/desk.ts";
import { GROUP } from "../support/dingtalk-stand-in.ts";
import { calls } from "../support/model-stand-in.ts";

const ALWAYS = { times: Number.POSITIVE_INFINITY };
const bytes = Buffer.from(PICTURE.base64, "base64");

const files = {
  "skills/sales/SKILL.md": "---\nname: sales\ndescription: Sales.\ntools: [sales]\n---\nCall sales.\n",
  "skills/sales/workflow.yaml": `inputs: [{ name: how, required: false }]
steps: [{ tool: sales, args: { how: "{{ input.how }}" } }]`,
  "skills/figures/SKILL.md": "---\nname: figures\ndescription: Figures.\ntools: [sales]\n---\nCall sales.\n",
};

async function start({ config, ...options }: Parameters<typeof startBot>[0] = {}) {
  const own = {
    tools: [`${ROOT}test/support/sales.mjs`],
    clients: clientsNamed("boss", "mei", "omar"),
    roles: { admin: ["client:boss"] },
  };
  const bot = await startBot({ files, config: { ...own, ...config }, ...options });
  bot.slack.rateLimit("chat.startStream", 1, ALWAYS);
  const get = async (path: string) => (await withToken(bot, "boss").get(path)).body;
  const run = async (word = "sales") => get(`/api/runs/${(await get(`/api/runs?q=${word}`)).runs[0].id}`);
  const fate = (delivery: string, word?: string) =>
    eventually(async () => {
      const found = await run(word);
      expect(found.timeline.at(-1)).toMatchObject({ kind: "picture", delivery });
      return found;
    });
  return Object.assign(bot, { get, run, fate });
}

test("on Slack a picture follows its answer in the thread, with masked words, and no model or call keeps it", async () => {
  const bot = await start({ script: [calls("sales", {})] });
  const { thread } = await bot.slack.mention("U1", "/figures how are sales?");
  await bot.fate("sent");
  expect(bot.slack.messages()).toMatchObject([
    { thread, text: "Sold 31 today" },
    {
      thread,
      picture: { bytes, alt: "They rose.", caption: expect.stringMatching(/^Sales, from (?!13812345678)/) },
    },
  ]);
  expect(JSON.stringify(await bot.app.db.select().from(storedCalls))).not.toContain(PICTURE.base64);
});

test("a picture that waits holds up nothing, outlasts a restart, and is posted once", async () => {
  const bot = await start();
  bot.slack.fail("files.getUploadURLExternal", "service_unavailable", ALWAYS);
  const asked = await bot.slack.mention("U1", "/sales");
  await bot.sees("Sold 31");
  await bot.slack.mention("U1", "/sales throw", asked);
  await bot.sees("Sold 31 throw");
  await bot.restart(() => {
    bot.slack.recover();
    bot.slack.loseResponse("files.completeUploadExternal");
  });
  await eventually(async () => {
    const { runs } = await bot.get("/api/runs");
    expect((await bot.get(`/api/runs/${runs[1].id}`)).timeline.at(-1).delivery).toBe("sent");
  });
  expect(bot.slack.messages().map(({ text, picture }) => picture?.alt ?? text)).toEqual([
    "Sold 31 today",
    "Sold 31 throw",
    "They rose.",
  ]);
});

test("an app without the scope answers as before, alarms nobody, and doctor names the scope", async () => {
  const bot = await start();
  bot.slack.grant(["chat:write", "app_mentions:read", "channels:history", "users:read"]);
  await bot.slack.mention("U1", "/sales");
  const run = await bot.fate("failed");
  expect(run).toMatchObject({ status: "answered", trouble: null });
  expect(run.timeline.at(-1).error).toContain("files:write");
  expect(bot.slack.messages()).toMatchObject([{ text: "Sold 31 today" }]);
  expect((await bot.get("/api/overview")).undelivered).toEqual([]);
  expect(bot.logs.filter(({ level }) => level === "error")).toEqual([]);
  const env = { ...bot.desk.env, ...bot.slack.env };
  expect(describeFindings(await examine({ cwd: bot.desk.dir, env }))).toMatch(
    /lacks.*files:write.*\n.*reinstall/,
  );
});

test("a picture goes where its answer went, and nowhere if that was lost or still waits", async () => {
  const bot = await start();
  const { slack } = bot;
  slack.workspace.channels.C2!.archived = true;
  await slack.mention("U1", "/sales aside", { channel: "C2" });
  await bot.fate("sent", "aside");
  expect(slack.messages().map(({ channel }) => channel)).toEqual([slack.dmOf("U1"), slack.dmOf("U1")]);

  slack.fail("chat.postMessage", "brand_new_error", { times: 5 });
  await slack.mention("U1", "/sales lost");
  await bot.sees("may not have reached you");
  expect(JSON.stringify(await bot.run("lost"))).not.toContain("/api/pictures/");

  slack.fail("chat.postMessage", "missing_scope", { times: 2 });
  const { thread } = await slack.mention("U1", "/sales late");
  await bot.fate("sent", "late");
  expect(slack.messages("C1", thread)).toMatchObject([{ text: "Sold 31 late" }, { picture: { bytes } }]);
  expect(slack.messages().filter(({ picture }) => picture)).toHaveLength(2);
});

test("on DingTalk it needs no permission in a group or a DM, and is not repeated after a doubt", async () => {
  const bot = await start({ platforms: ["dingtalk"], config: { dingtalk: { replies: "plain" } } });
  const { dingtalk } = bot;
  dingtalk.deny("qyapi_robot_sendmsg");
  await dingtalk.mention("u100", "/sales group");
  await bot.fate("sent", "group");
  dingtalk.throttle("webhook", { after: 1 });
  await dingtalk.dm("u100", "/sales direct");
  await bot.fate("sent", "direct");
  dingtalk.loseResponse("webhook", { after: 1 });
  await dingtalk.dm("u200", "/sales doubt");
  await bot.fate("failed", "doubt");
  for (const to of [GROUP, "u100", "u200"]) {
    expect(dingtalk.messages(to)).toMatchObject([
      { text: expect.stringContaining("Sold 31") },
      { text: expect.stringContaining("Sales, from"), picture: { bytes } },
    ]);
  }
  expect(dingtalk.callsTo("upload")).toHaveLength(3);
});

test("a schedule's picture follows its answer on both platforms", async () => {
  const every = { cron: "* * * * * *", run: "/sales" };
  const schedules = [
    { ...every, to: "slack:C1", as: "slack:U1" },
    { ...every, to: `dingtalk:${GROUP}`, as: "dingtalk:u100" },
  ];
  const { slack, dingtalk } = await start({ platforms: ["slack", "dingtalk"], config: { schedules } });
  const { thread } = await eventually(
    () => slack.messages("C1").find(({ picture }) => picture) ?? expect.fail(),
  );
  expect(slack.messages("C1", thread)).toMatchObject([
    { ts: thread, text: "Sold 31 today" },
    { picture: { bytes } },
  ]);
  await eventually(() => expect(dingtalk.messages(GROUP).find(({ picture }) => picture)?.via).toBe("robot"));
  expect(dingtalk.messages(GROUP)[0]!.text).toContain("Sold 31");
});

test("the console shows it to its asker and admins, a terminal skips it, and a faulty one costs only itself", async () => {
  const bot = await start();
  const mei = withToken(bot, "mei");
  const [, reply, picture] = await mei.ask("a", "/sales");
  expect(reply).toMatchObject({ markdown: "Sold 31 today", markable: true });
  expect(picture).toMatchObject({ kind: "picture", alt: "They rose." });
  const fetchAs = (name: string) =>
    fetch(bot.app.url + picture.url, { headers: { authorization: `Bearer ${tokenOf(name)}` } });
  const own = await fetchAs("mei");
  expect([own.headers.get("content-type"), Buffer.from(await own.arrayBuffer())]).toEqual([
    "image/png",
    bytes,
  ]);
  expect([(await fetchAs("boss")).status, (await fetchAs("omar")).status]).toEqual([200, 404]);

  const chat = createChat(
    bot.app.db,
    {} as any,
    en,
    async (ids) => ids,
    () => [],
  );
  const { messages } = await chat.view({ channel: "web", thread: "a client:mei", also: [], seen: [] });
  expect(messages).toMatchObject([{ markdown: "Sold 31 today" }]);

  const faults = {
    throw: "Out of ink.",
    large: "over 1 MiB",
    text: "Uint8Array",
    svg: "a PNG",
    mute: "alt text",
  };
  for (const [how, why] of Object.entries(faults)) {
    expect(await mei.ask(how, `/sales ${how}`)).toMatchObject([
      { kind: "asked" },
      { markdown: `Sold 31 ${how}` },
    ]);
    expect(JSON.stringify((await bot.run(how)).timeline)).toContain(why);
  }
});

test("a Chinese report brings its chart and the legend, unless nothing happened in its period", async () => {
  const bot = await start({
    platforms: ["dingtalk"],
    config: { language: "zh", dingtalk: { replies: "plain" } },
  });
  await seedSampleTickets(bot.app.db, { language: "zh", timezone: "UTC" });
  await bot.dingtalk.dm("u100", "/weekly-report 2020-01-06");
  await bot.dingtalk.dm("u100", "/weekly-report project:商城 label:数据库");
  expect((await bot.sees("深蓝色为关闭")).picture.bytes.length).toBeGreaterThan(10_000);
  expect(bot.dingtalk.messages().map(({ text }) => text)).toEqual([
    expect.stringContaining("2020"),
    expect.stringContaining("完成账单数据库迁移"),
    "每日新建与关闭的工单：＋ 浅橙色为新建，✓ 深蓝色为关闭",
  ]);
});

test.each([{ effect: "write" }, { effect: "read", background: true }] as const)(
  "%j cannot have a picture",
  (how) => {
    const tool = { name: "a", description: "A.", input: z.object({}), run() {}, picture: () => undefined };
    expect(() => defineTool({ ...tool, ...how })).toThrow("Remove picture");
  },
);
