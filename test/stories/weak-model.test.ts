import { expect, test } from "vitest";
import { startBot } from "../support/bot.ts";
import { calls, says } from "../support/model-stand-in.ts";

const PAY = calls("pay", { to: "acme", amount: 5 });
const READ = calls("balance", { account: "main" });
const lastSent = (bot, at: number) => bot.model.requests[at].messages.at(-1).content;
const offered = (bot, at: number) => bot.model.requests[at].tools.map((tool) => tool.function.name);

test("a promise, a false claim or a call in text is sent back once, and what stays untrue is corrected", async () => {
  const asText = says('{"name": "pay", "arguments": {"to": "acme", "amount": 7}}');
  const claim = says("I have initiated the payment.");
  const bot = await startBot({ script: [says("I will send it now."), PAY, claim, claim, asText, asText] });
  await bot.slack.mention("U1", "/payments pay acme 5");
  await bot.card("Pay 5 to acme");
  expect(lastSent(bot, 1)).toContain("made no call");

  await bot.slack.mention("U2", "/payments pay acme 6");
  await bot.sees("made no change");

  await bot.slack.mention("U2", "/payments pay acme 7");
  await bot.sees("could not get an answer");
  expect(lastSent(bot, 5)).toContain("call as text");
  expect(bot.matching("Approval needed")).toHaveLength(1);
  expect(bot.matching("arguments")).toEqual([]);
  expect(bot.desk.calls()).toEqual([]);
});

test("a model that repeats a read is told so, and what it found is said even if it never does", async () => {
  const bot = await startBot({
    script: [READ, READ, says("")],
    config: { limits: { rounds: 2 } },
  });
  await bot.slack.mention("U1", "/payments what is the balance?");
  await bot.sees("could not finish");
  const result = lastSent(bot, 1);
  expect(lastSent(bot, 2)).toBe(`${result}\n${lastSent(bot, 2).match(/\[You had this result.*/)?.[0]}`);
  expect(bot.matching("could not finish")).toEqual(bot.matching(result));
});

test("calling a skill's first read chooses the skill, and no write is offered that way", async () => {
  const skill = `---
name: payments
description: Read balances and pay people.
tools: [balance, pay]
metadata: { opens-with: balance pay }
---
Pay only what the balance covers.
`;
  const bot = await startBot({
    script: [PAY, READ, PAY],
    files: { "skills/payments/SKILL.md": skill },
  });
  await bot.slack.mention("U1", "pay acme 5");
  await bot.card("Pay 5 to acme");
  expect(offered(bot, 0)).toEqual(expect.arrayContaining(["balance", "use_skill"]));
  expect(offered(bot, 0)).not.toContain("pay");
  expect(lastSent(bot, 1)).toContain("No skill is active");
  expect(bot.model.requests[2].messages[0].content).toContain("Pay only what the balance covers.");
  expect(bot.desk.calls().map(({ tool }) => tool)).toEqual(["balance"]);
});
