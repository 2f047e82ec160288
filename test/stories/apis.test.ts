import { expect, test } from "vitest";
import { answers, BILLING_YAML, startApi } from "../support/billing-api.ts";
import { startBot } from "../support/bot.ts";
import { calls, says } from "../support/model-stand-in.ts";

const TOKEN = "t0ken-of-billing";

test("an API's read runs at once, its write waits for a yes, and one with no answer is unknown", async () => {
  const [api, down] = [await startApi(), await startApi()];
  await down.close();
  const operations = ["getInvoice", "voidInvoice"];
  const bot = await startBot({
    config: {
      apis: {
        billing: {
          openapi: "./billing.yaml",
          url: api.url,
          headers: { Authorization: `Bearer ${TOKEN}` },
          operations,
        },
        stock: { openapi: `${down.url}/stock.json`, operations: ["*"] },
      },
    },
    files: {
      "billing.yaml": BILLING_YAML,
      "skills/billing/SKILL.md":
        "---\nname: billing\ndescription: Invoices.\ntools: [billing__*]\n---\nHelp.",
    },
    script: [
      calls("billing__getInvoice", { id: 7 }),
      calls("billing__voidInvoice", { id: 7, reason: "twice" }),
    ],
  });
  api.replies.push(answers(200, `{"total":12,"by":"${TOKEN}"}`));
  await bot.slack.mention("U1", "/billing void invoice 7");
  const card = await bot.card("Void an invoice (POST /invoices/7/void)");
  expect(bot.lastResult()).toBe('HTTP 200 OK\nBody: {"total":12,"by":"[hidden]"}');
  expect(api.received).toHaveLength(1);

  await bot.restart();
  bot.model.push(says("Voided."));
  await bot.slack.click("U1", card, "Approve");
  await bot.sees("Voided.");
  expect(api.received[1]).toMatchObject({
    ...{ method: "POST", url: "/invoices/7/void", body: '{"reason":"twice"}' },
    headers: { authorization: `Bearer ${TOKEN}`, "idempotency-key": expect.any(String) },
  });

  api.replies.push(answers(502));
  bot.model.push(calls("billing__voidInvoice", { id: 8, reason: "wrong" }));
  await bot.slack.mention("U1", "/billing void invoice 8");
  await bot.slack.click("U1", await bot.card("/invoices/8/void"), "Approve");
  await bot.sees("The outcome is unknown");
  expect(api.received.map(({ url }) => url)).toEqual(["/invoices/7", "/invoices/7/void", "/invoices/8/void"]);
});
