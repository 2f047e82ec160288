import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { audit } from "../../src/store/audit/schema.ts";
import { calls as callRows, waits, writes } from "../../src/store/schema.ts";
import { eventually, startBot } from "../support/bot.ts";
import { askingModern, askingOld } from "../support/mcp/asking.mjs";
import { calls, callsAll, says } from "../support/model-stand-in.ts";

const slow = { tags: ["slow"] };
const files = {
  "skills/shop/SKILL.md":
    "---\nname: shop\ndescription: The shop.\ntools: [refund, purge, stock, note]\n---\nHelp.",
};
const refund = () => calls("shop__refund", { order: "A1", amount: 5 });
const BANDS = {
  roles: { finance: ["slack:U2"], admin: ["slack:U3"] },
  policy: [
    { tool: "shop__refund", when: "args.amount <= 100", action: "allow" },
    { tool: "shop__refund", action: "ask", approvers: ["finance"] },
  ],
  caps: [{ tool: "shop__refund", count: 1, per: "1h" }],
};

async function open(starting: Promise<any>, config = {}, more = {}) {
  const shop = await starting;
  onTestFinished(shop.close);
  const bot = await startBot({
    script: [],
    files,
    config: { mcpServers: { shop: shop.config }, ...config },
    ...more,
  });
  const begin = (turn: any) => {
    bot.model.push(turn);
    return bot.slack.mention("U1", "/shop go");
  };
  const approve = async (text: string, user = "U1") => bot.slack.click(user, await bot.card(text), "Approve");
  return { shop, bot, begin, approve };
}

test("a 2026 server's question survives a restart, and its answer cannot slip under a rule's limit", async () => {
  const { shop, bot, begin, approve } = await open(askingModern(), BANDS);
  const thread = await begin(refund());
  const { text } = await bot.card("How much of A1?");
  expect(text).toContain("the server shop");
  expect(text).not.toContain("13812345678");
  await bot.restart();
  await bot.slack.reply("U1", "2.5", thread);
  await bot.sees("must be a whole number");
  await bot.slack.reply("U1", "5000", thread);
  const card = await bot.card("Amount: 5000");
  expect(card.text).toMatch(/A1.*How much.*finance/s);
  expect(shop.effects).toEqual([]);

  bot.model.push(says("Refunded."));
  await approve("Amount: 5000", "U2");
  await bot.sees("Refunded.");
  expect(shop.effects).toEqual([{ name: "refund", order: "A1", amount: 5000 }]);
  expect(shop.calls).toEqual([shop.calls[0], { name: "refund", key: shop.calls[0].key }]);
  const { db } = bot.app;
  expect(await db.select().from(writes)).toMatchObject([{ state: "done", args: { amount: 5000 } }]);
  const kept = await Promise.all([audit, callRows, waits].map((table) => db.select().from(table)));
  expect(JSON.stringify([kept, bot.model.requests, bot.logs])).not.toContain("sealed-");
});

test("an older server's write is sent once: it waits for the answer and its approval, or goes without", async () => {
  const { shop, bot, begin, approve } = await open(askingOld());
  const ask = async () => {
    const thread = await begin(refund());
    await approve("shop__refund");
    await bot.card("How much");
    return thread;
  };
  await bot.slack.reply("U1", "7", await ask());
  await bot.slack.click("U1", await bot.card("Amount: 7"), "Edit");
  await expect.poll(() => bot.slack.ephemerals.at(-1)?.text).toContain("cannot be edited");
  expect(shop.actions).toEqual([]);
  bot.model.push(says("Refunded."));
  await approve("Amount: 7");
  await bot.sees("Refunded.");

  await bot.slack.reply("U1", "9", await ask());
  bot.model.push(says("Not refunded."));
  await bot.slack.click("U1", await bot.card("Amount: 9"), "Deny");
  await bot.sees("Not refunded.");
  expect((await bot.sees(/Amount: 9.*Denied by/s)).text).toMatch(
    /goes to the server shop.*already under way/s,
  );
  expect(bot.lastResult()).toContain("Left as it was.");
  expect([shop.calls.length, shop.actions]).toEqual([2, ["accept", "cancel"]]);
  expect(shop.effects).toEqual([{ name: "refund", order: "A1", amount: 7 }]);

  await ask();
  await bot.restart();
  // As if the quarter of a minute had passed in which a dead process could still renew its hold.
  await bot.app.db.execute(sql`update writes set held_until = now() where held_until is not null`);
  await bot.sees("The outcome is unknown");
  await expect.poll(() => bot.matching("How much of A1").filter(({ buttons }) => buttons.length)).toEqual([]);
  expect(shop.calls).toHaveLength(3);
});

test("a write that is under way is too late to correct or call off, and nobody is told otherwise", async () => {
  const policy = [{ tool: "shop__purge", action: "allow" }];
  const { shop, bot, begin, approve } = await open(askingOld("sse"), { policy });
  let thread = await begin(refund());
  await approve("shop__refund");
  await bot.card("How much");
  await bot.slack.reply("U1", "7", thread);
  const [code] = /[A-Z]\d[A-Z]{2}\d[A-Z]/.exec((await bot.card("Amount: 7")).text)!;
  const corrected: [string, object] = ["shop__refund", { order: "A1", amount: 4 }];
  bot.model.push(callsAll(["withdraw_card", { code, replace: true }], corrected), says("Too late."));
  await bot.slack.mention("U1", "/shop make it 4, not 5", thread);
  await bot.sees(/too late to withdraw.*already under way, and its result follows/s);
  await bot.sees("Left as it was.");
  await bot.sees("Too late.");

  thread = await begin(calls("shop__purge"));
  expect((await bot.card("Really purge")).text).toContain("already under way");
  await bot.slack.mention("U1", "never mind", thread);
  await expect.poll(() => bot.matching("too late to withdraw")).toHaveLength(2);
  await expect.poll(() => bot.matching("Left as it was.")).toHaveLength(2);
  expect([shop.calls.length, shop.actions]).toEqual([2, ["cancel", "cancel"]]);
  expect(bot.matching(/not done|Nothing was changed|dropped that/)).toEqual([]);

  // Of two writes, the second sets out once the first has ended.
  bot.model.push(callsAll(["shop__note", {}], ["shop__refund", { order: "A2", amount: 5 }]));
  thread = await bot.slack.mention("U1", "/shop both");
  await bot.slack.click("U1", await bot.card("2 changes"), "Approve all");
  await bot.card("Tell whom?");
  await bot.slack.reply("U1", "-", thread);
  await bot.card("who: Li");
  bot.model.push(calls("shop__refund", { order: "A2", amount: 4 }), says("Too late again."));
  await bot.slack.mention("U1", "/shop make it 4, not 5", thread);
  await bot.sees("Too late again.");
  expect(bot.matching("too late to withdraw")).toHaveLength(3);
  expect(JSON.stringify(bot.model.requests.at(-1))).toContain("This follows by itself");
  await approve("who: Li");
  await bot.card("How much of A2");
  expect(shop.effects).toEqual([{ name: "note", who: "Li 13812345678" }]);
  expect(JSON.stringify([bot.matching(/./), await bot.app.db.select().from(audit)])).not.toContain(
    "13812345678",
  );
  shop.error = new Error("It broke.");
  await bot.slack.reply("U1", "5000", thread);
  await approve("Amount: 5000");
  expect((await bot.card("It broke")).text).toContain("Amount: 5000");
});

test(
  "on DingTalk, in Chinese, a read asks three times, and a bare yes needs no second card",
  slow,
  async () => {
    const { shop, bot } = await open(askingModern(), { language: "zh" }, { platforms: ["dingtalk"] });
    const say = async (on: string, text: (code: string) => string) => {
      const { code } = await eventually(async () => {
        const rows = await bot.app.db.select().from(waits);
        return rows.find(({ verdict, summary }) => !verdict && summary.includes(on)) ?? expect.fail(on);
      });
      await bot.sees(code);
      await bot.dingtalk.mention("u100", text(code));
    };
    bot.model.push(calls("shop__stock"), calls("shop__purge"), says("已清空。"));
    await bot.dingtalk.mention("u100", "/shop 盘点后清空");
    await say("Which depot?", () => "2");
    await bot.sees("服务器 shop");
    await bot.restart();
    await say("damaged", () => "否");
    await say("Go on?", (code) => `回答 ${code} 是`);
    await say("shop__purge", (code) => `同意 ${code}`);
    await say("Really purge?", () => "是");
    await bot.sees("已清空。");
    expect(shop.effects).toEqual([{ name: "stock", depot: "South", damaged: false }, { name: "purge" }]);
  },
);

test("a no ends a 2026 write without another call, and a pause holds its answer", slow, async () => {
  const { shop, bot, begin, approve } = await open(askingModern(), BANDS);
  await begin(calls("shop__purge"));
  await approve("shop__purge");
  await bot.slack.click("U1", await bot.card("Really purge?"), "2. No");
  await bot.sees(/Cancelled.*Nothing was changed/s);
  expect(await bot.app.db.select().from(writes)).toEqual([]);

  await begin(calls("shop__purge"));
  await approve("shop__purge");
  const card = await bot.card("Really purge?");
  await bot.slack.mention("U3", "/pause");
  await bot.sees(/paused/i);
  await bot.slack.click("U1", card, "1. Yes");
  await bot.sees(/Held|held/);
  expect(shop.calls).toHaveLength(2);
  bot.model.push(says("Purged."));
  await bot.slack.mention("U3", "/resume");
  await bot.sees("Purged.");
  expect(shop.effects).toEqual([{ name: "purge" }]);
});

test("an older server's question closes at /stop, at a cap and when the server gives up", slow, async () => {
  const caps = [{ tool: "shop__refund", amount: "args.amount", total: 100, per: "1h" }];
  const { shop, bot, begin } = await open(askingOld("sse"), { ...BANDS, caps });
  let thread = await begin(refund());
  await bot.card("How much");
  await bot.slack.mention("U1", "/stop", thread);
  await bot.sees("Left as it was.");

  thread = await begin(calls("shop__refund", { order: "A2", amount: 5 }));
  await bot.card("How much of A2");
  bot.model.push(says("Too much."));
  await bot.slack.reply("U1", "96", thread);
  await bot.sees("The answer was not passed on");
  await bot.sees("Too much.");

  shop.patienceMs = 1_500;
  await begin(calls("shop__refund", { order: "A3", amount: 5 }));
  await bot.sees(/outcome is unknown.*timed out/s);
  await expect.poll(() => bot.matching("How much").filter(({ buttons }) => buttons.length)).toEqual([]);
  expect([shop.calls.length, shop.actions, shop.effects]).toEqual([3, ["cancel", "cancel"], []]);
});
