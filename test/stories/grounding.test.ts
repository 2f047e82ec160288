import { expect, test } from "vitest";
import { audit } from "../../src/store/audit/schema.ts";
import { waits } from "../../src/store/schema.ts";
import { PICTURE } from "../../src/testing/contract/samples.ts";
import { startBot } from "../support/bot.ts";
import { asks, calls, callsAll, says, type Turn } from "../support/model-stand-in.ts";

const skill = (name: string, tools: string, more = "") =>
  `---\nname: ${name}\ndescription: Refund orders.\ntools: [${tools}]\n---\nAn order is named as in ORD-1234. ${more}\n`;
const FILES = {
  "skills/shop/SKILL.md": skill("shop", "orders, give_back, open_case", "Copy books@example.com."),
  "skills/blind/SKILL.md": skill("blind", "give_back"),
  "tools.mjs": `export { default } from ${JSON.stringify(new URL("../support/orders.mjs", import.meta.url).href)};`,
};
const refund = (orderId: string, amount: number, more = {}): [string, object] => [
  "give_back",
  { orderId, amount, ...more },
];

async function startShop(script: Turn[], config = {}) {
  const bot = await startBot({ script, config, files: FILES, insists: false });
  return Object.assign(bot, {
    cards: () => bot.app.db.select().from(waits).orderBy(waits.createdAt),
    audited: async (event: string) =>
      (await bot.app.db.select().from(audit)).filter((row) => row.event === event).map((row) => row.details),
  });
}

test("a made-up amount is turned back unseen, and the amount that is then looked up gets a plain card", async () => {
  const bot = await startShop([
    callsAll(refund("ORD-1001", 99)),
    calls("orders", { id: "ORD-1001" }),
    callsAll(refund("ORD-1001", 129.9, { copy: "books@example.com" })),
  ]);
  await bot.slack.mention("U1", "/shop refund ord-1001");
  expect((await bot.card("129.9")).text).not.toContain("⚠️");
  expect(bot.model.requests[1]!.messages.at(-1)!.content).toMatch(
    /ungrounded.*result: amount 99\..*unchanged/,
  );
  expect(bot.slack.messages()).toHaveLength(1);
});

test("what stays ungrounded is marked, whatever echoed it, until an edit replaces it", async () => {
  const bot = await startShop([
    callsAll(refund("ORD-1234", 99)),
    calls("orders", { id: "ORD-1234" }),
    callsAll(refund("ORD-1234", 99)),
  ]);
  const asked = await bot.slack.mention("U1", "/shop refund my lamp");
  expect((await bot.card()).text).toMatch(/No source: orderId ORD-1234, amount 99\. Not found/);
  expect(await bot.audited("request")).toEqual([expect.stringContaining("No source")]);

  await bot.restart();
  const edit = async (change: string) =>
    bot.slack.mention("U1", `edit ${(await bot.cards()).at(-1)!.code} ${change}`, asked);
  await edit("amount=55");
  expect((await bot.card("Edited by")).text).toContain("No source: orderId ORD-1234. Not found");
  await edit("orderId=ORD-4321");
  expect((await bot.card("ORD-4321")).text).not.toContain("⚠️");
});

test("another order than the one named is marked on its own line, and the turn's writes stay on one card", async () => {
  const both = callsAll(refund("ORD-1001", 129.9), refund("ORD-1002", 480));
  const bot = await startShop([calls("orders"), both, both]);
  await bot.slack.mention("U1", "/shop refund ORD-1001");
  const { text } = await bot.card("2 changes");
  expect(text.match(/⚠️/g)).toHaveLength(1);
  expect(text).toContain("Not the one named: orderId ORD-1002. The request names ORD-1001.");
  expect(bot.model.requests[2]!.messages.slice(-2).map(({ content }) => content)).toEqual([
    expect.stringContaining("only because of another call"),
    expect.stringContaining("They named ORD-1001, but this call has orderId ORD-1002"),
  ]);
  expect(bot.slack.messages()).toHaveLength(1);
});

test("an answer, an earlier message and an id that the run made are grounds", async () => {
  const bot = await startShop([says("Noted."), calls("open_case", { orderId: "ORD-1001" })]);
  const asked = await bot.slack.mention("U1", "/shop I am mei@example.com");
  await bot.sees("Noted.");
  await bot.slack.mention("U1", "/shop refund ORD-1001", asked);
  bot.model.push(
    asks("How much?", ["20", "35"]),
    callsAll(refund("ORD-7000", 35, { copy: "mei@example.com" })),
  );
  await bot.slack.click("U1", await bot.card("open_case"), "Approve");
  const question = await bot.card("How much?");
  await bot.slack.click("U1", question, question.buttons[1].label);
  expect((await bot.card("give_back")).text).not.toContain("⚠️");
});

test("a write that a rule allows is turned back first, then runs, and the audit says what it lacked", async () => {
  const write = callsAll(refund("ORD-1001", 99));
  const bot = await startShop([write, write, says("Done.")], {
    policy: [{ tool: "give_back", action: "allow" }],
  });
  await bot.slack.mention("U1", "/blind refund ORD-1001");
  await bot.sees("Done.");
  expect((await bot.audited("execution")).map((details) => JSON.parse(details).ungrounded)).toEqual([
    [{ kind: "amount", path: "amount", argument: "amount", text: "99" }],
  ]);
});

test("with no tool to look it up, or no round to spare, the card is marked at once", async () => {
  const write = callsAll(refund("ORD-1001", 99));
  const bot = await startShop([write], { language: "zh", limits: { rounds: 2 } });
  await bot.slack.mention("U1", "/blind 退 ORD-1001");
  expect((await bot.card("99")).text).toMatch(/未找到出处.*amount 99。/);
  bot.model.push(calls("orders"), callsAll(refund("ORD-1002", 77)));
  await bot.slack.mention("U1", "/shop 退 ORD-1002");
  expect((await bot.card("ORD-1002")).text).toMatch(/未找到出处.*amount 77。/);
});

test("the far end of a stored file is a source, and a picture is said to be a possible one", async () => {
  const write = callsAll(refund("ORD-6999", 61.5));
  const bot = await startShop([write, write]);
  const rows = Array.from({ length: 5_000 }, (_, at) => `ORD-${2_000 + at},lamp`);
  const sent = [
    bot.slack.file("orders.csv", ["order,item", ...rows].join("\n")),
    bot.slack.file("receipt.png", Buffer.from(PICTURE.base64, "base64")),
  ];
  await bot.slack.mention("U1", "/shop refund the last one", { with: sent });
  expect((await bot.card()).text).toMatch(/No source: amount 61\.5\. .*may come from a picture/);
  expect(JSON.stringify(bot.model.requests[0])).not.toContain("ORD-6999");
  expect(bot.lastResult()).toContain("Pictures were not searched");
});

test("on DingTalk, an approver is told of another order, and not what the request said", async () => {
  const write = callsAll(refund("ORD-1002", 480));
  const config = { policy: [{ tool: "give_back", approvers: ["slack:U2"] }] };
  const script = [calls("orders"), write];
  const bot = await startBot({ script, config, files: FILES, platforms: ["dingtalk", "slack"] });
  await bot.dingtalk.mention("u100", "/shop refund ORD-1001");
  await bot.sees(/Not the one named.*orderId ORD-1002\. The request names a different one/);
  await expect.poll(() => bot.slack.messages()[0]?.text).toContain("Not the one named");
  expect(bot.slack.messages()[0]!.text).not.toContain("ORD-1001");
});

test("the scripted model insists by itself, so that a script need not know of the notice", async () => {
  const bot = await startBot({ script: [calls("pay", { to: "acme", amount: 5 }), says("Paid.")] });
  await bot.slack.mention("U1", "/payments pay acme");
  await bot.slack.click("U1", await bot.card("No source: amount 5"), "Approve");
  await bot.sees("Paid.");
  expect(bot.model.requests.map(({ messages }) => messages.length)).toEqual([2, 4]);
});

test("a call of another skill's tool is refused with the names of the skills that have it", async () => {
  const bot = await startShop([calls("orders"), says("No.")]);
  await bot.slack.mention("U1", "/blind list my orders");
  await bot.sees("No.");
  expect(JSON.parse(bot.lastResult()).error).toMatchObject({
    code: "not_allowed",
    try: expect.stringContaining('has this tool ("shop")'),
  });
});
