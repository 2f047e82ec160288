import { readFileSync } from "node:fs";
import { onTestFinished } from "vitest";
import { parse } from "yaml";
import { startBot } from "./bot.ts";
import { ROOT } from "./desk.ts";
import { startShop } from "./mcp/index.ts";
import { type ChatRequest, calls, says } from "./model-stand-in.ts";

/** Every YAML block of the policy page, as one config. */
export const DOCUMENTED = parse(
  [...readFileSync(`${ROOT}/docs/policy.md`, "utf8").matchAll(/```yaml\n(.*?)```/gs)]
    .map(([, yaml]) => yaml)
    .join(""),
);

const text = { type: "string" };
const TOOLS = [
  {
    name: "get_order_details",
    description: "Look up an order.",
    inputSchema: { type: "object", properties: { orderId: text } },
  },
  {
    name: "initiate_refund",
    description: "Refund an order.",
    inputSchema: {
      type: "object",
      properties: { orderId: text, amount: text },
      required: ["orderId", "amount"],
    },
  },
];

/** Turns "/refunds A1 600" into that refund, and then repeats what it is told. */
function refundingModel({ messages }: ChatRequest) {
  const { role, content } = messages.at(-1);
  const [, orderId, amount] = /refunds (\S+) (\S+)$/.exec(content) ?? [];
  return role === "user" && amount
    ? calls("shop__initiate_refund", { orderId, amount })
    : says(`Model saw: ${content}`);
}

/**
 * The documented policy on both platforms, over a real MCP shop. Finance is mei (U2 and u200), U3 and U4.
 * U1 and u100 are support.
 */
export async function startFinance(config: object = {}) {
  const shop = await startShop("http");
  onTestFinished(shop.close);
  shop.set({
    tools: TOOLS,
    result: { content: [{ type: "text", text: '{"total":"750.00","phone":"13800138000"}' }] },
  });
  const bot = await startBot({
    platforms: ["slack", "dingtalk"],
    script: refundingModel,
    config: {
      ...DOCUMENTED,
      mcpServers: { shop: { ...shop.config, readOnly: ["get_order_details"] } },
      ...config,
    },
    files: {
      "skills/refunds/SKILL.md":
        "---\nname: refunds\ndescription: Refund orders.\ntools: [shop__*]\n---\nRefund.",
    },
  });
  bot.slack.setGroup("S1", ["U3", "U4"]);
  return Object.assign(bot, { shop, refunds: () => shop.calls("initiate_refund") });
}
