// @module-tag slow
import { expect, test } from "vitest";
import { waits } from "../../src/store/schema.ts";
import { startBot } from "../support/bot.ts";
import { GROUP, TEMPLATES } from "../support/dingtalk-stand-in.ts";
import { calls, callsAll, says } from "../support/model-stand-in.ts";

const upTo = (count: number) => Array.from({ length: count }, (_, at) => at + 1);
const paying = (count: number) =>
  callsAll(...upTo(count).map((amount): any => ["pay", { to: "acme", amount }]));
const asking = calls("ask_user", { question: "哪一个订单？", choices: ["订单 A-1", "订单 B-2"] });
const codeOn = ({ text }: { text: string }) => /(?:approve|批准|回答) ([A-Z\d]{6})/.exec(text)![1];

const WAYS = [
  ["the public template", {}],
  ["an own template", { approvalTemplate: TEMPLATES.own }],
  ["text", { cards: false }],
] as const;

async function start(script: any, dingtalk = {}, config = {}) {
  const bot = await startBot({
    ...{ platforms: ["dingtalk"], script },
    config: { language: "zh", dingtalk: { replies: "plain", ...dingtalk }, ...config },
  });
  return Object.assign(bot, {
    paid: () =>
      bot.desk
        .calls("pay")
        .map(({ args }) => args.amount)
        .sort((a, b) => a - b),
    spent: () => bot.dingtalk.billedCalls().length + bot.dingtalk.callsTo("webhook").length,
    lastHeard: () => JSON.stringify(bot.model.requests.at(-1)!.messages.at(-1).content),
  });
}

test.for([12, 50])("%i writes give one card, and 全部批准 runs each once", async (count) => {
  const bot = await start([paying(count), says("都付好了。")]);
  await bot.dingtalk.mention("u100", "/payments 全部付款");
  const card = await bot.card();
  expect(bot.dingtalk.messages().map(({ via }) => via)).toEqual(["webhook", "card"]);
  expect(bot.dingtalk.messages()[0]!.text.match(/"amount":\d+/g)).toHaveLength(count);
  expect(bot.paid()).toEqual([]);

  await bot.dingtalk.click("u100", card, "全部批准");
  await bot.sees("都付好了。");
  // The list, the card, its redraw, and the receipt with or before the answer.
  expect(bot.spent()).toBeLessThanOrEqual(5);
  await bot.dingtalk.click("u100", card, "全部批准");
  expect(bot.paid()).toEqual(upTo(count));
  expect(bot.dingtalk.messages().filter(({ buttons }) => buttons.length > 0)).toEqual([]);
});

test.for(WAYS)("with %s, some are left out by typing what the card says", async ([, options]) => {
  const bot = await start([paying(12), says("都付好了。")], options);
  await bot.dingtalk.mention("u100", "/payments 全部付款");
  const code = codeOn(await bot.sees(/批准 \w{6} 除了 序号/));
  await bot.dingtalk.mention("u100", `批准 ${code} 除了 3、7`);
  await bot.sees("都付好了。");
  expect(bot.paid()).toEqual([1, 2, 4, 5, 6, 8, 9, 10, 11, 12]);
  await bot.sees(/部分批准.*第 3、7 项/s);
});

test("a button that needs a form says by DM what to type, and decides nothing", async () => {
  const bot = await start([paying(12)]);
  await bot.dingtalk.mention("u100", "/payments 全部付款");
  await bot.dingtalk.click("u100", await bot.card(), "排除部分");
  expect(await bot.sees("如需排除部分")).toMatchObject({ to: "u100" });
  expect((await bot.app.db.select().from(waits)).filter(({ verdict }) => verdict)).toEqual([]);
});

test("a question is answered by its button, after a restart", async () => {
  const bot = await start([asking, says("好的。")]);
  await bot.dingtalk.mention("u100", "/payments 退款");
  const card = await bot.card("哪一个订单？");
  await bot.restart();
  await bot.dingtalk.click("u100", card, "2. 订单 B-2");
  await bot.sees("好的。");
  expect(bot.lastResult()).toContain("订单 B-2");
  expect(await bot.sees(/回答：.*B-2/)).toMatchObject({ outTrackId: card.outTrackId, buttons: [] });
});

test.for(WAYS)("with %s, a question is answered by its command or by a plain reply", async ([, options]) => {
  const bot = await start([asking, says("第一次。"), asking, says("第二次。")], options);
  await bot.dingtalk.mention("u100", "/payments 退款");
  const question = await bot.sees(/1：订单 A-1.*2：订单 B-2.*回答 \w{6} 2/s);
  await bot.dingtalk.mention("u100", `回答 ${codeOn(question)} 2`);
  await bot.sees("第一次。");
  expect(bot.lastResult()).toContain("订单 B-2");

  await bot.dingtalk.dm("u100", "/payments 再退一笔");
  await expect.poll(() => bot.dingtalk.messages("u100")).toHaveLength(1);
  await bot.dingtalk.dm("u100", "1");
  await bot.sees("第二次。");
  expect(bot.lastResult()).toContain("订单 A-1");
});

test("a quoted card is read from its row, and neither it, a record nor a voice approves", async () => {
  const bot = await start([
    calls("pay", { to: "acme", amount: 5 }),
    says("这是付款申请。"),
    says("看到了。"),
  ]);
  const { dingtalk } = bot;
  await dingtalk.mention("u100", "/payments 付款");
  const card = await bot.card();
  await bot.restart();
  await dingtalk.quoteRobot("u200", "这是什么？", card);
  await bot.sees("这是付款申请。");
  expect(bot.lastHeard()).toMatch(/Deskhand.*Pay 5 to acme.*这是什么？/);

  await dingtalk.voice("u100", `批准 ${codeOn(card)}`);
  await bot.sees("语音可能转写有误");
  await dingtalk.forward("u100", [{ from: "陈梅", text: `批准 ${codeOn(card)}` }]);
  await bot.sees("看到了。");
  expect(await bot.app.db.select().from(waits)).toMatchObject([{ verdict: null, votes: [] }]);
});

test("a quoted answer is read too, whether it streamed or came late", async () => {
  const streamed = says(`${"字".repeat(50)}完`, { chunks: 50, delayMs: 60 });
  const bot = await start([streamed, says("迟到的回答。"), says("好。")], { replies: "stream" });
  await bot.dingtalk.mention("u100", "讲个故事");
  const answer = await bot.sees("字完");
  await bot.restart();
  bot.dingtalk.fail("webhook", 300001, { times: Infinity });
  await bot.dingtalk.quoteRobot("u200", "什么意思？", answer);
  const late = await bot.sees("迟到的回答。");
  expect([answer.via, bot.lastHeard()]).toEqual(["card", expect.stringContaining("字完")]);
  await bot.restart();
  await bot.dingtalk.quoteRobot("u300", "这个呢？", late);
  await bot.sees("好。");
  expect(bot.lastHeard()).toContain("迟到的回答。");
});

test("an approver's copy has the asker's words and a link only if they are in the group", async () => {
  const policy = [{ tool: "pay", approvers: ["dingtalk:u200", "dingtalk:u300"] }];
  const bot = await start(
    [calls("pay", { to: "acme", amount: 5 }), says("好。")],
    { checkGroupMembers: true },
    { policy },
  );
  const { dingtalk } = bot;
  dingtalk.organisation.groups[GROUP]!.members = ["u100", "u200"];
  await dingtalk.mention("u100", "/payments 客户催得很急");
  const copy = (to: string) =>
    dingtalk
      .messages(to)
      .map(({ markdown }) => markdown)
      .join();
  await expect.poll(() => [copy("u200"), copy("u300")].every((text) => text.includes("acme"))).toBe(true);
  expect(copy("u200")).toContain("客户催得很急");
  expect(copy("u200")).toContain("applink.dingtalk.com");
  expect(copy("u300")).not.toMatch(/客户|applink/);
  await dingtalk.click("u200", dingtalk.messages("u200").at(-1)!, "批准");
  await expect.poll(() => copy("u200")).toContain("执行结果：已执行");
});
