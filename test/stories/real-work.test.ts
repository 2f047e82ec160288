// @module-tag slow
import { eq } from "drizzle-orm";
import { describe, expect, test } from "vitest";
import { tickets } from "../../src/plugins/tickets/schema.ts";
import { writes } from "../../src/store/schema.ts";
import { startBot } from "../support/bot.ts";
import { pdf } from "../support/documents.ts";
import { type ChatRequest, calls, callsAll, says } from "../support/model-stand-in.ts";

// The model here knows only what the bot has shown it, so a part that is dropped fails the story.

const COMPLAINT = "The headphones arrived broken. 耳机到货就是坏的。";
const RECEIPT = pdf([["收据 ORD-1001", ["Headphones", "100.00"], ["Cable", "29.90"]]]);

function clerk({ messages }: ChatRequest) {
  const heard = messages
    .filter(({ role }) => role !== "system")
    .map(({ content }) => content)
    .join("\n");
  const last = messages.at(-1);
  const called = messages.findLast(({ tool_calls }) => tool_calls)?.tool_calls.at(-1).function.name;
  const orderId = /收据 (ORD-\d+)/.exec(heard)?.[1];
  const refund = (amount?: string) =>
    ["shop__initiate_refund", { orderId, amount, ticketId: "CS-5001" }] as [string, object];
  if (last.role === "user" && last.content.endsWith("make it 80, not 100"))
    return callsAll(
      ["withdraw_card", { code: /Code (\w{6})/.exec(heard)?.[1], replace: true }],
      refund("80.00"),
    );
  if (last.role === "user")
    return heard.includes(COMPLAINT)
      ? calls("use_skill", { name: "customer-refund-handler" })
      : says("Refund what?");
  if (called === "use_skill") {
    const choices = [...heard.matchAll(/(Headphones|Cable)\D{1,4}(\d+\.\d\d)/g)].map(
      ([, item, price]) => `${item} ${price}`,
    );
    return calls("ask_user", { question: "Which item is to be refunded?", choices });
  }
  if (called === "ask_user") return calls("shop__create_support_ticket", { orderId, subject: last.content });
  if (called === "shop__create_support_ticket")
    return calls(...refund(/"answer":"\w+ ([\d.]+)"/.exec(heard)?.[1]));
  return says(`It is on its way: ${last.content}`);
}

function closer({ messages }: ChatRequest) {
  const last = messages.at(-1);
  if (last.role === "user") return calls("use_skill", { name: "ticket" });
  if (!last.content.includes("is now active")) return says("All dealt with.");
  const ids = new Set<string>(
    messages.find(({ role }) => role === "user").content.match(/T\d{11}|DEMO-\d+/g),
  );
  return callsAll(...[...ids].map((ticketNo): [string, object] => ["close_ticket", { ticketNo }]));
}

describe.for([
  { platform: "slack", user: "U1" },
  { platform: "dingtalk", user: "u100" },
] as const)("$platform", ({ platform, user }) => {
  test("a forwarded complaint with a PDF receipt leads to a question, a corrected amount and one refund", async () => {
    const policy = [{ tool: "shop__create_support_ticket", action: "allow" }];
    const bot = await startBot({ platforms: [platform], config: { demo: true, policy }, script: clerk });
    const { slack, dingtalk } = bot;
    const chat = bot[platform];
    if (platform === "slack")
      await slack.dm(user, "", {
        with: [slack.forward("U2", COMPLAINT, { with: [slack.file("receipt.pdf", RECEIPT)] })],
      });
    else
      await dingtalk.forward(user, [
        { from: "Sample customer", text: COMPLAINT },
        { from: "Sample customer", file: { name: "receipt.pdf", bytes: RECEIPT } },
      ]);

    await chat.click(user, await bot.card("Which item"), "1. Headphones 100.00");
    const first = await bot.card("amount: 100.00");
    await chat.dm(user, "make it 80, not 100");
    const second = await bot.card("amount: 80.00");
    // The old card's button, on a screen that has not been redrawn.
    await chat.click(user, first, "Approve");
    await chat.click(user, second, "Approve");
    await bot.sees(/It is on its way.*80\.00 USD for ORD-1001/);

    const refunds = await bot.app.db.select().from(writes).where(eq(writes.tool, "shop__initiate_refund"));
    expect(refunds).toMatchObject([{ args: { orderId: "ORD-1001", amount: "80.00" }, state: "done" }]);
    await chat.dm(user, "/orders ORD-1001");
    await bot.sees("Not yet refunded: 49.90");
  });

  test("a pasted table of twelve tickets leads to one card", async () => {
    const bot = await startBot({ platforms: [platform], config: { demo: true }, script: closer });
    await bot.app.db.update(tickets).set({ state: "open", status: "Open", resolvedAt: null });
    const open = () => bot.app.db.select().from(tickets).where(eq(tickets.state, "open"));
    const chosen = (await open()).slice(0, 12);
    expect(chosen).toHaveLength(12);
    const rows = [["Ticket", "Title"], ...chosen.map(({ id, title }) => [id, title])];
    if (platform === "slack") await bot.slack.mention(user, "close these", { with: [bot.slack.table(rows)] });
    else await bot.dingtalk.mention(user, `close these\n${rows.map((row) => row.join("\t")).join("\n")}`);

    const card = await bot.card();
    const shown = bot
      .matching("")
      .map(({ text }) => text)
      .join("\n");
    for (const { id } of chosen) expect(shown).toContain(id);
    await bot[platform].click(user, card, "Approve all");
    await bot.sees("All dealt with.");

    expect(bot.matching("Result: 12 ran")).toHaveLength(1);
    expect(bot.matching("").filter(({ buttons }) => buttons.length > 0)).toEqual([]);
    expect((await open()).filter(({ id }) => chosen.some((one) => one.id === id))).toEqual([]);
  });
});
