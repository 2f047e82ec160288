import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { startBot } from "../support/bot.ts";
import { ROOT } from "../support/desk.ts";
import { type ChatRequest, calls, callsAll, fails, says, stalls } from "../support/model-stand-in.ts";

const offered = (request?: ChatRequest) => request?.tools?.map((tool) => tool.function.name).sort();

test("the model sees use_skill and the opening reads, then the skill's tools, and a follow-up keeps the skill", async () => {
  const bot = await startBot({
    script: [calls("use_skill", { name: "payments" }), says("Which account?"), says("Right.")],
  });
  const asked = await bot.slack.mention("U1", "what is the balance?");
  await bot.sees("Which account?");
  await bot.slack.reply("U1", "acme", asked);
  await bot.sees("Right.");
  const withSkill = ["ask_user", "balance", "pay", "pay_safely", "use_skill"];
  const atFirst = ["get_current_time", "query_ticket_status", "search_tickets", "use_skill"];
  expect(bot.model.requests.map(offered)).toEqual([atFirst, withSkill, withSkill]);
  expect(bot.model.requests.map(({ messages }) => messages[0].content.includes("before you pay"))).toEqual([
    false,
    true,
    true,
  ]);

  // A misspelt command gets a suggestion, and a sentence reaches the model.
  for (const [text, answer] of [
    ["tiket 5", /no command \/tiket\. Did you mean .\/deskhand ticket.\?$/],
    ["asign T-5 me", /Did you mean .\/deskhand assign/],
    ["stpo", /Did you mean .\/deskhand stop/],
  ] as const) {
    await bot.slack.command("U1", `/deskhand ${text}`);
    await bot.sees(answer);
  }
  for (const text of [
    "where is my order",
    "top customers",
    "tickets from last week",
    "/etc/hosts is wrong",
  ]) {
    bot.model.push(says(`Heard: ${text}`));
    await bot.slack.command("U1", `/deskhand ${text}`);
    await bot.sees(`Heard: ${text}`);
  }
});

test("calls that are unlisted, unknown or malformed fail with what, why and what to try", async () => {
  const turn = callsAll(
    ["unlisted", { to: "x", amount: 1 }],
    ["nonsense"],
    ["pay", { to: 7 }],
    ["pay", '{"to":'],
    ["use_skill", { name: "nope" }],
  );
  const bot = await startBot({ script: [turn, says("None worked.")] });
  await bot.slack.mention("U1", "/payments go");
  await bot.sees("None worked.");
  const errors = bot.model.requests[1]!.messages.slice(-5).map(({ content }) => JSON.parse(content).error);
  expect(errors).toMatchObject([
    {
      tool: "unlisted",
      code: "not_allowed",
      why: "The skill payments may not use unlisted.",
      try: expect.stringContaining("balance"),
    },
    { tool: "nonsense", code: "not_allowed" },
    { code: "bad_arguments", why: expect.stringMatching(/to: .*amount: /) },
    { code: "bad_arguments", try: "Call again with valid JSON." },
    { code: "bad_arguments", try: expect.stringContaining("payments") },
  ]);
  expect(bot.desk.calls()).toEqual([]);
  expect(bot.slack.messages()).toHaveLength(1);
});

test("a turn's reads run side by side, and show while they run", async () => {
  const held = ["a", "b", "c"].map((account): [string, object] => ["balance", { account, how: "hold" }]);
  const bot = await startBot({ script: [callsAll(...held), says("Three balances.")] });
  await bot.slack.mention("U1", "/payments all balances");
  await expect.poll(() => bot.desk.calls()).toHaveLength(3);
  await expect.poll(() => bot.slack.messages()[0]?.tasks[0]?.title).toContain("balance");
  bot.desk.release();
  await bot.sees("Three balances.");
  expect(bot.slack.messages()).toHaveLength(1);
});

test("a long result is cut with a note, a slow read fails, and a secret goes nowhere", async () => {
  const bot = await startBot({
    config: { limits: { toolCall: "1s" } },
    env: { CRM_TOKEN: "crm-secret-0123456789" },
    script: [
      callsAll(
        ...[{ size: 50_000 }, { how: "hold" }, { how: "leak" }].map((more): [string, object] => [
          "balance",
          { account: "a", ...more },
        ]),
      ),
      says("Partly."),
    ],
  });
  await bot.slack.mention("U1", "/payments read");
  await bot.sees("Partly.");
  const [long, slow, leaked] = bot.model.requests[1]!.messages.slice(-3).map(({ content }) => content);
  expect(long.length).toBeLessThanOrEqual(8000);
  expect(long).toMatch(/of 50020 characters.*stored as/);
  expect(slow).toContain("no answer within 1 second");
  expect(leaked).toContain("The key [secret] was rejected");
  expect(JSON.stringify([bot.logs, bot.model.requests])).not.toContain("crm-secret");
});

test.for([
  {
    name: "rounds, then an answer",
    limits: {},
    stubborn: false,
    requests: 6,
    message: /So far.*limit of 5 rounds/s,
  },
  {
    name: "rounds, then a hand-off",
    limits: {},
    stubborn: true,
    requests: 6,
    message: /hand this to a person/,
  },
  { name: "tokens", limits: { runTokens: 10 }, stubborn: true, requests: 1, message: /limit of 10 tokens/ },
  { name: "time", limits: { runTime: "1s" }, stubborn: true, requests: 1, message: /time limit of 1 second/ },
])(
  "a run that never ends stops at its limit of $name",
  async ({ name, limits, stubborn, requests, message }) => {
    const bot = await startBot({
      config: { limits },
      async script({ tools }) {
        if (name === "time") await new Promise((resolve) => setTimeout(resolve, 1100));
        return tools || stubborn ? calls("balance", { account: "a" }) : says("So far: nothing.");
      },
    });
    await bot.slack.mention("U1", "/payments loop");
    await bot.sees(message);
    expect(bot.model.requests.length).toBeLessThanOrEqual(requests);
    expect(bot.desk.calls()).toHaveLength(Math.min(bot.model.requests.length, 5));
  },
);

test("switching skills for ever is bounded too", async () => {
  const bot = await startBot({ script: () => calls("use_skill", { name: "payments" }) });
  await bot.slack.mention("U1", "loop");
  await bot.sees("hand this to a person");
  expect(bot.model.requests).toHaveLength(3 + 5 + 1);
});

test("a silent, broken or empty model ends its run with a message, and later requests are valid", async () => {
  const script = [stalls("Half an ans"), fails(401, "no"), says(""), says(""), says("Back again.")];
  const bot = await startBot({ config: { limits: { modelSilence: "1s" } }, script });
  const asked = await bot.slack.mention("U1", "one");
  const runId = /Run ([\w-]+)/.exec((await bot.sees("silent for 1 second")).text)![1];
  expect(bot.logs).toContainEqual(expect.objectContaining({ level: "error", runId }));
  for (const text of ["two", "three", "four"]) await bot.slack.mention("U1", text, asked);
  await bot.sees("Back again.");
  expect(bot.matching("could not get an answer")).toHaveLength(2);
  expect(bot.matching("Half an ans")).toEqual([]);
});

test("a message that is too long or too many is refused, and starts no run", async () => {
  const bot = await startBot({
    config: { limits: { messagesPerMinute: 2 } },
    script: [says("One."), says("Two."), says("Theirs.")],
  });
  await bot.slack.mention("U1", "x".repeat(40_001));
  await bot.sees("limit of 40,000 characters");
  for (const answer of ["One.", "Two.", "limit of 2 messages a minute"]) {
    await bot.slack.mention("U1", "a NUL \0 and half an emoji \ud83d");
    await bot.sees(answer);
  }
  await bot.slack.mention("U2", "hello");
  await bot.sees("Theirs.");
});

test("with no model, commands work, and anything else gets help", async () => {
  const bot = await startBot();
  for (const [text, answer] of [
    ["hello there", /\/weekly-report.*OPENAI_MODEL/s],
    ["/nonsense", /There is no command \/nonsense/],
    ["/assign", /Usage: .@Deskhand \/assign TICKET/],
    ["/payments", /needs a model/],
    ["／TICKET T-404", /T-404/],
    ["/weekly-report上周", /周报/],
  ] as const) {
    const { thread } = await bot.slack.mention("U1", text);
    await expect.poll(() => bot.slack.messages("C1", thread)[0]?.text).toMatch(answer);
  }
  await bot.slack.command("U1", "/deskhand help", { channel: "COUT" });
  await expect.poll(() => JSON.stringify(bot.slack.ephemerals)).toContain("/deskhand assign TICKET");
});

test("a workflow runs its steps in order, and stops at a denial", async () => {
  const bot = await startBot({
    files: {
      "skills/settle/SKILL.md":
        "---\nname: settle\ndescription: Pay and check.\ntools: [pay, balance]\n---\nPay.",
      "skills/settle/workflow.yaml": `inputs: [{ name: who }]
steps:
  - { tool: pay, args: { to: "{{ input.who }}", amount: 1 } }
  - { tool: balance, args: { account: "{{ input.who }}" } }`,
    },
  });
  await bot.slack.command("U1", "/settle other");
  await bot.slack.click("U1", await bot.card("to other"), "Deny");
  await bot.slack.command("U1", "/settle acme");
  const card = await bot.card("to acme");
  await bot.slack.click("U1", card, "Approve");
  expect((await bot.sees("private balance of acme")).thread).toBe(card.ts);
  expect(bot.desk.calls().map(({ tool }) => tool)).toEqual(["pay", "balance"]);
});

test("plain words reach the report, in the asker's language", async () => {
  const bot = await startBot({
    script: ({ tools }) => (tools ? calls("use_skill", { name: "weekly-report" }) : says("{}")),
  });
  await bot.slack.mention("U1", "帮我写本周周报");
  await bot.sees("周报");
  await bot.slack.mention("U1", "what did we get done last week?");
  await bot.sees("Weekly report");
});

test("the README's skill loads beside a broken one, which is reported", async () => {
  const skill = /```markdown\n(.*?)```/s.exec(readFileSync(`${ROOT}/README.md`, "utf8"))![1]!;
  const files = {
    "skills/triage/SKILL.md": skill,
    "skills/broken/SKILL.md": "---\nname: broken\ntools: [\n---\n",
  };
  const bot = await startBot({ files, script: [says("Nothing is open.")] });
  await bot.slack.command("U1", "/triage");
  await bot.sees("Nothing is open.");
  expect(offered(bot.model.requests[0])).toEqual([
    "ask_user",
    "assign_ticket",
    "search_tickets",
    "use_skill",
  ]);
  expect(bot.logs).toContainEqual(
    expect.objectContaining({ level: "error", msg: expect.stringMatching(/broken.SKILL\.md:\d/) }),
  );
});
