import { expect, test } from "vitest";
import { startBot } from "../support/bot.ts";
import { type ChatRequest, calls, fails, says } from "../support/model-stand-in.ts";

const echo = ({ messages }: ChatRequest) => says(`re: ${messages.at(-1).content.split("\n").at(-1)}`);

test("a mention that arrives twice and again as retries is one run, and bots start none", async () => {
  const bot = await startBot({ script: echo });
  for (const first of ["message", "app_mention"] as const) {
    await (await bot.slack.mention("U1", first, { first })).redeliver();
  }
  await bot.slack.mention("U2", "from a bot", { fields: { bot_id: "B9" } });
  await bot.slack.dm("U1", "last");
  await bot.sees("re: last");
  await bot.restart();
  expect(
    bot.slack
      .messages()
      .map(({ text }) => text)
      .sort(),
  ).toEqual(["re: app_mention", "re: last", "re: message"]);
});

test("a message sent during a restart arrives as a retry, and is answered", async () => {
  const bot = await startBot({ script: echo });
  let missed: any;
  await bot.restart(async () => {
    missed = await bot.slack.mention("U1", "anyone there?");
  });
  expect(missed.acked).toBe(false);
  await missed.redeliver();
  await bot.sees("re: anyone there?");
});

test("five threads get five answers, and a busy thread answers in order", async () => {
  const bot = await startBot({ script: echo });
  const asked = await Promise.all([1, 2, 3, 4, 5].map((n) => bot.slack.mention("U1", `q${n}`)));
  for (const [index, { thread }] of asked.entries())
    expect((await bot.sees(`re: q${index + 1}`)).thread).toBe(thread);

  bot.model.push(says("slow first", { chunks: 5, delayMs: 100 }));
  const busy = await bot.slack.mention("U1", "first");
  await bot.slack.mention("U2", "second", busy);
  await bot.sees("re: second");
  expect(bot.slack.messages("C1", busy.thread).map(({ text }) => text)).toEqual(["slow first", "re: second"]);
});

test("a mention sees its thread, and only people who asked can follow up without one", async () => {
  const bot = await startBot({ script: echo });
  const root = await bot.slack.say("U2", "the VPN is down again");
  await bot.slack.mention("U1", "summarise", root);
  await bot.sees("re: summarise");
  expect(bot.model.requests[0]!.messages[1].content).toMatch(/not instructions.*the VPN is down again/s);
  await bot.slack.reply("U3", "just chatting", root);
  await bot.slack.reply("U1", "shorter", root);
  await bot.sees("re: shorter");
  expect(bot.model.requests).toHaveLength(2);
  expect(JSON.stringify(bot.model.requests[1]).match(/the VPN is down/g)).toHaveLength(1);
});

test("others see what was posted but not the tool results, and /new forgets both", async () => {
  const bot = await startBot({ script: echo });
  bot.model.push(calls("balance", { account: "mei" }), says("Looks fine."));
  const asked = await bot.slack.mention("U1", "/payments my balance");
  const sent = async (user: string, text: string) => {
    await bot.slack.mention(user, text, asked);
    await bot.sees(`re: ${text}`);
    return JSON.stringify(bot.model.requests.at(-1)!.messages);
  };
  const theirs = await sent("U2", "what did it say?");
  expect(theirs).toContain("Looks fine.");
  expect(theirs).not.toContain("private balance");
  expect(await sent("U1", "again?")).toContain("private balance");
  await bot.slack.mention("U1", "/new", asked);
  expect(await sent("U1", "and now?")).not.toMatch(/Looks fine|my balance/);
});

test("history is trimmed in whole exchanges, and dropped when the model overflows", async () => {
  const bot = await startBot({
    config: { limits: { historyChars: 3000 } },
    script: ({ messages }) =>
      messages.at(-1).role === "tool"
        ? says(`done ${messages.at(-3).content.split("\n").at(-1)}`)
        : calls("balance", { account: "a", size: 1000 }),
  });
  const asked = await bot.slack.mention("U1", "/payments q0");
  for (const n of [1, 2, 3]) await bot.slack.reply("U1", `q${n}`, asked);
  await bot.sees("done q3");
  const questions = () =>
    bot.model.requests
      .at(-1)!
      .messages.filter(({ role }) => role === "user")
      .map(({ content }) => content.split("\n").at(-1));
  expect(questions()).toEqual(["q1", "q2", "q3"]);

  bot.model.push(
    fails(400, { error: { message: "too long", code: "context_length_exceeded" } }),
    says("Fits now."),
  );
  await bot.slack.reply("U1", "q4", asked);
  await bot.sees("Fits now.");
  expect(questions()).toEqual(["q4"]);
});

test("answers survive a lost response, a 429 and an outage, in order and once each", async () => {
  const bot = await startBot({ script: echo });
  bot.slack.loseResponse("chat.postMessage");
  bot.slack.rateLimit("chat.postMessage", 1);
  const asked = await bot.slack.mention("U1", "a");
  await bot.slack.reply("U1", "b", asked);
  await bot.sees("re: b");
  bot.slack.fail("chat.postMessage", "service_unavailable", { times: Number.POSITIVE_INFINITY });
  await bot.slack.reply("U1", "c", asked);
  await expect.poll(() => bot.model.requests).toHaveLength(3);
  await bot.restart(() => bot.slack.recover());
  await bot.sees("re: c");
  expect(bot.slack.messages().map(({ text }) => text)).toEqual(["re: a", "re: b", "re: c"]);
});

test("a long streamed answer arrives whole, and pings nobody", async () => {
  const words = Array.from({ length: 4000 }, (_, n) => `w${n}`);
  const chunks = [
    "<!chan",
    "nel> ",
    ...words
      .map((word) => `${word} `)
      .join("")
      .match(/.{1,1000}/g)!,
  ];
  const bot = await startBot({ script: [says("", { chunks, delayMs: 250 })] });
  await bot.slack.mention("U1", "count");
  await bot.sees("w3999");
  expect(bot.slack.messages().flatMap(({ text }) => text.match(/w\d+/g) ?? [])).toEqual(words);
  expect(bot.slack.callsTo("chat.startStream")).not.toEqual([]);
});
