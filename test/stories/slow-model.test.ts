// @module-tag slow
import { expect, onTestFinished, test, vi } from "vitest";
import { SlackPreview } from "../../src/plugins/slack/preview.ts";
import { readUndelivered } from "../../src/store/undelivered.ts";
import { eventually, startBot } from "../support/bot.ts";
import { calls, chunk, REASONING, raw, says, type Turn } from "../support/model-stand-in.ts";

const CHATTER = "Let me check.\n\n↩️ Ran: nothing yet, but I am about to pay them. ";

/** Talks, and goes on to `turn` only once `ready` no longer throws. */
function talksUntil(ready: () => unknown, turn: Turn): Turn {
  return {
    label: `talks, then ${turn.label}`,
    async send(response) {
      response.writeHead(200, { "content-type": "text/event-stream" });
      for (const event of [REASONING, ...[...CHATTER].map((content) => chunk({ content }))]) {
        response.write(`data: ${JSON.stringify(event)}\n\n`);
      }
      await eventually(ready);
      await turn.send(Object.assign(response, { writeHead: () => response }));
    },
  };
}

const pay = calls("pay", { to: "acme", amount: 5 });

test.for([
  { name: "Slack over Socket Mode", platform: "slack", transport: "socket", user: "U1" },
  { name: "Slack over HTTP", platform: "slack", transport: "http", user: "U1" },
  { name: "DingTalk", platform: "dingtalk", transport: "http", user: "u100" },
] as const)("$name: a slow, talkative model ends in a card, a click and a receipt", async (way) => {
  const bot = await startBot({ script: [], platforms: [way.platform], transport: way.transport });
  const chat: any = bot[way.platform];
  let previewed = "";
  const showsChatter = () => {
    expect(bot.matching("about to pay")).toHaveLength(1);
    previewed = bot.matching("about to pay")[0].text;
  };
  bot.model.push(
    calls("use_skill", { name: "payments" }),
    talksUntil(showsChatter, pay),
    says("It is paid."),
  );

  await chat.mention(way.user, "pay acme 5");
  const card = await bot.card("Pay 5 to acme");
  expect(previewed).toMatch(/^Let me check\.\s+Ran: nothing/);
  expect(bot.desk.calls("pay")).toEqual([]);

  await Promise.all([1, 2].map(() => chat.click(way.user, card, "Approve")));
  await bot.sees("It is paid.");
  await bot.sees("Approved by");
  expect(bot.desk.calls("pay")).toHaveLength(1);
  expect(bot.matching("Ran: Pay 5 to acme")).toHaveLength(1);
  expect(bot.matching("Let me check")).toEqual([]);
  const isOpen = (seen: any) => seen.streaming || seen.spinning || seen.buttons.length > 0;
  expect(chat.messages().filter(isOpen)).toEqual([]);
});

test("a question that is deleted while the model talks gets its card and receipt by DM", async () => {
  const bot = await startBot({ script: [] });
  const { slack } = bot;
  const deletesIt = () => {
    expect(bot.matching("Let me check")).toHaveLength(1);
    slack.deleteMessage(slack.workspace.stored[0]!);
  };
  bot.model.push(talksUntil(deletesIt, pay), says("It is paid."));

  await slack.mention("U1", "/payments pay acme 5");
  await slack.click("U1", await bot.card("could not post this where you asked"), "Approve");
  await bot.sees("It is paid.");
  await bot.sees("Approved by");
  expect(bot.desk.calls("pay")).toHaveLength(1);
  expect(bot.matching("Ran: Pay 5 to acme")).toMatchObject([{ channel: slack.dmOf("U1") }]);
  expect(slack.messages("C1")).toEqual([]);

  // The card is deleted too, and is then decided among people who never saw it.
  bot.model.push(calls("pay", { to: "acme", amount: 6 }), says("That too."));
  await slack.mention("U1", "/payments pay acme 6");
  const code = /Code: (\w{6})/.exec((await bot.card("Pay 6")).text)![1];
  for (const message of slack.workspace.stored.filter(({ channel }) => channel === "C1").reverse())
    slack.deleteMessage(message);
  await slack.command("U1", `/deskhand approve ${code}`, { channel: "C2" });
  await bot.sees("That too.");
  await slack.mention("U1", `deny ${code}`, { channel: "C2" });
  await bot.sees("already settled");
  expect(slack.messages("C2").map(({ text }) => text)).toEqual([
    `Approved: ${code}`,
    `That request is already settled. Approved: ${code}`,
  ]);
  await expect.poll(() => readUndelivered(bot.app.db)).toEqual([]);
});

test("a long answer reaches its preview far less often than once a token, and arrives whole", async () => {
  const words = Array.from({ length: 5000 }, (_, n) => `w${n} `);
  const bot = await startBot({
    script: [raw([REASONING, ...words.map((content) => chunk({ content })), chunk({}, "stop")])],
  });
  const shown = vi.spyOn(SlackPreview.prototype, "text");
  onTestFinished(() => shown.mockRestore());
  await bot.slack.mention("U1", "count");
  await bot.sees("w4999");
  expect(
    bot.slack
      .messages()
      .map(({ text }) => text)
      .join(""),
  ).toBe(words.join("").trim());
  expect(shown.mock.lastCall?.[0]).toContain("w4999");
  expect(shown.mock.calls.length).toBeLessThan(words.length / 5);
});
