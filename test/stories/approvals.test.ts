import { expect, test } from "vitest";
import { waits } from "../../src/store/schema.ts";
import { startBot } from "../support/bot.ts";
import { calls, callsAll, fails, says, stalls } from "../support/model-stand-in.ts";

const payment = { to: "acme", amount: 5 };
const codeOn = (card: { text: string }) => /Code: (\w+)/.exec(card.text)![1];

async function askToPay(args: object, more: Parameters<typeof startBot>[0] = {}, tool = "pay") {
  const bot = await startBot({ ...more, script: [calls(tool, { ...payment, ...args }, "I have paid it!")] });
  const asked = await bot.slack.mention("U1", "/payments pay acme");
  return { bot, asked, card: await bot.card() };
}

test("only the requester decides, every click is answered, and the decision is recorded", async () => {
  const note = `${"long ".repeat(5000)}<!channel> END`;
  const { bot, card } = await askToPay({ note });
  expect(
    bot.slack
      .messages()
      .map(({ text }) => text)
      .join("")
      .match(/long/g),
  ).toHaveLength(5000);

  await bot.slack.click("U2", card, "Approve");
  await expect
    .poll(() => bot.slack.ephemerals)
    .toMatchObject([{ user: "U2", text: expect.stringContaining("Only Mei Chen") }]);
  await bot.restart();
  expect(bot.desk.calls()).toEqual([]);

  bot.model.push(says("Paid."));
  await Promise.all([1, 2, 3].map(() => bot.slack.click("U1", card, "Approve")));
  await bot.sees("Paid.");
  expect(bot.desk.calls()).toMatchObject([
    { tool: "pay", args: { ...payment, note }, user: { id: "slack:U1" } },
  ]);
  expect((await bot.sees("Approved by Mei Chen")).buttons).toEqual([]);
  await expect
    .poll(() => bot.slack.ephemerals.filter(({ text }) => text.includes("already settled")))
    .toHaveLength(2);
  expect(await bot.app.db.select().from(waits)).toMatchObject([
    { verdict: "approved", decidedBy: { id: "slack:U1" }, decidedAt: expect.any(Date) },
  ]);
});

test("a denied write does not run, and the model cannot ask for it again", async () => {
  const { bot, card } = await askToPay({});
  bot.model.push(calls("pay", { amount: 5, to: "acme" }), says("Nothing was paid."));
  await bot.slack.click("U1", card, "Deny");
  await bot.sees("Nothing was paid.");
  expect(bot.lastResult()).toContain("repeated");
  expect(bot.matching("Pay 5 to acme")).toMatchObject([
    { text: expect.stringContaining("Denied by"), buttons: [] },
  ]);
  expect(bot.desk.calls()).toEqual([]);
});

test("an approval expires, also while the bot is down, and a late click changes nothing", async () => {
  const { bot, card } = await askToPay({}, { config: { limits: { approval: "2s" } } });
  await bot.restart(() => new Promise((resolve) => setTimeout(resolve, 2000)));
  await bot.slack.click("U1", card, "Approve");
  await bot.sees("The approval expired");
  expect((await bot.sees("with no decision")).buttons).toEqual([]);
  await expect.poll(() => bot.slack.ephemerals).toMatchObject([{ text: expect.stringContaining("Expired") }]);
  expect(bot.desk.calls()).toEqual([]);
});

test("five changes on one card settle each alone, in any order", async () => {
  const five = [1, 2, 3, 4, 5].map((amount): [string, object] => ["pay", { to: "acme", amount }]);
  const bot = await startBot({ script: [callsAll(...five), says("All decided.")] });
  await bot.slack.mention("U1", "/payments pay five times");
  const card = await bot.card("5 changes");
  const codes = [...card.text.matchAll(/\| (\w{6}) \| Waiting/g)].map(([, code]) => code);
  await bot.slack.mention("U1", `approve ${codes[3]}`, card);
  await bot.sees("Ran: Pay 4");
  expect(bot.matching("Approval needed")).toHaveLength(1);
  for (const line of [1, 5, 3]) await bot.slack.mention("U1", `deny ${codes[line - 1]}`, card);
  await bot.slack.click("U1", card, "Approve all");
  await bot.sees("All decided.");
  expect(bot.desk.calls().map(({ args }) => args.amount)).toEqual([4, 2]);
});

test("asking for news neither copies nor cancels the card, and never enters the waiting run", async () => {
  const { bot, asked, card } = await askToPay({});
  bot.model.push(calls("pay", payment), says("It still waits."));
  await bot.slack.reply("U1", "any news?", asked);
  await bot.sees("It still waits.");
  expect(JSON.stringify(bot.model.requests[1]!.messages)).toContain("waits for approval on its card");
  await bot.sees(`card with code ${codeOn(card)}`);
  expect(bot.matching("Approval needed")).toHaveLength(1);

  bot.model.push(says("Paid."));
  await bot.slack.click("U1", card, "Approve");
  await bot.sees("Paid.");
  expect(JSON.stringify(bot.model.requests.at(-1))).not.toContain("any news?");
  expect(bot.desk.calls()).toHaveLength(1);
});

test("a typed decision does not queue behind a busy run", async () => {
  const { bot, asked, card } = await askToPay({}, { config: { limits: { shutdown: "10ms" } } });
  bot.model.push(stalls());
  await bot.slack.reply("U1", "think for ever", asked);
  await expect.poll(() => bot.model.requests).toHaveLength(2);
  await bot.slack.mention("U2", `approve ${codeOn(card)}`, asked);
  await bot.sees("Only Mei Chen");
  await bot.slack.reply("U1", `Deny ${codeOn(card)!.toLowerCase()}.`, asked);
  await bot.sees("Denied by");
});

test("code writes the receipt when the tool refuses, whatever the model announced", async () => {
  const why = "The account is frozen.";
  const { bot, card } = await askToPay({ how: "refuse" });
  bot.model.push(says("Sorry."));
  await bot.slack.click("U1", card, "Approve");
  await bot.sees("Sorry.");
  expect((await bot.sees("Failed: Pay 5 to acme")).text).toContain(why);
  expect(JSON.parse(bot.lastResult()).error).toMatchObject({ tool: "pay", why, try: expect.any(String) });
  expect(bot.matching("I have paid it!")).toEqual([]);
});

test.for([
  ["en", "Approve", "↩️ Ran: Pay 5 to acme\n\nThe tool returned:"],
  ["zh", "批准", "↩️ 已调用：Pay 5 to acme\n\n工具返回："],
] as const)(
  "a receipt (%s) does not vouch for a result that is an error's text",
  async ([language, yes, lead]) => {
    const { bot, card } = await askToPay({ how: "complain" }, { config: { language } });
    bot.model.push(says("It failed."));
    await bot.slack.click("U1", card, yes);
    expect((await bot.sees("no such table")).text).toBe(
      `${lead}\n\n\`\`\`\nDatabase error: no such table\n\`\`\``,
    );
    await bot.sees("It failed.");
  },
);

test("a write that times out is unknown, the model is not asked, and a late result settles it", async () => {
  const { bot, card } = await askToPay({ how: "hold" }, { config: { limits: { toolCall: "1s" } } });
  await bot.slack.click("U1", card, "Approve");
  await bot.sees("The outcome is unknown");
  expect(bot.model.requests).toHaveLength(1);
  bot.model.push(says("Paid after all."));
  bot.desk.release();
  await bot.sees("The result has now arrived");
  await bot.sees("Paid after all.");
  expect(bot.desk.calls()).toHaveLength(1);
});

test.for([
  ["pay", 1],
  ["pay_safely", 3],
] as const)("when its connection drops, %s is sent %i times under one key", async ([tool, times]) => {
  const { bot, card } = await askToPay({ how: "reset" }, {}, tool);
  await bot.slack.click("U1", card, "Approve");
  await bot.sees("The outcome is unknown");
  const keys = bot.desk.calls().map(({ idempotencyKey }) => idempotencyKey);
  expect(keys).toEqual(Array(times).fill(keys[0]));
});

test("a tool that its skill has lost since the card was posted does not run", async () => {
  const { bot, card } = await askToPay({});
  const narrower = "---\nname: payments\ndescription: Read balances.\ntools: [balance]\n---\nRead.";
  await bot.restart(() => bot.desk.write("skills/payments/SKILL.md", narrower));
  bot.model.push(says("I cannot pay any more."));
  await bot.slack.click("U1", card, "Approve");
  await bot.sees("is no longer offered");
  await bot.sees("I cannot pay any more.");
  expect(bot.desk.calls()).toEqual([]);
});

test("in Chinese, the buttons and the unknown notice are Chinese", async () => {
  const { bot, card } = await askToPay({ how: "reset" }, { config: { language: "zh" } });
  expect(card.buttons.map(({ label }) => label)).toEqual(["批准", "拒绝", "修改", "拒绝并说明理由"]);
  await bot.slack.click("U1", card, "批准");
  await bot.sees("结果未知");
  await bot.slack.mention("U1", "/help");
  await bot.sees("生成本周或指定某周的周报");
});

test("a write asked for again while it is being approved, or while it is unknown, gets no second card", async () => {
  const { bot, asked, card } = await askToPay({ how: "reset" });
  const again = calls("pay", { ...payment, how: "reset" });
  const { promise: clicked, resolve } = deferred();
  bot.model.push(
    { label: "again", send: (response) => clicked.then(() => again.send(response)) },
    says("Under way."),
  );
  await bot.slack.reply("U1", "any news?", asked);
  await expect.poll(() => bot.model.requests).toHaveLength(2);
  await bot.slack.click("U1", card, "Approve");
  resolve();
  await bot.sees("has just been approved");
  await bot.sees("The outcome is unknown");

  bot.model.push(again, says("Held."));
  await bot.slack.mention("U1", "/payments pay acme");
  await bot.sees("Held.");
  await bot.sees("held until someone answers");
  expect(bot.matching("Approval needed")).toEqual([]);
  expect(bot.desk.calls()).toHaveLength(1);
});

test("a write stays valid when its turn also switches skill, and a model that then fails invites no repeat", async () => {
  const turn = callsAll(["pay", payment], ["use_skill", { name: "ticket" }]);
  const bot = await startBot({ script: [turn, fails(401, "no")] });
  await bot.slack.mention("U1", "/payments pay, then the tickets");
  await bot.slack.click("U1", await bot.card(), "Approve");
  await bot.sees("do not ask for it again");
  expect(bot.desk.calls()).toHaveLength(1);
});

test("a card that cannot be posted cancels its approval", async () => {
  const bot = await startBot({ script: [calls("pay", payment), says("↩️ Ran: paid\n✅ Done: paid")] });
  bot.slack.fail("chat.postMessage", "invalid_blocks", { times: 3 });
  await bot.slack.mention("U1", "/payments pay");
  await bot.sees("Its card could not be posted");
  expect((await bot.sees("paid")).text).toBe("Ran: paid\nDone: paid");
  expect(await bot.app.db.select().from(waits)).toMatchObject([{ verdict: "voided" }]);
});

function deferred() {
  let resolve = () => {};
  const promise = new Promise<void>((done) => {
    resolve = done;
  });
  return { promise, resolve };
}
