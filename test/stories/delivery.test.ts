// @module-tag slow
import { expect, test } from "vitest";
import { examine } from "../../src/doctor/examine.ts";
import { describeFindings } from "../../src/doctor/findings.ts";
import { tickets } from "../../src/plugins/tickets/schema.ts";
import { clientsNamed, withToken } from "../api/callers.ts";
import { startBot } from "../support/bot.ts";
import { type ChatRequest, calls, says } from "../support/model-stand-in.ts";

const ALWAYS = { times: Number.POSITIVE_INFINITY };

/** Pays when told to, and otherwise repeats the last line that it was sent. */
function model({ messages }: ChatRequest) {
  const { role, content } = messages.at(-1);
  const [, amount] = /pay (\d+)$/.exec(content) ?? [];
  if (role === "user" && amount) return calls("pay", { to: "acme", amount: Number(amount) });
  return says(role === "user" ? `re: ${content.split("\n").at(-1)}` : "Over.");
}

async function start(config: object = {}, platform: "slack" | "dingtalk" = "slack") {
  const roles = { admin: ["client:boss"], finance: ["slack:U2"] };
  const bot = await startBot({
    platforms: [platform],
    script: model,
    config: { clients: clientsNamed("boss"), roles, ...config },
  });
  // On a slow machine an answer would be streamed, and so miss the faults below.
  bot.slack.rateLimit("chat.startStream", 1, ALWAYS);
  const get = async (path: string) => (await withToken(bot, "boss").get(path)).body;
  const runs = async (query: string): Promise<any[]> => (await get(`/api/runs?${query}`)).runs;
  return Object.assign(bot, {
    get,
    asked: async (status: string) => (await runs(`status=${status}`)).map(({ text }) => text),
    run: async (word: string) => get(`/api/runs/${(await runs(`q=${word}`))[0].id}`),
    doctor: async () => describeFindings(await examine({ cwd: bot.desk.dir, env: bot.desk.env })),
  });
}

test("a refused answer goes another way or steps aside, and the operator sees it everywhere", async () => {
  const bot = await start();
  const { slack } = bot;
  slack.fail("chat.postMessage", "brand_new_error", { times: 3 });
  const first = await slack.mention("U1", "plainly");
  await bot.sees("re: plainly");
  await expect
    .poll(async () => (await bot.run("plainly")).timeline.at(-1))
    .toMatchObject({ delivery: "sent", way: "plain", error: expect.stringContaining("brand_new_error") });

  slack.fail("chat.postMessage", "brand_new_error", { times: 5 });
  await slack.mention("U1", "lost", first);
  await slack.mention("U1", "next", first);
  await bot.sees("may not have reached you");
  expect(await bot.sees("re: next")).toMatchObject({ thread: first.thread });
  expect(bot.matching("re: lost")).toEqual([]);
  expect(slack.ephemerals).toEqual([
    { channel: "C1", user: "U1", text: "re: lost", via: "chat.postEphemeral" },
  ]);

  slack.workspace.channels.C2!.archived = true;
  await slack.mention("U1", "closed", { channel: "C2" });
  expect(await bot.sees(/only you see it.*re: closed/s)).toMatchObject({ channel: slack.dmOf("U1") });

  await expect.poll(() => bot.asked("answered")).toEqual(["closed", "next", "plainly"]);
  expect(await bot.asked("undelivered")).toEqual(["lost"]);
  const lost = await bot.run("lost");
  expect(lost.status).toBe("undelivered");
  expect(lost.timeline).toContainEqual(
    expect.objectContaining({ markdown: "re: lost", delivery: "failed", obstacle: "unknown" }),
  );
  expect((await bot.get("/api/overview")).undelivered).toMatchObject([
    { channel: "slack", state: "failed", count: 1, runId: lost.id },
  ]);
  expect(await bot.get("/metrics")).toContain(
    'deskhand_delivery_obstacles{channel="slack",state="failed",obstacle="unknown"} 1',
  );
  expect(await bot.doctor()).toMatch(
    /1 message on slack could not be delivered.*brand_new_error\.\n +→ Look/,
  );
});

test("a card that is refused is decided by its code, and one that shows nowhere is cancelled", async () => {
  const bot = await start({ policy: [{ tool: "pay", when: "args.amount > 100", approvers: ["finance"] }] });
  const { slack, desk } = bot;
  slack.fail("chat.postMessage", "invalid_blocks");
  const asked = await slack.mention("U1", "/payments pay 5");
  const card = await bot.sees(/amount: 5.*To decide, send "@Deskhand approve/s);
  await slack.mention("U1", /approve \w{6}/.exec(card.text)![0], asked);
  await bot.sees(/Approved \(\w{6}\): Approved by Mei Chen/);
  await bot.sees("Over.");

  slack.fail("chat.postMessage", "invalid_blocks", { times: 3 });
  await slack.mention("U1", "/payments pay 6");
  await bot.sees("Its card could not be posted");
  expect((await bot.get("/api/overview")).undelivered).toMatchObject([{ obstacle: "format", count: 1 }]);

  slack.fail("conversations.open", "user_disabled", ALWAYS);
  await slack.mention("U1", "/payments pay 700");
  await bot.sees(/could not send the card for \w{6} to Omar Haddad/);
  expect(await bot.run("700")).toMatchObject({
    ...{ status: "waiting", trouble: "undelivered" },
    timeline: expect.arrayContaining([expect.objectContaining({ what: "card", to: "Omar Haddad" })]),
  });
  expect(desk.calls("pay")).toHaveLength(1);

  slack.fail("chat.postMessage", "invalid_blocks", ALWAYS);
  await slack.mention("U1", "/payments pay 8");
  await expect.poll(() => JSON.stringify(slack.ephemerals)).toContain("Its card could not be posted");
});

test("what waits for a scope is seen to wait, holds up nothing else, and then arrives in order", async () => {
  const bot = await start();
  const { slack } = bot;
  await bot.app.db.insert(tickets).values({ id: "7", title: "VPN", state: "open" });
  slack.fail("files.getUploadURLExternal", "missing_scope", ALWAYS);
  const asked = await slack.mention("U1", "/export-tickets");
  await bot.sees(/could not send tickets.*will keep trying.*lacks a scope/);
  await slack.mention("U1", "meanwhile", asked);
  await bot.sees("re: meanwhile");

  slack.fail("chat.postMessage", "missing_scope", ALWAYS);
  for (const text of ["one", "two"]) await slack.mention("U1", text, asked);
  await expect.poll(() => bot.get("/metrics")).toContain('state="pending",obstacle="permission"} 3');
  expect(await bot.asked("delayed")).toEqual(["two", "one", "/export-tickets"]);
  expect(await bot.doctor()).toMatch(
    /3 messages on slack are undelivered, and still being tried.*\n.*reinstall/,
  );

  slack.recover();
  await slack.mention("U1", "three", asked);
  await bot.sees("re: three");
  expect(bot.matching(/^re: /).map(({ text }) => text.slice(4))).toEqual([
    "meanwhile",
    "one",
    "two",
    "three",
  ]);
  await expect.poll(() => slack.messages().filter(({ file }) => file)).toHaveLength(1);
  expect(bot.matching("will keep trying")).toHaveLength(1);
  await expect.poll(() => bot.asked("delayed")).toEqual([]);
});

test("a bad token uses up no try, and all that wait behind it are counted and keep their order", async () => {
  const bot = await start();
  const { slack } = bot;
  slack.fail("chat.postMessage", "token_revoked", ALWAYS);
  const asked = await slack.mention("U1", "one");
  await slack.mention("U1", "two", asked);
  await expect.poll(() => bot.get("/metrics")).toContain('state="pending",obstacle="token"} 2');
  expect(await bot.asked("delayed")).toEqual(["two", "one"]);
  expect(await bot.app.db.query.outbox.findMany()).toMatchObject([{ refusals: 0 }, { refusals: 0 }]);
  slack.recover();
  await bot.sees("re: two");
  expect(slack.messages("C1", asked.thread).map(({ text }) => text)).toEqual(["re: one", "re: two"]);
});

test("on DingTalk an unlisted address is named and blocks nothing, and a closed group's answer goes to the asker", async () => {
  const bot = await start({ dingtalk: { replies: "plain" }, language: "zh" }, "dingtalk");
  const { dingtalk } = bot;
  dingtalk.unlist("203.0.113.9");
  await dingtalk.mention("u100", "late", { webhookLifeMs: 0 });
  await dingtalk.mention("u100", "fresh");
  await bot.sees("re: fresh");
  expect(await bot.asked("undelivered")).toEqual(["late"]);
  expect(await bot.doctor()).toMatch(
    /1 message on dingtalk could not be delivered.*203\.0\.113\.9.*\n.*服务器出口 IP/,
  );

  await dingtalk.mention("u100", "/console");
  expect((await bot.sees("私信没有送达")).text).not.toMatch(/[a-z]|203/);

  dingtalk.recover();
  dingtalk.fail("sendToGroup", "group.disbanded", ALWAYS);
  await dingtalk.mention("u200", "closed", { webhookLifeMs: 0 });
  expect(await bot.sees(/只发给了你.*re: closed/s)).toMatchObject({ to: "u200" });
});
