// @module-tag slow
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { waits } from "../../src/store/schema.ts";
import { ageHeartbeats, run, serve } from "../support/binary.ts";
import { startBot, strictDingTalk, strictModel, watching } from "../support/bot.ts";
import { createDesk } from "../support/desk.ts";
import { GROUP } from "../support/dingtalk-stand-in.ts";
import { assigningModel, deskWithTickets } from "../support/main-story.ts";
import { type ChatRequest, calls, says } from "../support/model-stand-in.ts";

const echo = ({ messages }: ChatRequest) => says(`re: ${messages.at(-1).content.split("\n").at(-1)}`);
const pay = (amount = 5) => calls("pay", { to: "acme", amount });
const codeOn = ({ text }: { text: string }) => /(?:approve|批准) ([A-Z\d]{6})/.exec(text)![1];

async function startOnDingTalk(options: Parameters<typeof startBot>[0] = {}) {
  const bot = await startBot({ platforms: ["dingtalk"], script: echo, ...options });
  /** Says it in the group, and returns what the model was sent, apart from its instructions. */
  async function heard(user: string, text: string) {
    await bot.dingtalk.mention(user, text);
    await bot.sees(`re: ${text}`);
    return JSON.stringify(bot.model.requests.at(-1)!.messages.slice(1));
  }
  return Object.assign(bot, { heard });
}

const readiness = async (url: string | undefined, query = "") =>
  (await fetch(`${url}/readyz${query}`)).status;

test("帮我写本周周报 gives the report, and an approval after kill -9 runs once and is answered", async () => {
  const dingtalk = await strictDingTalk();
  const { sees, card, matching } = watching(dingtalk);
  const desk = await deskWithTickets();
  desk.configure({ language: "zh" });
  const model = await strictModel(assigningModel);
  const env = { ...dingtalk.env, ...model.env };
  const first = await serve(desk, { env });

  model.push(calls("use_skill", { name: "weekly-report" }));
  await dingtalk.mention("u100", "帮我写本周周报");
  const report = await sees("本周完成");
  expect(report).toMatchObject({
    to: GROUP,
    text: expect.stringMatching(/OPS-1.*风险.*T20250615001.*下周计划/s),
  });

  await dingtalk.mention("u100", "把 T20250615001 分给我");
  const request = await card();
  expect(request.text).toMatch(/ticketNo.*T20250615001.*assignee.*陈梅/s);
  await first.kill();
  await ageHeartbeats(desk);
  dingtalk.expireWebhooks();

  const second = await serve(desk, { env });
  const ticket = async () => (await run(desk, ["chat", "/ticket T20250615001"])).stdout;
  expect(await ticket()).not.toContain("陈梅");
  const clicks = await Promise.all([1, 2].map(() => dingtalk.click("u100", request, "批准")));
  expect(clicks).toMatchObject([{ acked: true }, { acked: true }]);
  expect(await sees("It is yours.")).toMatchObject({ to: GROUP });
  expect(await sees(/陈梅 已于 .* 批准/)).toBeDefined();
  expect(matching("结果：已分配")).toMatchObject([{ to: GROUP }]);
  expect(dingtalk.messages().filter(({ buttons, spinning }) => buttons.length > 0 || spinning)).toEqual([]);
  expect(await ticket()).toContain("陈梅");

  const { code, stderr } = await second.kill("SIGTERM");
  expect(code).toBe(0);
  expect(first.output.stderr + stderr).not.toMatch(/stand-in[-+]/);
});

test("whoever recovers a run finishes the card that it left spinning", async () => {
  const dingtalk = await strictDingTalk();
  const model = await strictModel([
    says("word ".repeat(400), { chunks: 400, delayMs: 200 }),
    says("A second try."),
  ]);
  const desk = await createDesk();
  const env = { ...dingtalk.env, ...model.env };
  const server = await serve(desk, { env });
  await dingtalk.mention("u100", "tell me a story");
  await expect.poll(() => dingtalk.messages()).toMatchObject([{ spinning: true }]);
  await server.kill();
  await ageHeartbeats(desk);
  await serve(desk, { env });
  // Killed before it knew that the card had arrived, the bot finishes the card and answers below it.
  const { sees, matching } = watching(dingtalk);
  await sees("A second try.");
  expect(matching("A second try.")).toHaveLength(1);
  expect(matching("word")).toEqual([]);
  expect(dingtalk.messages().filter(({ spinning }) => spinning)).toEqual([]);
});

test("a redelivery is one run, a disconnect brings a new socket, and readiness shows an outage", async () => {
  const bot = await startOnDingTalk();
  const { dingtalk } = bot;
  const said = await dingtalk.mention("u100", "once");
  expect(await said.redeliver()).toBe(true);

  dingtalk.sendDisconnect();
  await expect.poll(dingtalk.openSockets).toBe(1);
  expect(await said.redeliver()).toBe(true);

  dingtalk.goDown();
  await expect.poll(() => readiness(bot.app.url)).toBe(503);
  dingtalk.recover();
  await expect.poll(() => readiness(bot.app.url)).toBe(200);
  await bot.heard("u100", "last");
  expect(bot.model.requests).toHaveLength(2);
});

test("the model hears rich text, a voice and a quote, and a video gets a short reply", async () => {
  const { dingtalk, model, sees } = await startOnDingTalk();
  await dingtalk.richText("u100", ["rich words"]);
  await sees("re: rich words");
  await dingtalk.voice("u100", "查一下工单");
  expect(await sees("re: 查一下工单")).toMatchObject({ to: "u100" });
  await dingtalk.send("u200", { msgtype: "video", content: { downloadCode: "d1" } }, { group: null });
  await sees("I cannot watch videos");

  await dingtalk.quote("u300", "is that so?", "/payments the VPN is down");
  await sees("re: is that so?");
  expect(model.requests).toHaveLength(3);
  expect(model.requests[2]!.messages.at(-1).content).toMatch(
    /people's words.*the VPN is down.*is that so\?$/s,
  );
});

test("files reach the model from a DM, a quote and a record, and one that cannot be had is explained", async () => {
  const { dingtalk, model, sees, logs } = await startOnDingTalk({
    script: [1, 2, 3, 4].map((n) => says(`Read ${n}.`)),
  });
  const heard = async (turn: number) => {
    await sees(`Read ${turn}.`);
    return JSON.stringify(model.requests.at(-1)!.messages.at(-1).content);
  };
  await dingtalk.file("u100", { name: "api.log", bytes: "磁盘已满" });
  expect(await heard(1)).toMatch(/api\.log.*磁盘已满/);
  await dingtalk.quoteFile("u200", "why?", { name: "db.log", bytes: "too many clients" });
  expect(await heard(2)).toContain("too many clients");
  await dingtalk.forward("u300", [
    { from: "Lin", text: "charged twice" },
    { from: "Lin", file: { name: "receipt.csv", bytes: "order,total\nZ-7,80" } },
  ]);
  expect(await heard(3)).toMatch(/Lin.*charged twice.*receipt\.csv.*Z-7/);

  dingtalk.deny("qyapi_robot_sendmsg");
  await dingtalk.quoteFile("u200", "and this?", { name: "web.log", bytes: "502" });
  expect(await heard(4)).toContain("web.log");
  await sees(/web\.log.*qyapi_robot_sendmsg/);
  expect(JSON.stringify([model.requests, logs])).not.toMatch(/stand-in-(code|signature)/);
});

test("a streamed answer lands whole for at most six calls, and the calls are counted", async () => {
  const bot = await startOnDingTalk();
  const { dingtalk } = bot;
  await dingtalk.mention("u100", "／help");
  await bot.sees("/weekly-report");
  // Whether a webhook reply is billed is not documented, so it counts here.
  const spent = () => dingtalk.billedCalls().length + dingtalk.callsTo("webhook").length;
  const before = spent();

  const story = `${"word ".repeat(200)}END`;
  bot.model.push(says(story, { chunks: 100, delayMs: 60 }));
  await dingtalk.mention("u100", "tell me a story");
  await expect.poll(() => dingtalk.messages()[1]).toMatchObject({ spinning: true });
  await bot.sees("END");
  await bot.restart();
  // It is longer than the 1 K that DingTalk states for a card, so it may go on in a message.
  const parts = dingtalk.messages().slice(1);
  expect(parts.map(({ text }) => text).join(" ")).toBe(story);
  expect(parts[0]).toMatchObject({ via: "card", spinning: false });
  expect(spent() - before).toBeLessThanOrEqual(6);

  const figures = async () => {
    const { channels }: any = await (await fetch(`${bot.app.url}/readyz`)).json();
    return channels.dingtalk.figures;
  };
  await expect.poll(figures).toMatchObject({ callsThisMonth: spent() });
});

test("the answer lands when the quota is spent, and when the webhook has expired", async () => {
  const bot = await startOnDingTalk();
  const { dingtalk } = bot;
  bot.model.push(says(`${"word ".repeat(50)}END`, { chunks: 50, delayMs: 60 }));
  await dingtalk.mention("u100", "tell me a story");
  await expect.poll(() => dingtalk.messages()).toMatchObject([{ spinning: true }]);
  dingtalk.spendQuota();
  expect(await bot.sees("END")).toMatchObject({ via: "webhook" });

  dingtalk.recover();
  dingtalk.fail("webhook", 300001, { times: Infinity });
  await dingtalk.mention("u100", "/help");
  expect(await bot.sees("/weekly-report")).toMatchObject({ via: "robot", to: GROUP });
});

test("a model's link cannot send a message as its reader, even when it comes in pieces", async () => {
  const chunks = ["@所有人 [Details](dt", "md:", "//dingtalkclient/sendMessage?content=approve) ", "END"];
  const bot = await startOnDingTalk({ script: [says(chunks.join(""), { chunks, delayMs: 700 })] });
  await bot.dingtalk.mention("u100", "hello");
  expect((await bot.sees("END")).text).toContain("Details");
  expect([...bot.dingtalk.actionLinks, ...bot.dingtalk.pings]).toEqual([]);
});

test("a refused clicker is told why, and a lost acknowledgement still leaves the card settled", async () => {
  const bot = await startOnDingTalk({ script: [pay(), says("Paid.")] });
  await bot.dingtalk.mention("u100", "/payments pay acme");
  const card = await bot.card();
  expect(await bot.dingtalk.click("u200", card, "Approve")).toMatchObject({ acked: true });
  expect(await bot.sees("Only 陈梅")).toMatchObject({ to: "u200" });
  expect(bot.desk.calls()).toEqual([]);

  await bot.dingtalk.click("u100", await bot.card(), "Approve", { loseAck: true, shape: "actionIds" });
  await bot.sees("Paid.");
  expect(await bot.sees("Approved by 陈梅")).toMatchObject({ outTrackId: card.outTrackId, buttons: [] });
  expect(bot.desk.calls()).toMatchObject([{ tool: "pay", user: { id: "dingtalk:u100" } }]);
});

test("where cards are not permitted a typed code decides, ahead of a busy conversation", async () => {
  const held = calls("balance", { account: "a", how: "hold" });
  const bot = await startOnDingTalk({ script: [pay(5), pay(6), held] });
  const { dingtalk } = bot;
  dingtalk.deny("Card.Instance.Write", "Card.Streaming.Write");
  await dingtalk.mention("u100", "/payments pay five");
  const five = codeOn(await bot.sees("Pay 5 to acme"));
  await dingtalk.mention("u100", "and six");
  const six = codeOn(await bot.sees("Pay 6 to acme"));
  await dingtalk.mention("u100", "read the balance");
  await expect.poll(() => bot.desk.calls("balance")).toHaveLength(1);

  await dingtalk.mention("u200", `approve ${five}`);
  await bot.sees("Only 陈梅");
  await dingtalk.mention("u100", `approve ${five}`);
  await bot.sees("Approved: Pay 5 to acme");
  await dingtalk.dm("u100", `批准 ${six}`);
  await bot.sees("Approved: Pay 6 to acme");

  bot.model.push(says("Finished."), says("Finished."), says("Finished."));
  bot.desk.release();
  await expect.poll(() => bot.matching("Finished.")).toHaveLength(3);
  expect(bot.desk.calls("pay").map(({ args }) => args.amount)).toEqual([5, 6]);
});

test("each person in a group has a history of their own, until /new or a long silence", async () => {
  const bot = await startOnDingTalk();
  await bot.heard("u100", "apples");
  expect(await bot.heard("u200", "pears")).not.toContain("apples");
  expect(await bot.heard("u100", "plums")).toContain("apples");
  await bot.dingtalk.mention("u100", "/new");
  await bot.sees("Starting afresh");
  expect(await bot.heard("u100", "figs")).not.toContain("plums");
  expect(await bot.heard("u200", "limes")).toContain("pears");

  await bot.restart(() => bot.desk.configure({ dingtalk: { forgetAfter: "1s" } }));
  await sleep(1100);
  expect(await bot.heard("u200", "dates")).not.toContain("limes");
});

test("a sender with no staff id has a history, but gets no card and approves nothing", async () => {
  const bot = await startOnDingTalk({ config: { access: { outsiders: true } } });
  const { dingtalk } = bot;
  await bot.heard("guest", "apples");
  expect(await bot.heard("visitor", "pears")).not.toContain("apples");
  expect(await bot.heard("guest", "plums")).toContain("apples");

  bot.model.push(pay());
  await dingtalk.mention("guest", "/payments pay acme");
  await bot.sees("I cannot tell who you are");
  await bot.sees(/^re: .*"refused"/s);
  expect(await bot.app.db.select().from(waits)).toEqual([]);

  bot.model.push(pay());
  await dingtalk.mention("u100", "/payments pay acme");
  await dingtalk.mention("u100", `approve ${codeOn(await bot.card())}`, { staffId: "empty" });
  await bot.sees("Only 陈梅");
  expect(await bot.app.db.select().from(waits)).toMatchObject([{ verdict: null }]);
  expect(bot.desk.calls()).toEqual([]);
});

test.for([
  ["slack", "dingtalk"],
  ["dingtalk", "slack"],
] as const)("while %s is down %s works, and then both do", async ([down, up]) => {
  const bot = await startBot({ platforms: ["slack", "dingtalk"], down, script: echo });
  async function chat(name: typeof up) {
    await bot[name].mention(name === "slack" ? "U1" : "u100", `hello ${name}`);
    await watching<any>(bot[name]).sees(`re: hello ${name}`);
  }
  await chat(up);
  const queries = ["", `?channel=${down}`, `?channel=${up}`];
  expect(await Promise.all(queries.map((query) => readiness(bot.app.url, query)))).toEqual([503, 503, 200]);

  bot[down].recover();
  await expect.poll(() => readiness(bot.app.url)).toBe(200);
  await chat(down);
  expect([bot.slack.messages().length, bot.dingtalk.messages().length]).toEqual([1, 1]);
});
