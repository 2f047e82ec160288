// @module-tag slow
import { expect, test } from "vitest";
import { shopFor } from "../mcp/fixture.ts";
import { startBot } from "../support/bot.ts";
import { SLOW_REFUND } from "../support/mcp/index.ts";

const command = (name: string, tool: string, args: string) => ({
  [`skills/${name}/SKILL.md`]: `---\ndescription: Does it.\ntools: [${tool}]\n---\n`,
  [`skills/${name}/workflow.yaml`]: `steps:\n  - { tool: ${tool}, args: ${args} }\n`,
});
const files = command("look", "balance", "{ account: main }");
const ANSWER = "private balance of main";

test("a flood is held to its limit, however it races, and someone else is answered", async () => {
  const bot = await startBot({ files, config: { limits: { messagesPerMinute: 3 } } });
  const flood = Array.from({ length: 40 }, () => bot.slack.mention("U1", "/look"));
  const { thread } = await bot.slack.mention("U2", "/look");
  await expect.poll(() => bot.slack.messages("C1", thread).at(-1)?.text).toContain(ANSWER);
  await Promise.all(flood);
  await expect.poll(() => bot.slack.messages()).toHaveLength(41);
  expect(bot.desk.calls().filter(({ user }) => user.id === "slack:U1")).toHaveLength(3);
});

test("a server that hangs gets no more calls than its ceiling, and other work goes on", async () => {
  const shop = await shopFor("http");
  const bot = await startBot({
    files: { ...files, ...command("slow", SLOW_REFUND.name, "{ order: A1, amount: 1 }") },
    config: { mcpServers: { shop: { ...shop.config, readOnly: [SLOW_REFUND.name], concurrency: 2 } } },
  });
  for (let run = 0; run < 6; run++) await bot.slack.mention("U1", "/slow");
  await expect.poll(shop.calls).toHaveLength(2);
  await bot.slack.mention("U2", "/look");
  await bot.sees(ANSWER);
  expect(shop.calls()).toHaveLength(2);
  shop.release();
  await expect.poll(() => bot.matching("Refunded 1 on A1")).toHaveLength(6);
});

test("a conversation that is rate-limited holds back no other", async () => {
  const bot = await startBot({ files });
  bot.slack.rateLimit("chat.postMessage", 3600);
  await bot.slack.mention("U1", "/help");
  await expect.poll(() => bot.slack.callsTo("chat.postMessage")).toHaveLength(1);
  await bot.slack.mention("U2", "/look", { channel: "C2" });
  expect(await bot.sees(ANSWER)).toMatchObject({ channel: "C2" });
  expect(bot.slack.messages("C1")).toEqual([]);
});

test.for([
  ["en", "waits its turn"],
  ["zh", "正在排队"],
] as const)(
  "past the depth, a person is told once that the bot is busy, and answered later (%s)",
  async ([language, notice]) => {
    const bot = await startBot({ files, config: { language, limits: { waitingMessages: 1 } } });
    await bot.app.db.execute("update pgboss.queue set paused_on = now() where name = 'advance-slack'");
    const first = await bot.slack.mention("U1", "/look");
    for (const user of ["U3", "U4"]) await bot.slack.mention(user, "/look");
    const late = [await bot.slack.mention("U2", "/look"), await bot.slack.mention("U2", "/look")];
    const textsIn = ({ thread }) => bot.slack.messages("C1", thread).map(({ text }) => text);
    await expect.poll(() => textsIn(late[0])).toEqual([expect.stringContaining(notice)]);

    await bot.app.db.execute("update pgboss.queue set paused_on = null");
    await expect.poll(() => bot.matching(ANSWER)).toHaveLength(5);
    expect([first, ...late].map((asked) => textsIn(asked).length)).toEqual([1, 2, 1]);
  },
);
