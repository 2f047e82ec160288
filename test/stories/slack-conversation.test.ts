import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { SCOPES } from "../../src/plugins/slack/scopes.ts";
import { runs } from "../../src/store/schema.ts";
import { eventually, startBot } from "../support/bot.ts";
import { calls, says } from "../support/model-stand-in.ts";

type Bot = Awaited<ReturnType<typeof startBot>>;

const heard = (bot: Bot) => JSON.stringify(bot.model.requests.at(-1)!.messages.slice(1));

async function exchange(bot: Bot, answer: string, act: () => Promise<unknown>) {
  bot.model.push(says(answer));
  await act();
  return bot.sees(answer);
}

test("a thread's file is still read after a first mention that code answered, and then only once", async () => {
  const bot = await startBot({ script: [] });
  const { slack } = bot;
  const root = await slack.say("U2", "the log", { with: [slack.file("a.log", "disk Q-7 is full")] });
  await slack.mention("U1", "/help", root);
  await eventually(() => expect(slack.messages()).not.toEqual([]));
  await exchange(bot, "A disk.", () => slack.mention("U1", "what broke?", root));
  expect(heard(bot)).toContain("Q-7");
  await exchange(bot, "Yes.", () => slack.mention("U1", "sure?", root));
  expect(heard(bot).match(/Q-7/g)).toHaveLength(1);
});

test("a DM is one conversation, with its threads and commands, until /new or a long silence", async () => {
  const bot = await startBot({ script: [] });
  const { slack } = bot;
  const channel = slack.dmOf("U1");
  const noted = await exchange(bot, "Noted.", () => slack.dm("U1", "my order is Z-7"));
  const where = await exchange(bot, "In Leeds.", () => slack.dm("U1", "where is it?"));
  expect(heard(bot)).toContain("Z-7");
  for (const { thread, ts } of [noted, where]) expect(thread).toBe(ts);

  const inThread = await exchange(bot, "By van.", () => slack.dm("U1", "how?", noted));
  expect(inThread.thread).toBe(noted.ts);
  expect(heard(bot)).toMatch(/Z-7.*Leeds.*Said earlier.*Noted/);
  const paid = await exchange(bot, "Paid up.", () =>
    slack.command("U1", "/payments is it paid?", { channel }),
  );
  expect([paid.thread, heard(bot)]).toEqual([paid.ts, expect.stringContaining("By van.")]);

  const shown = slack.messages().length;
  await slack.command("U1", "/deskhand new", { channel });
  await eventually(() => expect(slack.messages()).toHaveLength(shown + 1));
  await exchange(bot, "Hello again.", () => slack.dm("U1", "my name is Mei"));
  expect(heard(bot)).not.toContain("Z-7");

  const asked = await slack.say("U2", "root");
  await exchange(bot, "Got it.", () => slack.mention("U1", "the key is K-9", asked));
  await bot.app.db.update(runs).set({ createdAt: sql`${runs.createdAt} - interval '3 hours'` });
  await exchange(bot, "Who?", () => slack.dm("U1", "who am I?"));
  expect(heard(bot)).not.toContain("my name is");
  await exchange(bot, "K-9.", () => slack.reply("U1", "which key?", asked));
  expect(heard(bot)).toContain("Got it.");
});

test("a forwarded decision decides nothing, and a typed one in a DM does", async () => {
  const bot = await startBot({ script: [calls("pay", { to: "acme", amount: 5 })] });
  const { slack } = bot;
  await slack.dm("U1", "/payments pay acme");
  const decision = `approve ${/Code: (\w+)/.exec((await bot.card()).text)![1]}`;
  await exchange(bot, "A forward.", () => slack.dm("U1", "", { with: [slack.forward("U1", decision)] }));
  expect(heard(bot)).toContain(decision);
  expect(bot.desk.calls()).toEqual([]);
  await exchange(bot, "Paid.", () => slack.dm("U1", decision));
  expect(bot.desk.calls()).toHaveLength(1);
});

test("a DM's thread that was a conversation before goes on as one", async () => {
  const bot = await startBot({ script: [] });
  const { slack } = bot;
  const root = slack.workspace.add({ channel: slack.dmOf("U1"), user: "U1", text: "hi" });
  await exchange(bot, "Noted.", () => slack.dm("U1", "my order is Z-7"));
  const address = JSON.stringify({ channel: root.channel, threadTs: root.ts });
  await bot.app.db.execute(
    sql`update conversations set thread = ${`${root.channel}:${root.ts}`}, address = ${address}`,
  );
  const answer = await exchange(bot, "In Leeds.", () => slack.dm("U1", "where?", { thread: root.ts }));
  expect([answer.thread, heard(bot)]).toEqual([root.ts, expect.stringContaining("Z-7")]);
});

test("a private channel is summed up in the asker's DM, and not where others read", async () => {
  const bot = await startBot({ script: [] });
  const { slack } = bot;
  slack.workspace.channels.G1 = { type: "group", member: true, name: "legal", people: ["U1"] };
  const root = slack.workspace.add({ channel: "G1", user: "U1", text: "We settle for 9,000." });
  for (const [where, result] of [
    ["mention", "I cannot read that channel"],
    ["dm", "We settle for 9,000."],
  ] as const) {
    bot.model.push(calls("read_slack_channel", { channel: "#legal", since: "yesterday" }));
    await exchange(bot, `Done by ${where}.`, () => slack[where]("U1", "/catch-up #legal since yesterday"));
    expect(bot.lastResult()).toContain(result);
  }

  slack.workspace.add({ channel: "G1", thread_ts: root.ts, user: "U1", text: "Signed." });
  slack.rateLimit("conversations.replies", 30);
  bot.model.push(calls("read_slack_channel", { channel: "#legal" }));
  await exchange(bot, "All quiet.", () => slack.dm("U1", "/catch-up #legal"));
  await bot.sees(/replies in 1 thread were not read.*30 seconds/);
});

test("an app without files:read answers, and tells the person and the log what to add", async () => {
  const bot = await startBot({ script: [] });
  const { slack } = bot;
  await bot.restart(() => slack.grant(SCOPES.filter((scope) => scope !== "files:read")));
  expect(JSON.stringify(bot.logs)).toMatch(/lacks files:read, so files.*reinstall/);
  await slack.dm("U1", "", { with: [slack.file("q3.txt", "Sales rose.")] });
  await bot.sees(/q3.txt.*lacks files:read.*reinstall/s);
  await exchange(bot, "Hello.", () => slack.dm("U1", "hi"));
});
