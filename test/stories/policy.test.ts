// @module-tag slow
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { run } from "../support/binary.ts";
import { eventually, startBot, watching } from "../support/bot.ts";
import { DOCUMENTED, startFinance } from "../support/finance.ts";
import { calls, says, stalls } from "../support/model-stand-in.ts";

type Bot = Awaited<ReturnType<typeof startFinance>>;
const codeOn = ({ text }: { text: string }) => /Code: (\w+)/.exec(text)![1];
const told = (bot: Bot, user: string, text: string) =>
  expect
    .poll(() => bot.slack.ephemerals)
    .toContainEqual(expect.objectContaining({ user, text: expect.stringContaining(text) }));
const cardIn = (bot: Bot, channel: string, text = "") =>
  eventually(() => {
    const card = bot.slack
      .messages(channel)
      .findLast((seen) => seen.buttons.length > 0 && seen.text.includes(text));
    if (!card)
      throw new Error(
        `No card with "${text}" in ${channel}: ${JSON.stringify(bot.slack.messages().map((seen) => seen.text))}`,
      );
    return card;
  });

async function ask(bot: Bot, user: string, order: string) {
  const asked = await bot.slack.mention(user, `/refunds ${order}`);
  return { asked, card: await cardIn(bot, "C1", `orderId: ${order.split(" ")[0]}`) };
}

test("the documented example: two from finance, on either platform, each once, and the record proves it", {
  tags: "slow",
}, async () => {
  const bot = await startFinance();
  const { card } = await ask(bot, "U1", "A1 600");
  expect(card.text).toMatch(
    /amount: 600.*Order total: 750\.00.*Asked by: Mei Chen.*Rule: #2.*Votes: 0 of 2.*Expires/s,
  );
  for (const approver of ["U2", "U3", "U4"]) await cardIn(bot, bot.slack.dmOf(approver));

  await bot.slack.click("U1", card, "Approve");
  await told(bot, "U1", "cannot approve it yourself");
  await bot.slack.click("U5", card, "Deny");
  await told(bot, "U5", "Only finance");
  await bot.dingtalk.dm("u200", `approve ${codeOn(card)}`);
  await cardIn(bot, bot.slack.dmOf("U3"), "Votes: 1 of 2");
  await bot.slack.click("U2", card, "Approve");
  await told(bot, "U2", "already counted");
  await bot.restart();
  expect(bot.refunds()).toEqual([]);

  await bot.slack.click("U3", await cardIn(bot, bot.slack.dmOf("U3")), "Approve");
  await bot.sees("Model saw");
  expect(bot.refunds()).toMatchObject([{ args: { orderId: "A1", amount: "600" }, user: "slack:U1" }]);
  await expect
    .poll(() => bot.matching("Approved by").map(({ buttons }) => buttons))
    .toEqual([[], [], [], []]);
  expect(JSON.stringify([bot.slack.messages(), bot.model.requests])).not.toContain("13800138000");

  const lines = (await run(bot.desk, ["audit", "export"])).stdout.trim().split("\n");
  expect(lines.map((line) => JSON.parse(line).event)).toEqual([
    "request",
    "refusal",
    "refusal",
    "vote",
    "refusal",
    "vote",
    "verdict",
    "execution",
    "result",
  ]);
  expect(await run(bot.desk, ["audit", "verify"])).toMatchObject({ code: 0 });
  const flags = ["--user", "slack:U1", "--tool", "shop__initiate_refund", "--args", '{"amount":"600"}'];
  const explained = await run(bot.desk, ["policy", "explain", ...flags], {
    env: { ...bot.slack.env, ...bot.dingtalk.env },
  });
  expect(explained.stdout).toMatch(/Rule: +#2.*2 of finance.*Could approve: .*mei/s);
});

test("a request in DingTalk is decided from DM copies on both platforms", async () => {
  const bot = await startFinance({
    people: {},
    roles: { ...DOCUMENTED.roles, finance: ["slack:U2", "dingtalk:role:Approver"], admin: [] },
  });
  await bot.dingtalk.mention("u100", "/refunds A1 600");
  await bot.slack.click("U2", await cardIn(bot, bot.slack.dmOf("U2")), "Approve");
  await expect
    .poll(() => bot.dingtalk.messages().filter(({ buttons }) => buttons.length > 0))
    .toHaveLength(2);
  await bot.dingtalk.click("u200", await watching(bot.dingtalk).card(), "Approve");
  await watching(bot.dingtalk).sees("Model saw");
  expect(bot.refunds()).toHaveLength(1);
  await expect.poll(() => bot.dingtalk.messages().filter(({ buttons }) => buttons.length > 0)).toEqual([]);
});

test("it fails closed, and says why", async () => {
  const bot = await startFinance();
  const refused = async (user: string, order: string, why: string) => {
    await bot.slack.mention(user, `/refunds ${order}`);
    await bot.sees(why);
  };
  await refused("U1", "A1 20000", "Use the finance system.");
  await refused("U1", "A2 NaN", "is not a number");
  await bot.slack.mention("U1", "/refunds A3 -5");
  await expect.poll(() => bot.matching("Refused: ")).toHaveLength(3);
  await refused("UGUEST", "A4 5", "Guests cannot");
  await refused("UOUT", "A5 5", "other organisations");
  bot.slack.fail("usergroups.users.list", "missing_scope", { times: Number.POSITIVE_INFINITY });
  await refused("U1", "A6 600", "could not look up");
  expect(bot.matching("Approval needed")).toEqual([]);
  expect(bot.refunds()).toEqual([]);
});

test("a request that too few could approve says so at once", async () => {
  const bot = await startFinance({
    roles: { ...DOCUMENTED.roles, finance: ["mei", "dingtalk:u200", "slack:U3"] },
  });
  await bot.slack.mention("U3", "/refunds A1 600");
  await bot.sees("it needs 2 from finance, and 1 could");
});

test("an edit passes the schema and the policy afresh, clears the votes, and makes the editor a requester", async () => {
  const bot = await startFinance();
  const { card } = await ask(bot, "U1", "A1 600");
  await bot.slack.click("U2", card, "Approve");
  await bot.slack.click("U3", card, "Edit");
  await bot.slack.modal("U3");
  expect(JSON.stringify((await bot.slack.submit("U3", { amount: "20000" })).errors)).toContain(
    "Use the finance system.",
  );
  await bot.slack.submit("U3", { amount: "700" });
  const second = await cardIn(bot, "C1", "amount: 700");
  expect(second.text).toMatch(/Edited by: .*Votes: 0 of 2/s);
  await bot.slack.click("U4", card, "Approve");
  await told(bot, "U4", "already settled");
  await bot.slack.click("U3", second, "Approve");
  await told(bot, "U3", "cannot approve it yourself");

  await bot.dingtalk.dm("u200", `edit ${codeOn(second)} amount=300`);
  await bot.slack.click("U4", await cardIn(bot, "C1", "amount: 300"), "Approve");
  await bot.sees("changed the arguments");
  expect(bot.refunds()).toMatchObject([{ args: { amount: "300" } }]);
});

test("a denial's reason reaches the requester and the model, and the requester may withdraw", async () => {
  const bot = await startFinance();
  const { card } = await ask(bot, "U1", "A1 600");
  await bot.slack.click("U3", card, "Deny with a reason");
  await bot.slack.modal("U3");
  await bot.slack.submit("U3", { Reason: "already refunded" });
  await bot.sees(/🚫.*Reason: already refunded/s);
  await bot.sees(/Model saw.*already refunded/s);
  await bot.slack.click("U1", (await ask(bot, "U1", "A2 600")).card, "Deny");
  await bot.sees("Withdrawn by Mei Chen");
  expect(bot.refunds()).toEqual([]);
});

test("a pause holds an approved write across a restart, and its voters are checked again before it runs", async () => {
  const bot = await startFinance();
  await bot.slack.command("U1", "/pause");
  await bot.sees("admin role");
  await bot.slack.command("U2", "/pause");
  await bot.sees("All writes are paused");
  await bot.slack.click("U3", (await ask(bot, "U1", "A1 100")).card, "Approve");
  await bot.slack.click("U4", (await ask(bot, "U1", "A2 100")).card, "Approve");
  await expect.poll(() => bot.matching("Held, because")).toHaveLength(2);
  await bot.restart();
  expect(bot.refunds()).toEqual([]);

  bot.slack.setGroup("S1", ["U4"]);
  await bot.dingtalk.dm("u200", "/resume");
  await bot.sees("needs approval again");
  await cardIn(bot, "C1", "orderId: A1");
  await bot.sees("Model saw");
  expect(bot.refunds()).toMatchObject([{ args: { orderId: "A2" } }]);
});

test("splitting a refund does not beat the cap", async () => {
  const bot = await startFinance({
    caps: [{ tool: "shop__*", per: "24h", amount: "double(args.amount)", total: 500 }],
  });
  const cards = [(await ask(bot, "U1", "A1 400")).card, (await ask(bot, "U1", "A2 400")).card];
  await Promise.all(cards.map((card) => bot.slack.click("U3", card, "Approve")));
  await bot.sees("So far 400 is used");
  await expect.poll(() => bot.refunds()).toHaveLength(1);
});

test("an unknown write is held for everyone until an approver answers, and its retry keeps the key", async () => {
  const bot = await startFinance();
  const { card } = await ask(bot, "U1", "A1 100");
  bot.shop.failNext("internalError");
  await bot.slack.click("U3", card, "Approve");
  const inquiry = await cardIn(bot, "C1", "Did this happen?");
  await bot.slack.mention("U5", "/refunds A1 100");
  await bot.sees("held until someone answers");
  await bot.slack.click("U1", inquiry, "It did not happen");
  await told(bot, "U1", "someone else from finance");
  await bot.slack.click(
    "U4",
    await cardIn(bot, bot.slack.dmOf("U4"), "Did this happen?"),
    "It did not happen",
  );
  await bot.sees(/Model saw.*not_happened/s);

  await bot.slack.mention("U1", "/refunds A1 100");
  const again = await cardIn(bot, "C1", "Approval needed");
  expect(bot.refunds()).toHaveLength(1);
  await bot.slack.click("U3", again, "Approve");
  await expect.poll(() => bot.refunds()).toHaveLength(2);
  expect(bot.refunds()[1]!.idempotencyKey).toBe(bot.refunds()[0]!.idempotencyKey);
});

test("a write that a rule allows runs at once, but its retry still asks", async () => {
  const bot = await startFinance({ policy: [{ tool: "shop__*", action: "allow" }] });
  bot.shop.failNext("internalError");
  await bot.slack.mention("U1", "/refunds A1 5");
  await bot.slack.click("U1", await bot.card("Did this happen?"), "It did not happen");
  await bot.sees("Model saw");
  await bot.slack.mention("U1", "/refunds A1 5");
  await bot.card("Approval needed");
  expect(bot.refunds()).toHaveLength(1);
});

test("what waits is listed, pointed to when asked again, and recalled before it expires", {
  tags: "slow",
}, async () => {
  const bot = await startFinance({
    policy: [{ tool: "shop__*_refund", approvers: ["finance"], expiresIn: "8s" }],
  });
  await bot.slack.mention("U1", "/refunds A1\u202e 100");
  const card = await cardIn(bot, "C1", "orderId: A1⟨U+202E⟩");
  await bot.slack.mention("U5", "/refunds A1\u202e 100");
  await bot.sees(`card with code ${codeOn(card)}`);
  await bot.slack.command("U3", "/approvals");
  expect((await bot.sees("Waiting for you: 1")).channel).toBe(bot.slack.dmOf("U3"));
  expect((await bot.slack.openHome("U4")).text).toContain(codeOn(card));
  expect((await bot.slack.openHome("U1")).text).toContain("Nothing waits");
  await expect.poll(() => bot.matching("Reminder: request")).toHaveLength(4);
  await expect.poll(() => bot.matching("with no decision")).toHaveLength(4);
});

test("a skill is limited for each asker, follow-ups included, and to its conversations", async () => {
  const access = { skills: { payments: { roles: ["payers"], conversations: ["slack:C1"] } } };
  const bot = await startBot({
    config: { roles: { payers: ["slack:U1"] }, access },
    script: [says("Which account?")],
  });
  const asked = await bot.slack.mention("U1", "/payments hello");
  await bot.sees("Which account?");
  bot.model.push(
    calls("balance", { account: "a" }),
    calls("use_skill", { name: "payments" }),
    says("I may not."),
  );
  await bot.slack.mention("U2", "show me the balance", asked);
  await bot.sees("I may not.");
  expect(bot.model.requests[1]!.messages[0].content).not.toContain("payments");
  await bot.slack.mention("U2", "/payments");
  await bot.sees("is only for payers");
  await bot.slack.mention("U1", "/payments", { channel: "C2" });
  await bot.sees("not available in this conversation");
  expect(bot.desk.calls()).toEqual([]);
});

test("/stop ends one's own run, whether it thinks or waits, and nobody else's", async () => {
  const bot = await startBot({ script: [calls("pay", { to: "acme", amount: 5 }), stalls("Thinking")] });
  const asked = await bot.slack.mention("U1", "/payments pay");
  await bot.card();
  await bot.slack.reply("U1", "and think", asked);
  await expect.poll(() => bot.model.requests).toHaveLength(2);
  await bot.slack.mention("U2", "/stop", asked);
  await bot.sees("no request under way");
  await bot.slack.reply("U1", "/stop", asked);
  await bot.sees("Cancelled. The request was stopped.");
  bot.model.push(says("Free again."));
  await bot.slack.reply("U1", "hello?", asked);
  await bot.sees("Free again.");
  await sleep(200);
  expect(bot.slack.messages().filter(({ streaming, buttons }) => streaming || buttons.length > 0)).toEqual(
    [],
  );
  expect(bot.desk.calls()).toEqual([]);
});

test.for([
  ["person", "You have used your budget", "Theirs."],
  ["everyone", "The bot has used its budget", "The bot has used its budget"],
])("a token budget for %s stops the model, and not the commands", async ([scope, mine, theirs]) => {
  const bot = await startBot({
    config: { budgets: { [scope!]: 10 } },
    script: ({ messages }) => says(messages.at(-1).content),
  });
  for (const [user, text, answer] of [
    ["U1", "First.", "First."],
    ["U1", "Second.", mine],
    ["U2", "Theirs.", theirs],
    ["U1", "/weekly-report", "eekly report"],
  ]) {
    const { thread } = await bot.slack.mention(user!, text!);
    await expect.poll(() => bot.slack.messages("C1", thread)[0]?.text).toContain(answer);
  }
});

test("a rule that matches no known tool is a loud warning", async () => {
  const bot = await startFinance({ policy: [{ tool: "initiate_refund", approvers: ["finance"] }] });
  const warning = { level: "warn", msg: expect.stringMatching(/NO EFFECT.*shop__initiate_refund/) };
  await expect.poll(() => bot.logs).toContainEqual(expect.objectContaining(warning));
});

test("an approver's edit cannot run in the requester's name without them", async () => {
  const big = { tool: "shop__*_refund", when: "double(args.amount) > 500.0", approvers: ["finance"] };
  const bot = await startFinance({ policy: [big, { tool: "shop__*", action: "allow" }] });
  await bot.slack.dm("U3", `edit ${codeOn((await ask(bot, "U1", "A1 600")).card)} orderId=MINE amount=50`);
  await bot.slack.click("U3", await cardIn(bot, "C1", "orderId: MINE"), "Approve");
  await told(bot, "U3", "cannot approve it yourself");
  expect(bot.refunds()).toEqual([]);
});

test("an edit past a cap leaves the card, and an admin can stop a held write", async () => {
  const bot = await startFinance();
  const { card } = await ask(bot, "U1", "A1 100");
  await bot.slack.dm("U3", `edit ${codeOn(card)} amount=6000`);
  await bot.sees(/stays as it was.*cap of 5,000/s);
  await bot.slack.dm("U2", "/pause");
  await bot.slack.click("U3", card, "Approve");
  await bot.sees("Held, because");
  await bot.slack.dm("U2", `/stop ${codeOn(card)}`);
  await bot.slack.dm("U2", "/resume");
  await bot.sees("Writes are resumed");
  await bot.restart();
  expect(bot.refunds()).toEqual([]);
});

test("a retry does not run once the first attempt turns out to have happened", async () => {
  const pay = () => calls("pay", { to: "acme", amount: 5, how: "hold" });
  const bot = await startBot({
    config: { limits: { toolCall: "1s" } },
    script: [pay(), says("Not made."), pay(), says("Over.")],
  });
  await bot.slack.mention("U1", "/payments pay");
  await bot.slack.click("U1", await bot.card(), "Approve");
  await bot.slack.click("U1", await bot.card("Did this happen?"), "It did not happen");
  await bot.sees("Not made.");
  await bot.slack.mention("U1", "/payments pay");
  const retry = await bot.card("Approval needed");
  bot.desk.release();
  await bot.sees("did run after all");
  await bot.slack.click("U1", retry, "Approve");
  await bot.sees("Over.");
  expect(bot.desk.calls()).toHaveLength(1);
});
