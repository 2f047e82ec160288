import { eq } from "drizzle-orm";
import { expect, test } from "vitest";
import { audit } from "../../src/store/audit/schema.ts";
import { runs, waits } from "../../src/store/schema.ts";
import { startBot } from "../support/bot.ts";
import { calls, callsAll, says, type Turn } from "../support/model-stand-in.ts";

type Call = [string, object];

const slow = { tags: ["slow"] };
const pay = (amount: number): Call => ["pay", { to: "acme", amount }];
const replace = (code: string): Call => ["withdraw_card", { code, replace: true }];
const SMALL_IS_ALLOWED = { policy: [{ tool: "pay", when: "args.amount < 90", action: "allow" }] };

async function askToPay(config: object = {}, first = callsAll(pay(100))) {
  const bot = await startBot({ script: [first], config });
  const asked = await bot.slack.mention("U1", "/payments pay acme 100");
  const card = await bot.card("Pay 100");
  const rows = () => bot.app.db.select().from(waits).orderBy(waits.createdAt, waits.line);
  return Object.assign(bot, {
    asked,
    first: card,
    code: (await rows())[0]!.code,
    rows,
    verdicts: async () => (await rows()).map(({ verdict }) => verdict),
    paid: () => bot.desk.calls("pay").map(({ args }) => args.amount),
    offered: () => bot.model.requests.at(-1)!.tools!.map((tool: any) => tool.function.name),
    say(text: string, ...turns: Turn[]) {
      bot.model.push(...turns);
      return bot.slack.mention("U1", text, asked);
    },
  });
}

test("a correction replaces the card and its copies, in whatever order the calls come, and votes stay behind", async () => {
  const bot = await askToPay({ policy: [{ tool: "pay", approvers: ["slack:U2", "slack:U3"], quorum: 2 }] });
  expect(bot.offered()).not.toContain("withdraw_card");
  await bot.slack.click("U2", bot.first, "Approve");
  await bot.say("make it 80, not 100", callsAll(pay(80), replace(bot.code)));
  const card = await bot.card("Pay 80");
  expect(JSON.stringify(bot.model.requests[1])).toMatch(new RegExp(`Code ${bot.code}: pay .*amount.*100`));
  expect(card.text).toMatch(new RegExp(`Replaces: ${bot.code}.*0 of 2`, "s"));
  await bot.sees("Withdrawn to be replaced, and not done: Pay 100");
  await expect.poll(() => bot.matching("votes for it no longer count")).toHaveLength(3);

  await bot.slack.click("U3", bot.first, "Approve");
  bot.model.push(says("Paid."));
  for (const user of ["U2", "U3"]) await bot.slack.click(user, card, "Approve");
  await bot.sees("Paid.");
  expect(bot.paid()).toEqual([80]);
  expect((await bot.app.db.select().from(runs).orderBy(runs.seq)).map(({ end }) => end)).toEqual([
    "stopped",
    "answered",
  ]);
  expect(await bot.app.db.select().from(audit)).toContainEqual(
    expect.objectContaining({
      event: "verdict",
      actor: "slack:U1",
      details: expect.stringContaining("replaced"),
    }),
  );
});

test.for(["withdraws", "forgets"])(
  "if the card is approved while a model that %s thinks, not even an allowed write follows",
  async (model) => {
    const bot = await askToPay(SMALL_IS_ALLOWED);
    const correction = callsAll(pay(80), ...(model === "forgets" ? [] : [replace(bot.code)]));
    const overtaken: Turn = {
      label: "a late correction",
      async send(response) {
        await bot.slack.click("U1", bot.first, "Approve");
        await correction.send(response);
      },
    };
    await bot.say("make it 80", overtaken, callsAll(pay(79)), says("Too late, sorry."), says("Paid."));
    await bot.sees("Paid.");
    await bot.sees(/too late to withdraw or replace this: Pay 100.*Approved by Mei Chen/);
    expect(bot.paid()).toEqual([100]);
    expect(await bot.verdicts()).toEqual(["approved"]);
  },
);

test("a second request names the first, and a correction among several is turned back once", async () => {
  const bot = await askToPay();
  await bot.say("pay 80 for the other invoice too", callsAll(pay(80)));
  expect((await bot.card("Pay 80")).text).toContain(`In addition to: ${bot.code}. Both run`);
  await bot.say("make it 70", callsAll(pay(70)), callsAll(replace(bot.code), pay(70)));
  await bot.card("Pay 70");
  expect(bot.lastResult()).toMatch(new RegExp(`overlap.*${bot.code}`));
  expect(await bot.verdicts()).toEqual(["replaced", null, null]);
});

test("code replaces the one card that a model forgets to withdraw", async () => {
  const bot = await askToPay();
  await bot.say("80 not 100", callsAll(pay(80)));
  expect((await bot.card("Pay 80")).text).toContain(`Replaces: ${bot.code}`);
  expect(await bot.verdicts()).toEqual(["replaced", null]);
});

test("a bare never mind withdraws the card with no model turn, and nobody withdraws another's", async () => {
  const bot = await askToPay();
  bot.model.push(callsAll(replace(bot.code), pay(1)), says("That is not yours."));
  await bot.slack.mention("U2", "never mind", bot.asked);
  await bot.sees("That is not yours.");
  expect(bot.offered()).not.toContain("withdraw_card");
  expect(JSON.stringify(bot.model.requests[1])).not.toContain(`Code ${bot.code}`);
  expect(await bot.verdicts()).toEqual([null]);

  await bot.say("Never mind!");
  await bot.sees("Withdrawn, and not done: Pay 100");
  expect((await bot.sees("Withdrawn by Mei Chen")).buttons).toEqual([]);
  expect(await bot.verdicts()).toEqual(["recalled"]);
});

test(
  "a quoted never mind withdraws nothing, and a message with no words of its own cannot",
  slow,
  async () => {
    const bot = await askToPay();
    bot.model.push(calls("withdraw_card", { code: bot.code }), says("I read it."));
    await bot.slack.mention("U1", "", { ...bot.asked, with: [bot.slack.forward("U2", "never mind")] });
    await bot.sees("I read it.");
    expect(await bot.verdicts()).toEqual([null]);
  },
);

test(
  "a wrong code holds back every write until a withdrawal succeeds, also across a restart",
  slow,
  async () => {
    const bot = await askToPay({ ...SMALL_IS_ALLOWED, limits: { rounds: 6 } });
    const asks = calls("ask_user", { question: "Sure?", choices: ["yes"] });
    await bot.say(
      "make it 80",
      callsAll(pay(80), replace("A2AA2A")),
      callsAll(pay(80)),
      callsAll(pay(80)),
      asks,
    );
    const question = await bot.card("Sure?");
    expect(bot.paid()).toEqual([]);
    await bot.restart();
    bot.model.push(callsAll(replace(bot.code.toLowerCase())), callsAll(pay(80)), says("Paid."));
    await bot.slack.click("U1", question, "1. yes");
    await bot.sees("Paid.");
    expect([bot.paid(), await bot.verdicts()]).toEqual([[80], ["replaced", "answered"]]);
  },
);

test("an allowed write beside a waiting card says so", slow, async () => {
  const bot = await askToPay(SMALL_IS_ALLOWED);
  await bot.say("and 5 too", callsAll(pay(5)), says("Paid."));
  await bot.sees("Paid.");
  await bot.sees(`This is in addition to ${bot.code}`);
});

test("one line of a list is withdrawn, and then the rest", slow, async () => {
  const bot = await askToPay({}, callsAll(pay(100), pay(200), pay(300)));
  const [, second, third] = await bot.rows();
  await bot.say("not the second", calls("withdraw_card", { code: second!.code }), says("NOTHING_MORE"));
  await bot.sees("Withdrawn, and not done: Pay 200");
  expect(await bot.verdicts()).toEqual([null, "recalled", null]);
  await bot.say(
    "drop them all",
    calls("withdraw_card", { code: third!.code, wholeList: true }),
    says("NOTHING_MORE"),
  );
  await bot.sees(/Withdrawn, and not done:.*Pay 100.*Pay 300/s);
  await bot.say("/help");
  await bot.sees("Commands");
  expect(bot.slack.messages().map(({ buttons }) => buttons.length)).toEqual([0, 0, 0, 0]);
});

test("算了 withdraws a workflow's card on DingTalk, with no model at all", slow, async () => {
  const files = {
    "skills/rent/SKILL.md": "---\nname: rent\ndescription: Pay the rent.\ntools: [pay]\n---\nGo.\n",
    "skills/rent/workflow.yaml": "steps: [{ tool: pay, args: { to: acme, amount: 100 } }]",
  };
  const bot = await startBot({ platforms: ["dingtalk"], files, config: { language: "zh" } });
  await bot.dingtalk.mention("u100", "/rent");
  await bot.sees("Pay 100");
  await bot.dingtalk.mention("u100", "算了，不用了");
  await bot.sees("已撤回，未执行");
  expect(await bot.app.db.select().from(waits)).toMatchObject([{ verdict: "recalled" }]);
  await bot.dingtalk.mention("u100", "算了");
  await bot.sees(/没有你的待处理请求.*approvals/);
});

test("an approver's copy gives only the codes of the asker's other requests", slow, async () => {
  const policy = [
    { tool: "pay", when: "args.amount >= 100", approvers: ["slack:U3"] },
    { tool: "pay", approvers: ["slack:U2"] },
  ];
  const bot = await askToPay({ policy });
  await bot.say("pay 20", callsAll(pay(20)));
  await expect.poll(() => bot.matching(`In addition to: ${bot.code}`)).toHaveLength(2);
  await bot.say("make it 30", callsAll(replace(bot.code), pay(30)));
  await expect.poll(() => bot.matching(`Replaces: ${bot.code}`)).toHaveLength(2);
  expect(bot.matching(/Pay [23]0/).filter(({ text }) => text.includes("Pay 100"))).toEqual([]);
});

test("of two quick corrections only the last stands", slow, async () => {
  const bot = await askToPay();
  const first = callsAll(pay(80));
  const overtaken: Turn = {
    label: "a correction that is corrected",
    async send(response) {
      await bot.say("sorry, make it 70");
      await first.send(response);
    },
  };
  await bot.say("make it 80", overtaken, callsAll(pay(70)));
  const { text } = await bot.card("Pay 70");
  expect(await bot.verdicts()).toEqual(["replaced", "replaced", null]);
  expect(text).toContain(`Replaces: ${(await bot.rows())[1]!.code}`);
  expect(text).not.toContain(bot.code);
});

test.for(["mention", "reply"] as const)(
  "a correction carries through a question and its %s",
  slow,
  async (how) => {
    const bot = await askToPay();
    await bot.say("no, that is the wrong amount", calls("ask_user", { question: "What amount?" }));
    await bot.card("What amount?");
    bot.model.push(callsAll(pay(80)));
    await bot.slack[how]("U1", "80", bot.asked);
    expect((await bot.card("Pay 80")).text).toContain(`Replaces: ${bot.code}`);
    await expect.poll(bot.verdicts).toEqual(["replaced", "passed", null]);
  },
);

test.for([
  { before: "/help", text: "pay 50, by wire instead of cheque" },
  { before: "/new", text: "/payments make it 50" },
  { before: "/help", text: "I meant to pay Bob 50", to: "Bob" },
])(
  "code replaces nothing for $text after $before, and turns the model back",
  slow,
  async ({ before, text, to = "acme" }) => {
    const bot = await askToPay();
    await bot.say(before);
    const proposes = () => calls("pay", { to, amount: 50 });
    await bot.say(text, proposes(), proposes());
    await bot.card("Pay 50");
    expect(bot.lastResult()).toContain("overlap");
    expect(await bot.verdicts()).toEqual([null, null]);
  },
);

test("a never mind that follows a remark to a colleague withdraws nothing", slow, async () => {
  const bot = await askToPay();
  bot.model.push(says("NOTHING_MORE"), says("NOTHING_MORE"));
  await bot.slack.reply("U1", "lunch, anyone?", bot.asked);
  await bot.slack.reply("U1", "never mind", bot.asked);
  await expect.poll(() => bot.app.db.$count(runs, eq(runs.end, "silent"))).toBe(2);
  expect(await bot.verdicts()).toEqual([null]);
});

test("a write that a pause holds is replaced, or withdrawn though it was approved", slow, async () => {
  const bot = await askToPay({ ...SMALL_IS_ALLOWED, roles: { admin: ["slack:U2"] } });
  await bot.slack.mention("U2", "/pause");
  await bot.sees(/paused/i);
  await bot.slack.click("U1", bot.first, "Approve");
  await bot.sees(/Held.*Pay 100/s);
  await bot.say("never mind");
  await bot.sees(/Pay 100.*Withdrawn by Mei Chen/s);

  await bot.say("pay acme 50", callsAll(pay(50)));
  await bot.sees(/Held.*Pay 50/s);
  await bot.say("make it 40, not 50", callsAll(pay(40)), says("Paid."));
  await bot.sees(/Pay 50.*to be replaced/s);
  await bot.slack.mention("U2", "/resume");
  await bot.sees("Paid.");
  expect(bot.paid()).toEqual([40]);
  expect(await bot.verdicts()).toEqual(["approved", "recalled", "replaced", "resumed"]);
  expect(await bot.app.db.$count(audit, eq(audit.event, "refusal"))).toBe(2);
});

test("once writes are resumed, it is too late to replace one that was held", slow, async () => {
  const bot = await startBot({ config: { ...SMALL_IS_ALLOWED, roles: { admin: ["slack:U2"] } }, script: [] });
  await bot.slack.mention("U2", "/pause");
  await bot.sees(/paused/i);
  const correction = callsAll(pay(40));
  const overtaken: Turn = {
    label: "a late correction",
    async send(response) {
      await bot.slack.mention("U2", "/resume");
      await expect.poll(() => bot.app.db.$count(waits, eq(waits.verdict, "resumed"))).toBe(1);
      await correction.send(response);
    },
  };
  bot.model.push(callsAll(pay(50)), overtaken, says("Too late."), says("Paid."));
  const asked = await bot.slack.mention("U1", "/payments pay acme 50");
  await bot.sees("Held");
  await bot.slack.mention("U1", "make it 40", asked);
  await bot.sees("Paid.");
  await bot.sees("too late to withdraw or replace this: Pay 50");
  expect(bot.desk.calls("pay").map(({ args }) => args.amount)).toEqual([50]);
});

test.for(["never mind", "Deny all"])("after %s, a workflow takes no further step", slow, async (how) => {
  const files = {
    "skills/settle/SKILL.md": "---\nname: settle\ndescription: Settle up.\ntools: [pay]\n---\nGo.\n",
    "skills/settle/workflow.yaml": `steps:
  - { for: "[10, 100, 200]", do: [{ tool: pay, args: { to: acme, amount: "{{ item }}" } }] }
  - { tool: pay, args: { to: fee, amount: 5 } }
  - reply: All settled.`,
  };
  const bot = await startBot({ files, config: SMALL_IS_ALLOWED });
  const asked = await bot.slack.mention("U1", "/settle");
  const card = await bot.card("Pay 200");
  await (how === "Deny all" ? bot.slack.click("U1", card, how) : bot.slack.mention("U1", how, asked));
  await expect.poll(() => bot.app.db.$count(runs, eq(runs.end, "stopped"))).toBe(1);
  await bot.sees(how === "Deny all" ? "not taken the steps that follow" : /2 withdrawn/i);
  expect(bot.desk.calls("pay").map(({ args }) => args.amount)).toEqual([10]);
});
