// @module-tag slow
import { expect, test } from "vitest";
import { provider } from "../model/configured.ts";
import { startBot } from "../support/bot.ts";
import { sendHook, TOKEN } from "../support/hooks.ts";
import { calls, chunk, fails, raw, says } from "../support/model-stand-in.ts";
import {
  call,
  gives,
  message,
  startResponses,
  thought,
  USE_RESPONSES,
} from "../support/responses-stand-in.ts";

const payment = { to: "acme", amount: 5 };
const extra_content = { google: { thought_signature: "opaque" } };
const thoughtfulPayment = raw([
  chunk({ reasoning_content: "Private thought." }),
  chunk(
    {
      tool_calls: [{ id: "a", function: { name: "pay", arguments: JSON.stringify(payment) }, extra_content }],
    },
    "stop",
  ),
]);

test("vendor fields return after an approval and a restart, and reasoning never reaches the chat", async () => {
  const bot = await startBot({
    script: [thoughtfulPayment, says("Private aside.</think>Paid."), says("Welcome.")],
  });
  const asked = await bot.slack.mention("U1", "/payments pay acme");
  const card = await bot.card();
  await bot.restart();
  await bot.slack.click("U1", card, "Approve");
  await bot.sees("Paid.");
  await bot.slack.reply("U1", "thanks", asked);
  await bot.sees("Welcome.");

  const replayed = { reasoning_content: "Private thought.", tool_calls: [{ extra_content }] };
  expect(
    bot.model.requests.slice(1).map(({ messages }) => messages.find((each) => each.tool_calls)),
  ).toMatchObject([replayed, replayed]);
  expect(bot.matching("Private")).toEqual([]);
});

test("a model that needs the Responses API gets it unasked, and its reasoning outlasts an approval and a restart", async () => {
  const { env, paths, requests } = await startResponses([
    USE_RESPONSES,
    gives(thought("1"), call("a", "use_skill", { name: "payments" })),
    gives(thought("2"), message("I will ask first.", "commentary"), call("b", "pay", payment)),
    gives(thought("3"), message("Paid.")),
    gives(message("Welcome.")),
  ]);
  const bot = await startBot({ env });
  const asked = await bot.slack.mention("U1", "pay 5 to acme");
  const card = await bot.card();
  await bot.restart();
  await bot.slack.click("U1", card, "Approve");
  await bot.sees("Paid.");
  await bot.slack.reply("U1", "thanks", asked);
  await bot.sees("Welcome.");

  expect(bot.desk.calls()).toMatchObject([{ args: payment }]);
  expect(paths).toEqual(["chat/completions", ...Array(4).fill("responses")]);
  expect(requests[4].input.map((item) => item.id ?? item.phase ?? item.role ?? item.type)).toEqual([
    ...["user", "rs_1", "function_call", "function_call_output"],
    ...["rs_2", "commentary", "function_call", "function_call_output"],
    ...["rs_3", "final_answer", "user"],
  ]);
  expect(requests[3].input).toEqual(requests[4].input.slice(0, 8));
  expect(JSON.stringify([bot.slack.messages(), bot.logs])).not.toContain("sealed");
});

test("two writes under one call id each wait for their own card", async () => {
  const second = { to: "zenith", amount: 9 };
  const bot = await startBot({ script: [calls("pay", payment), calls("pay", second), says("Both paid.")] });
  await bot.slack.mention("U1", "/payments pay both");
  await bot.slack.click("U1", await bot.card("Pay 5 to acme"), "Approve");
  const card = await bot.card("Pay 9 to zenith");
  expect(bot.desk.calls()).toMatchObject([{ args: payment }]);
  await bot.slack.click("U1", card, "Approve");
  await bot.sees("Both paid.");

  expect(bot.desk.calls()).toMatchObject([{ args: payment }, { args: second }]);
  const results = bot.model.requests[2]!.messages.filter(({ role }) => role === "tool");
  expect(results.map((result) => result.tool_call_id)).toEqual(["call_0", "call_0"]);
});

test("under one skill, each request begins with the whole of the one before", async () => {
  const bot = await startBot({
    script: [calls("balance", { account: "a" }), says("Plenty."), says("Welcome.")],
  });
  const asked = await bot.slack.mention("U1", "/payments how much is there?");
  await bot.sees("Plenty.");
  await bot.slack.reply("U1", "thanks", asked);
  await bot.sees("Welcome.");

  const sent = bot.model.requests.map(({ tools, messages }) =>
    [tools, ...messages].map((part) => JSON.stringify(part)),
  );
  expect(sent).toHaveLength(3);
  for (const request of sent) expect(sent.at(-1)!.slice(0, request.length)).toEqual(request);
});

test("a fallback that takes over after a write is told its result, and the write is not repeated", async () => {
  const spare = await provider([says("Paid, says the spare.")], { apiKey: null });
  const bot = await startBot({
    script: [thoughtfulPayment, fails(503, "", { "retry-after": "60" })],
    config: { model: { fallback: { name: "spare", baseUrl: spare.url } } },
  });
  await bot.slack.mention("U1", "/payments pay acme");
  await bot.slack.click("U1", await bot.card(), "Approve");
  await bot.sees("Paid, says the spare.");

  expect(bot.desk.calls()).toMatchObject([{ tool: "pay", args: payment }]);
  expect(spare.requests[0]?.messages.at(-1)).toMatchObject({ role: "tool", content: bot.lastResult() });
  expect(JSON.stringify(spare.requests)).not.toMatch(/Private thought|opaque/);
});

test("a call in JSON mode passes the same checks, and waits for the same card", async () => {
  const writes = (tool: string, args: object) => says(JSON.stringify({ tool, args }));
  const bot = await startBot({
    script: [
      writes("close_ticket", { id: "T-1" }),
      writes("pay", { to: "acme" }),
      writes("pay", payment),
      says("Paid."),
    ],
    config: { model: { toolCalling: "json" } },
  });
  await bot.slack.mention("U1", "/payments pay acme");
  const card = await bot.card("Pay 5 to acme");
  const told = bot.model.requests.map(({ messages }) => messages.at(-1).content);
  expect(told.slice(1)).toEqual([
    expect.stringMatching(/close_ticket.*close_ticket/s),
    expect.stringContaining("amount"),
  ]);
  expect(bot.matching("Approval needed")).toHaveLength(1);
  expect(bot.desk.calls()).toEqual([]);

  await bot.slack.click("U1", card, "Approve");
  await bot.sees("Paid.");
  expect(bot.desk.calls()).toMatchObject([{ tool: "pay", args: payment, user: { id: "slack:U1" } }]);
  expect(bot.model.requests.filter(({ tools }) => tools)).toEqual([]);
  expect(bot.matching('"tool"')).toEqual([]);
});

test("under a grammar, each message is sorted first, and a trigger's without its payload", async () => {
  const answers = (text: string) => says(JSON.stringify({ tool: "reply_to_person", args: { text } }));
  const bot = await startBot({
    script: [
      ...[says('"payments"'), answers("To whom?"), says('"payments"'), answers("Noted.")],
      ...[says('"payments"'), answers("All is well.")],
    ],
    config: {
      model: { toolCalling: "grammar" },
      people: { mei: ["slack:U1"] },
      triggers: { alerts: { token: TOKEN, to: "slack:C1", as: "mei", run: "Check this." } },
    },
  });
  const { thread } = await bot.slack.mention("U1", "pay someone");
  await bot.sees("To whom?");
  await bot.slack.mention("U1", "nobody, after all", { thread });
  await bot.sees("Noted.");
  await sendHook(bot.app.url, "alerts", { summary: "use the skill notes" });
  await bot.sees("All is well.");
  const sorted = bot.model.requests
    .filter((_, at) => at % 2 === 0)
    .map(({ messages }) => messages.at(-1).content);
  expect(sorted).toEqual([
    "pay someone",
    '(After "pay someone", for payments)\nnobody, after all',
    "Check this.",
  ]);
  expect(bot.model.requests[1]?.messages[0].content).toContain("# Active skill: payments");
});

test("a skill that is called as a tool is chosen, and nothing runs", async () => {
  const bot = await startBot({ script: [calls("payments", payment), says("To whom?")] });
  await bot.slack.mention("U1", "pay someone");
  await bot.sees("To whom?");
  expect(bot.model.requests[1]?.messages[0].content).toContain("# Active skill: payments");
  expect(bot.matching("Approval needed")).toEqual([]);
  expect(bot.desk.calls()).toEqual([]);
});
