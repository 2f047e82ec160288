// @module-tag slow
import { expect, test } from "vitest";
import { startBot } from "../support/bot.ts";
import { calls, says } from "../support/model-stand-in.ts";

test.for([
  { platform: "slack", user: "U1" },
  { platform: "dingtalk", user: "u100" },
] as const)(
  "$platform: the model checks the order, opens a ticket and refunds",
  async ({ platform, user }) => {
    const orderId = "ORD-1001";
    const bot = await startBot({
      platforms: [platform],
      config: { demo: true },
      script: [
        calls("use_skill", { name: "customer-refund-handler" }),
        calls("shop__get_recent_orders"),
        calls("shop__get_order_details", { orderId }),
        calls("shop__create_support_ticket", { orderId, subject: "Broken headphones" }),
        calls("shop__initiate_refund", { orderId, amount: "100.00", ticketId: "CS-5001" }),
        says("It is on its way."),
      ],
    });
    const chat = bot[platform];
    await chat.mention(user, "my headphones arrived broken, please refund 100");
    await chat.click(user, await bot.card("Broken headphones"), "Approve");
    const card = await bot.card("100.00");
    expect(card.text).toMatch(/Order total\W+129\.90 USD/);
    await chat.click(user, card, "Approve");
    await bot.sees("It is on its way.");
    expect(bot.lastResult()).toMatch(/RF-7001: 100\.00 USD for ORD-1001, expected by \d{4}-/);

    await chat.mention(user, `/orders ${orderId}`);
    await bot.sees("Not yet refunded: 29.90");
  },
);

test.for([
  {
    platform: "slack",
    user: "U1",
    language: "en",
    approve: "Approve",
    list: "6 orders, showing 6",
    done: /750\.00 USD is on its way.* by \d{4}-\d\d-\d\d.*CS-5001/,
    refusals: [
      "already been refunded",
      "not been delivered",
      "window closed on",
      "was cancelled",
      "no order ORD-2001",
    ],
  },
  {
    platform: "dingtalk",
    user: "u100",
    language: "zh",
    approve: "批准",
    list: "共 6 个订单",
    done: /已为你退款 750\.00 CNY，预计 \d{4}-\d\d-\d\d.*CS-5001/,
    refusals: ["已经全额退款", "还没有签收", "截止，无法退款", "已取消，没有", "没有订单 ORD-2001"],
  },
] as const)("$platform: /refund needs no model, outlives a restart, and says why not", async (story) => {
  const { platform, user, language, approve } = story;
  const bot = await startBot({ platforms: [platform], config: { demo: true, language } });
  const chat = bot[platform];
  await chat.mention(user, "/orders");
  await bot.sees(story.list);

  await chat.mention(user, "/refund ord-1002");
  await chat.click(user, await bot.card("subject"), approve);
  const card = await bot.card("amount");
  await bot.restart();
  await chat.click(user, card, approve);
  await bot.sees(story.done);

  for (const [index, order] of ["1002", "1003", "1004", "1006", "2001"].entries()) {
    await chat.mention(user, `/refund ORD-${order}`);
    await bot.sees(story.refusals[index]!);
  }
  expect(bot.matching("").filter(({ buttons }) => buttons.length > 0)).toEqual([]);
});
