// @module-tag slow
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startBot } from "../support/bot.ts";
import { ROOT } from "../support/desk.ts";
import { GET_ORDER, REFUND, type ShopKind, startShop } from "../support/mcp/index.ts";
import { calls, says } from "../support/model-stand-in.ts";

const skill = (name: string, tools: string) => ({
  [`skills/${name}/SKILL.md`]: `---\nname: ${name}\ndescription: Use the ${name}.\ntools: [${tools}]\n---\nHelp.`,
});

async function askForRefund(kind: ShopKind) {
  const shop = await startShop(kind);
  onTestFinished(shop.close);
  const bot = await startBot({
    config: { mcpServers: { shop: shop.config, dead: { command: "no-such-program-here" } } },
    files: skill("shop", "get_order, refund"),
    script: [calls("shop__get_order", { order: "A1" }), calls("shop__refund", { order: "A1", amount: 5 })],
  });
  await bot.slack.mention("U1", "/shop refund A1");
  return { shop, bot, card: await bot.card() };
}

test.for(["stdio", "http", "sse"] as const)(
  "%s: a write approved after a server restart runs once, beside a dead server",
  async (kind) => {
    const { shop, bot, card } = await askForRefund(kind);
    await shop.restart();
    bot.model.push(says("Refunded."));
    await bot.slack.click("U1", card, "Approve");
    await bot.sees("Refunded.");
    expect(shop.calls()).toMatchObject([
      { tool: "get_order" },
      { tool: "refund", user: "slack:U1", idempotencyKey: expect.any(String) },
    ]);
    expect(await (await fetch(`${bot.app.url}/readyz`)).json()).toMatchObject({
      ready: true,
      mcpServers: { dead: { ready: false } },
    });
    await bot.app.stop();
    if (kind === "stdio") expect(shop.connections()).toBe(0);
  },
);

test("a server that dies inside a write leaves it unknown", async () => {
  const { shop, bot, card } = await askForRefund("stdio");
  shop.failNext("crash");
  await bot.slack.click("U1", card, "Approve");
  await bot.sees("The outcome is unknown");
  expect(shop.calls("refund")).toHaveLength(1);
});

test.for([
  { tools: [GET_ORDER], why: "is no longer offered" },
  {
    tools: [GET_ORDER, { ...REFUND, inputSchema: { ...REFUND.inputSchema, required: ["order"] } }],
    why: "has changed",
  },
])("a pending approval is voided when its tool $why", async ({ tools, why }) => {
  const { shop, bot, card } = await askForRefund("http");
  bot.model.push(says("Please ask again."));
  shop.setTools(tools);
  await bot.sees("Please ask again.");
  expect(bot.slack.messages()[0]).toMatchObject({ buttons: [], text: expect.stringContaining(why) });
  await bot.slack.click("U1", card, "Approve");
  await expect.poll(() => bot.slack.ephemerals).toHaveLength(1);
  expect(shop.calls("refund")).toEqual([]);
});

test("the real filesystem server: a read runs at once, and a write waits for its button", async () => {
  const server = join(ROOT, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
  const bot = await startBot({
    config: {
      mcpServers: { files: { command: process.execPath, args: [server, "notes"], trustAnnotations: true } },
    },
    files: { ...skill("files", "read_text_file, write_file"), "notes/in.txt": "the first draft" },
    script: [],
  });
  const [source, copy] = ["in.txt", "out.txt"].map((name) => join(bot.desk.dir, "notes", name));
  bot.model.push(
    calls("files__read_text_file", { path: source }),
    calls("files__write_file", { path: copy, content: "final" }),
    says("Saved."),
  );
  await bot.slack.mention("U1", "/files finish the draft");
  const card = await bot.card("content: final");
  expect(bot.lastResult()).toBe("the first draft");
  expect(existsSync(copy!)).toBe(false);
  await bot.slack.click("U1", card, "Approve");
  await bot.sees("Saved.");
  expect(readFileSync(copy!, "utf8")).toBe("final");
});
