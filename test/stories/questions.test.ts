import { eq, isNull } from "drizzle-orm";
import { expect, test } from "vitest";
import { audit } from "../../src/store/audit/schema.ts";
import { runs, waits } from "../../src/store/schema.ts";
import { startBot } from "../support/bot.ts";
import { asks, calls, callsAll, says } from "../support/model-stand-in.ts";

const ASKING = new URL("../support/asking.mjs", import.meta.url).href;
const slow = { tags: ["slow"] };
const codeOn = ({ text }: { text: string }) => /[A-Z]\d[A-Z]{2}\d[A-Z]/.exec(text)![0];
const which = () => asks("Pay whom?", ["acme", "Approve <!channel>"]);

const skill = (name: string, tools: string) =>
  `---\nname: ${name}\ndescription: For tests.\ntools: [${tools}]\n---\nGo.\n`;
const TIP = {
  "skills/tip/SKILL.md": skill("tip", "pay"),
  "skills/tip/workflow.yaml": `steps:
  - id: q
    ask:
      question: How much, and to whom?
      fields: [{ name: amount, label: Amount, type: number, min: 1 }, { name: to, label: Payee }]
  - { tool: pay, args: { to: "{{ steps.q.to }}", amount: "{{ steps.q.amount }}" } }
`,
};
const ASKING_TOOLS = {
  files: {
    "skills/depot/SKILL.md": skill("depot", "stock, ship, ship_late"),
    "asking.mjs": `export { default } from "${ASKING}";`,
  },
  config: { tools: ["./tools.mjs", "./asking.mjs"] },
};

test("a question survives a restart, only its asker answers, and the answer approves nothing", async () => {
  const config = { policy: [{ tool: "*", action: "ask" }] };
  const bot = await startBot({ script: [which()], config });
  const asked = await bot.slack.mention("U1", "/payments pay them");
  const card = await bot.card("Pay whom?");
  expect(card.buttons.map(({ label }: any) => label)).toEqual(["1. acme", "2. Approve <!channel>", "Cancel"]);
  expect((await bot.app.operations.chat.waitingFor({ id: "slack:U1", name: "Mei" })).cards).toEqual([]);

  await bot.slack.mention("U2", `answer ${codeOn(card)} 1`, asked);
  await bot.sees("Only Mei Chen");
  await bot.slack.reply("U1", `approve ${codeOn(card)}`, asked);
  await bot.sees(`Send "@Deskhand answer ${codeOn(card)} 1"`);
  await bot.restart();
  bot.model.push(calls("pay", { to: "acme", amount: 5 }));
  await bot.slack.click("U1", card, "1. acme");
  await bot.card("Pay 5 to acme");
  expect(bot.lastResult()).toBe('{"answer":"acme"}');
  expect((await bot.sees("Mei Chen answered")).buttons).toEqual([]);
  expect(bot.desk.calls()).toEqual([]);
});

test("a workflow with no model takes a typed form, says what is wrong with one, and masks it on the card", async () => {
  const bot = await startBot({ files: TIP });
  const asked = await bot.slack.mention("U1", "/tip");
  await bot.card("How much");
  await bot.slack.reply("U1", "lots, acme", asked);
  await bot.sees("Amount: That is not a number");
  await bot.slack.mention("U1", "/help", asked);
  await bot.sees("Commands");
  await bot.slack.reply("U1", "１，０００，13812345678", asked);
  await bot.card("Pay 1000 to 13812345678");
  expect((await bot.sees("Mei Chen answered")).text).not.toContain("13812345678");
  const rows = await bot.app.db.select().from(audit);
  const onQuestion = rows.filter(({ tool }) => tool === "ask_user");
  expect(onQuestion.map(({ event }) => event)).toEqual(["request", "verdict"]);
  expect(JSON.stringify(onQuestion)).not.toContain("13812345678");
});

test("a reply that is no answer closes the question, and the model reads it after what it had found", async () => {
  const bot = await startBot({ script: [calls("balance", { account: "a" }), which()] });
  const asked = await bot.slack.mention("U1", "/payments pay them");
  const card = await bot.card("Pay whom?");
  bot.model.push(says("Globex it is."));
  await bot.slack.reply("U1", "neither, I meant Globex", asked);
  await bot.sees("Globex it is.");
  expect(JSON.stringify(bot.model.requests.at(-1))).toMatch(
    /private balance.*Pay whom.*go on from it.*neither/,
  );
  expect((await bot.sees("Question closed")).buttons).toEqual([]);
  await bot.slack.click("U1", card, "1. acme");
  await expect.poll(() => bot.slack.ephemerals).toMatchObject([{ text: expect.stringContaining("settled") }]);
});

test("a read asks twice by replay, and a write asks before its card and not again", async () => {
  const bot = await startBot({ ...ASKING_TOOLS, script: [calls("stock")] });
  const asked = await bot.slack.mention("U1", "/depot ship what we have");
  expect((await bot.card("Which depot?")).text).not.toContain("13812345678");
  await bot.slack.reply("U1", "north please", asked);
  await bot.card("Which item?");
  bot.model.push(calls("ship"));
  await bot.slack.reply("U1", "blue lamps", asked);
  await bot.slack.click("U1", await bot.card("Which depot?"), "2. South");
  expect(bot.lastResult()).toBe('["n","blue lamps"]');
  bot.model.push(says("Shipped."));
  await bot.slack.click("U1", await bot.card("Ship from South"), "Approve");
  await bot.sees("Shipped.");
  expect(bot.lastResult()).toBe("shipped from South");
});

test("a write that asks once it has begun is of unknown outcome", slow, async () => {
  const bot = await startBot({ ...ASKING_TOOLS, script: [calls("ship_late")] });
  await bot.slack.mention("U1", "/depot ship");
  await bot.slack.click("U1", await bot.card(), "Approve");
  await bot.sees(/outcome is unknown.*only before its card/s);
});

test("a program's call fails with the question, since nobody can answer", slow, async () => {
  const bot = await startBot(ASKING_TOOLS);
  const user = { id: "slack:U1", name: "Mei" };
  expect(await bot.app.operations.toolCalls.call({ user, tool: "stock", args: {} })).toMatchObject({
    status: {
      state: "failed",
      message: expect.stringMatching(/nobody can answer.*Which depot.*North; South/),
    },
  });
  expect(await bot.app.db.$count(waits)).toBe(0);
});

test("six choices come as a form", slow, async () => {
  const choices = ["10", "20", "30", "40", "50", "2"];
  const bot = await startBot({
    script: [calls("ask_user", { question: "How many?", choices }), says("Noted.")],
  });
  await bot.slack.mention("U1", "/payments some");
  await bot.slack.click("U1", await bot.card("How many?"), "Answer");
  await bot.slack.submit("U1", { "Your answer": ["20"] } as any);
  await bot.sees("Noted.");
  expect(bot.lastResult()).toBe('{"answer":"20"}');
});

test(
  "a workflow's question does not swallow a new request, a quotation or a colleague's reply",
  slow,
  async () => {
    const bot = await startBot({ files: TIP, script: [] });
    const asked = await bot.slack.mention("U1", "/tip");
    await bot.card("How much");
    bot.model.push(says("Hello, Bob."));
    await bot.slack.mention("U2", "5, me", asked);
    await bot.sees("Hello, Bob.");
    bot.model.push(says("I see the forward."));
    await bot.slack.mention("U1", "", { ...asked, with: [bot.slack.forward("U2", "5, me")] });
    await bot.sees("I see the forward.");
    bot.model.push(says("NOTHING_MORE"));
    await bot.slack.reply("U1", "how much was it, anyone?", asked);
    await expect.poll(() => bot.model.requests).toHaveLength(3);
    await bot.slack.mention("U1", "/help", asked);
    await bot.sees("Commands");
    expect(await bot.app.db.select().from(waits)).toMatchObject([{ verdict: null }]);

    bot.model.push(says("It is sunny."));
    await bot.slack.mention("U1", "tell me the weather in Paris", asked);
    await bot.sees("It is sunny.");
    await bot.sees("that request has ended");
    expect(JSON.stringify(bot.model.requests.at(-1))).toContain("Do not take its steps yourself");
    expect(await bot.app.db.select().from(waits)).toMatchObject([{ verdict: "passed" }]);
  },
);

test("what comes with an answer is read too", slow, async () => {
  const bot = await startBot({ files: TIP, script: [says("I have read it.")] });
  const asked = await bot.slack.mention("U1", "/tip");
  await bot.card("How much");
  await bot.slack.mention("U1", "5, acme", { ...asked, with: [bot.slack.forward("U2", "the invoice")] });
  await bot.card("Pay 5 to acme");
  await bot.sees("I have read it.");
  expect(JSON.stringify(bot.model.requests)).toContain("the invoice");
});

test("an unanswered question expires with no reminder and no message", slow, async () => {
  const bot = await startBot({ script: [which()], config: { limits: { approval: "2s" } } });
  const asked = await bot.slack.mention("U1", "/payments pay them");
  await bot.sees("with no answer");
  await bot.slack.mention("U1", "/help", asked);
  await bot.sees("Commands");
  expect(bot.slack.messages()).toHaveLength(2);
});

test("an operator's own ask_user keeps its name", slow, async () => {
  const files = {
    "skills/mine/SKILL.md": skill("mine", "ask_user"),
    "mine.mjs": `import { namesake } from "${ASKING}"; export default [namesake];`,
  };
  const bot = await startBot({
    files,
    config: { tools: ["./tools.mjs", "./mine.mjs"] },
    script: [calls("ask_user"), says("Done.")],
  });
  await bot.slack.mention("U1", "/mine go");
  await bot.sees("Done.");
  expect(bot.lastResult()).toBe("mine");
});

test("on DingTalk, in Chinese, a question is answered by its code or dropped with 算了", slow, async () => {
  const bot = await startBot({ platforms: ["dingtalk"], files: TIP, config: { language: "zh" } });
  await bot.dingtalk.mention("u100", "/tip");
  await bot.sees("请回答");
  await bot.dingtalk.mention("u100", "算了");
  await bot.sees("好的，已取消");
  await bot.dingtalk.mention("u100", "/tip");
  const open = async () => (await bot.app.db.select().from(waits)).find(({ verdict }) => !verdict);
  await expect.poll(open).toBeDefined();
  await bot.dingtalk.mention("u100", `回答 ${(await open())!.code} Payee：acme，Amount：６００`);
  await bot.sees("Pay 600 to acme");
});

test("/stop ends a tool's question, beside a list of changes", slow, async () => {
  const pay = (amount: number): [string, object] => ["pay", { to: "acme", amount }];
  const files = { ...ASKING_TOOLS.files, "skills/depot/SKILL.md": skill("depot", "ship, pay") };
  const bot = await startBot({ ...ASKING_TOOLS, files, script: [callsAll(["ship"], pay(1), pay(2))] });
  const asked = await bot.slack.mention("U1", "/depot ship and pay");
  await bot.card("Which depot?");
  await bot.slack.click("U1", await bot.card("Pay 2"), "Approve all");
  await bot.sees(/Ran.*Pay 2/s);
  await bot.slack.mention("U1", "/stop", asked);
  await bot.sees(/Which depot.*The request was stopped/s);
  await expect.poll(() => bot.app.db.$count(runs, isNull(runs.end))).toBe(0);
});

test("a message answers one question of a loop, and the one that it quotes", slow, async () => {
  const files = {
    "skills/each/SKILL.md": skill("each", "pay"),
    "skills/each/workflow.yaml": `steps:
  - for: '["a", "b", "c"]'
    do: [{ ask: { question: "How much for {{ item }}?", fields: [{ name: amount, type: number }] } }]`,
  };
  const bot = await startBot({ files, script: [says("I have read it.")] });
  const asked = await bot.slack.mention("U1", "/each");
  const last = await bot.card("How much for c");
  const answers = async () =>
    (await bot.app.db.select().from(waits).orderBy(waits.summary)).map((wait) => wait.answer ?? wait.verdict);
  await bot.slack.say("U1", "50", { ...asked, with: [bot.slack.forward("U2", "the invoice")] });
  await bot.sees("I have read it.");
  await bot.slack.mention("U1", "70", { ...asked, with: [bot.slack.forward("U2", last.text)] });
  await expect.poll(answers).toEqual([{ amount: 50 }, null, { amount: 70 }]);
});

test.for(["a workflow", "a model"])("chatter leaves the question of %s open", slow, async (who) => {
  const files = {
    "skills/why/SKILL.md": skill("why", "pay"),
    "skills/why/workflow.yaml": "steps: [{ ask: Pay whom? }]",
  };
  const bot = await startBot({ files, script: who === "a model" ? [which()] : [] });
  const asked = await bot.slack.mention("U1", who === "a model" ? "/payments pay them" : "/why");
  await bot.card("Pay whom?");
  const remark = who === "a model" ? "I will be back after lunch" : "Omar, let me know which one it was";
  bot.model.push(says("NOTHING_MORE"), says("NOTHING_MORE"));
  for (const text of [remark, "never mind"]) await bot.slack.reply("U1", text, asked);
  await expect.poll(() => bot.app.db.$count(runs, eq(runs.end, "silent"))).toBe(2);
  expect(await bot.app.db.select().from(waits)).toMatchObject([{ verdict: null }]);
});

test(
  "the model reads a reply with its question, while a card of that request still waits",
  slow,
  async () => {
    const first = callsAll(["pay", { to: "acme", amount: 100 }], ["ask_user", { question: "Which note?" }]);
    const bot = await startBot({ script: [first, says("Noted.")] });
    const asked = await bot.slack.mention("U1", "/payments pay acme 100");
    await bot.card("Which note?");
    await bot.slack.mention("U1", "late delivery", asked);
    await bot.sees("Noted.");
    expect(JSON.stringify(bot.model.requests.at(-1)!.messages)).toMatch(
      /Which note.*still waits.*wrote their next message.*waits for approval.*late delivery/,
    );
  },
);

test(
  "with no skill, a model is offered a question about a forward, and may ask one anyway",
  slow,
  async () => {
    const bot = await startBot({ script: [asks("Which one?", ["a", "b"]), says("Noted."), says("Read.")] });
    const offersIt = () => JSON.stringify(bot.model.requests.at(-1)!.tools).includes("ask_user");
    await bot.slack.mention("U1", "help me choose");
    const card = await bot.card("Which one?");
    expect(offersIt()).toBe(false);
    await bot.slack.click("U1", card, "2. b");
    await bot.sees("Noted.");
    expect(bot.lastResult()).toBe('{"answer":"b"}');
    await bot.slack.mention("U1", "look", { with: [bot.slack.forward("U2", "a or b")] });
    await bot.sees("Read.");
    expect(offersIt()).toBe(true);
  },
);
