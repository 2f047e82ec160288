// @module-tag slow
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { runs } from "../../src/store/schema.ts";
import { startBot, watching } from "../support/bot.ts";
import { ROOT } from "../support/desk.ts";
import { GROUP } from "../support/dingtalk-stand-in.ts";
import { says } from "../support/model-stand-in.ts";

const manual = readFileSync(`${ROOT}/docs/workflows.md`, "utf8");
const [documented = "", loop, asking] = [...manual.matchAll(/```yaml\n(.*?)```/gs)].map(([, yaml]) => yaml);
const settle = (workflow = documented) => ({
  "skills/settle/SKILL.md": "---\nname: settle\ndescription: Settle up.\ntools: [pay, balance]\n---\nPay.",
  "skills/settle/workflow.yaml": workflow,
});

test("the documented workflow branches, uses earlier values after a restart, and hands over", async () => {
  const bot = await startBot({ files: settle(), script: [says("That one needs a closer look.")] });
  await bot.slack.mention("U1", "/settle closed*");
  await bot.sees("closed\\* is closed.");

  await bot.slack.mention("U1", "/settle acme 40");
  const card = await bot.card("amount: 40");
  await bot.restart(() => bot.desk.write("skills/settle/workflow.yaml", documented.replace("Paid", "Sent")));
  await bot.slack.click("U1", card, "Approve");
  await bot.sees("Paid 40 for Mei Chen.");
  expect(bot.desk.calls("pay")).toMatchObject([{ args: { to: "acme", amount: 40 } }]);

  await bot.slack.mention("U1", "/settle acme 400");
  await bot.sees("closer look");
  expect(JSON.stringify(bot.model.requests)).toMatch(
    /Check the balance before you pay.*private balance of acme/,
  );
});

test("the documented loop makes one card, and goes on past what is left out", async () => {
  const bot = await startBot({ files: settle(loop) });
  const thread = await bot.slack.mention("U1", "/settle acme closed1 globex initech");
  const card = await bot.card("Pay 10 to initech");
  await bot.restart();
  await bot.slack.reply("U1", `approve ${/.*Code: (\w{6})/s.exec(card.text)![1]} except 2`, thread);
  expect((await bot.sees("These accounts are settled")).text).toMatch(/settled:\n. acme\n. initech\s*$/);
  expect(bot.desk.calls("pay").map(({ args }) => args.to)).toEqual(["acme", "initech"]);
});

test("a loop says which of its items failed", async () => {
  const workflow = `steps:
  - for: '[{"account": "a"}, {"account": "b", "how": "refuse"}]'
    do: [{ tool: balance, args: { account: "{{ item.account }}", how: "{{ item.?how.orValue('hold') }}" } }]
  - reply: Over.`;
  const bot = await startBot({ files: settle(workflow) });
  bot.desk.release();
  await bot.slack.mention("U1", "/settle");
  await bot.sees("Over.");
  expect(bot.matching("The account is frozen").map(({ text }) => text)).toEqual([
    expect.stringContaining('"b"'),
  ]);
});

test("the documented questions need no model, and lead to a card", async () => {
  const bot = await startBot({ files: settle(asking) });
  const thread = await bot.slack.mention("U1", "/settle");
  await bot.slack.click("U1", await bot.card("Which account?"), "2. globex");
  await bot.card("What shall I pay to globex?");
  await bot.slack.reply("U1", "1,200", thread);
  await bot.card("Pay 1200 to globex");
  expect(bot.desk.calls("pay")).toEqual([]);
});

test("an expression that fails ends the workflow before its write", async () => {
  const workflow = `steps:
  - { id: a, tool: balance, args: { account: x } }
  - { if: steps.a.missing > 1, tool: pay, args: { to: x, amount: 1 } }`;
  const bot = await startBot({ files: settle(workflow) });
  await bot.slack.mention("U1", "/settle");
  await bot.sees("could not go on");
  expect(bot.matching("Approval needed")).toEqual([]);
});

test("a schedule runs once for each due time, also across a restart, and its writes ask", async () => {
  const schedules = [
    { cron: "*/2 * * * * *", run: "/settle closed", to: "slack:C2", as: "mei" },
    { cron: "*/3 * * * * *", run: "/settle acme", to: `dingtalk:${GROUP}`, as: "mei" },
  ];
  const config = {
    people: { mei: ["slack:U1", "dingtalk:u100"] },
    schedules,
    limits: { messagesPerMinute: 1000 },
  };
  const bot = await startBot({ platforms: ["slack", "dingtalk"], files: settle(), config });
  expect((await bot.sees("closed is closed")).channel).toBe("C2");
  await bot.restart(() => sleep(4500));
  await expect.poll(() => bot.matching("closed is closed").length).toBeGreaterThanOrEqual(4);

  const stored = await bot.app.db.select().from(runs);
  const due = stored
    .filter(({ channel }) => channel === "slack")
    .map(({ key }) => Date.parse(key.split(" ")[2]!))
    .sort();
  expect(due.slice(1).map((time, index) => time - due[index]!)).toEqual(Array(due.length - 1).fill(2000));

  const request = await watching(bot.dingtalk).sees("Approval needed");
  expect(bot.desk.calls("pay")).toEqual([]);
  await bot.dingtalk.mention("u100", /approve \w{6}/.exec(request.text)![0]);
  await expect.poll(() => bot.desk.calls("pay")[0]).toMatchObject({ user: { id: "dingtalk:u100" } });
});

test("a schedule that was taken out and put back does not make up for the time between", {
  tags: "slow",
}, async () => {
  const schedules = [{ cron: "* * * * * *", run: "/settle closed", to: "slack:C2", as: "slack:U1" }];
  const bot = await startBot({ files: settle(), config: { schedules } });
  await bot.sees("closed is closed");
  await bot.restart(() => bot.desk.configure({ schedules: [] }));
  const takenOut = Date.now();
  await sleep(2500);
  const putBack = Date.now();
  await bot.restart(() => bot.desk.configure());
  const due = async () =>
    (await bot.app.db.select().from(runs)).map(({ key }) => Date.parse(key.split(" ")[2]!));
  await expect.poll(async () => Math.max(...(await due()))).toBeGreaterThan(putBack);
  expect((await due()).filter((time) => time > takenOut && time < putBack)).toEqual([]);
});
