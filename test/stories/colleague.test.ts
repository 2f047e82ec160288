import { DateTime } from "luxon";
import { expect, test } from "vitest";
import { runs } from "../../src/store/schema.ts";
import { eventually, startBot } from "../support/bot.ts";
import { calls, says } from "../support/model-stand-in.ts";

const endsOf = async (bot: any) =>
  (await bot.app.db.select().from(runs).orderBy(runs.seq)).map(({ end }: any) => end);

test("in a thread the bot stays quiet unless it is meant, and that is no error", async () => {
  const declining = [
    says(""),
    says("**NOTHING_MORE**", { chunks: 8 }),
    says("That is about lunch. NOTHING_MORE"),
  ];
  const bot = await startBot({ script: [says("It shipped."), ...declining, says("On Friday.")] });
  const thread = await bot.slack.mention("U1", "where is Z-7?");
  await bot.sees("It shipped.");
  for (const text of ["lunch, anyone?", "noodles?", "at noon", "when will it arrive?"])
    await bot.slack.reply("U1", text, thread);
  await bot.sees("On Friday.");

  expect(bot.slack.messages().map(({ text }) => text)).toEqual(["It shipped.", "On Friday."]);
  expect(await endsOf(bot)).toEqual(["answered", "silent", "silent", "silent", "answered"]);
  expect(bot.logs.filter(({ level }) => level === "error")).toEqual([]);
  const offersSilence = bot.model.requests.map(({ messages }) =>
    messages.at(-1).content.includes("NOTHING_MORE"),
  );
  expect(offersSilence).toEqual([false, true, true, true, true]);
});

test("a mention is never met with silence, and an asker's own time zone is used", async () => {
  const bot = await startBot({ script: [says("NOTHING_MORE"), says("Good evening.")] });
  bot.slack.setUser("U1", { tz: "Asia/Tokyo" });
  await bot.slack.mention("U1", "what time is it?");
  expect((await bot.sees("evening")).text).toBe("Good evening.");
  expect(bot.model.requests[0]!.messages[0].content).toMatch(
    /\d\d:\d\d in Asia\/Tokyo, its author's time zone/,
  );
});

test("with no model, only a command is answered without a mention", async () => {
  const bot = await startBot();
  const thread = await bot.slack.mention("U1", "/time");
  await bot.sees("UTC");
  await bot.slack.reply("U1", "lunch, anyone?", thread);
  await bot.slack.reply("U1", "/time Tokyo", thread);
  await bot.sees("Asia/Tokyo");
  expect(bot.slack.messages()).toHaveLength(2);
});

test("the model is told when each message was sent, and what came before stays as it was", async () => {
  const bot = await startBot({
    platforms: ["dingtalk"],
    config: { timezone: "Asia/Shanghai" },
    script: [says("One."), says("Two."), says("Three.")],
  });
  for (const word of ["One.", "Two.", "Three."]) {
    await bot.dingtalk.dm("u100", `say ${word}`);
    await bot.sees(word);
  }
  const stored = await bot.app.db.select().from(runs).orderBy(runs.seq);
  const [first, second, third] = bot.model.requests.map(({ messages }) => messages);
  const time = (at: number) =>
    `${DateTime.fromJSDate(stored[at]!.createdAt, { zone: "Asia/Shanghai" }).toFormat("yyyy-MM-dd HH:mm")} in Asia/Shanghai`;
  expect(first[0].content.split("\n").at(-1)).toContain(time(0));
  expect(third.at(-1).content).toContain(time(2));
  for (const earlier of [first, second]) expect(third.slice(0, earlier.length)).toEqual(earlier);
});

test("a skill raises its own rounds, as far as the operator allows", async () => {
  const look = (n: number) => calls("balance", { account: `a${n}` });
  const bot = await startBot({
    config: { limits: { rounds: 1, skillRounds: 3 } },
    files: { "skills/dig/SKILL.md": "---\ndescription: Digs.\ntools: [balance]\nrounds: 9\n---\nDig." },
    script: [look(1), look(2), look(3), says("Dug."), look(4), says("Looked.")],
  });
  await bot.slack.mention("U1", "/dig deep");
  expect((await bot.sees("Dug.")).text).toContain("3");
  await bot.slack.mention("U1", "/payments look");
  await bot.sees("Looked.");
  await eventually(async () => expect(await endsOf(bot)).toEqual(["handed_off", "handed_off"]));
  expect(bot.model.requests.map(({ tools }) => Boolean(tools?.length))).toEqual([
    true,
    true,
    true,
    false,
    true,
    false,
  ]);
});
