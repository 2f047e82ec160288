// @module-tag slow
import { describe, expect, test } from "vitest";
import { slackManifest } from "../../src/plugins/slack/manifest.ts";
import { wordingFor } from "../../src/text/wording/wording.ts";
import { startChannel } from "../channels/slack/fixture.ts";
import { eventually, startBot, strictSlack } from "../support/bot.ts";
import { type ChatRequest, calls, fails, says } from "../support/model-stand-in.ts";
import type { Where } from "../support/slack/people.ts";

const INSTRUCTION = /(?<=[`"“])(?:@Deskhand |\/|edit |修改 )[^`"”]+/g;
const instructionsIn = (text: string) => text.match(INSTRUCTION) ?? [];

function model({ messages }: ChatRequest) {
  const { role, content } = messages.at(-1);
  if (content === "break") return fails(400);
  const [, to] = /^\/payments (\w+)$/.exec(content) ?? [];
  return role === "user" && to ? calls("pay", { to, amount: 5 }) : says("Try `/help`.");
}

async function start(language = "en") {
  const bot = await startBot({
    platforms: ["slack", "dingtalk"],
    script: model,
    config: {
      language,
      roles: { admin: ["slack:U1", "dingtalk:u100"] },
      limits: { messagesPerMinute: 1000 },
    },
  });
  const { slack } = bot;
  slack.install(slackManifest([], {}).manifest);
  /** Types a line in Slack, and gives the answer. */
  async function ask(line: string, where: Where = {}) {
    const before = slack.messages().length;
    await slack.type("U1", line, where);
    await eventually(() =>
      expect(slack.messages()[before]).toMatchObject({
        streaming: false,
        text: expect.not.stringMatching(/^(Working|正在处理|$)/),
      }),
    );
    return slack.messages()[before]!;
  }
  /** Where a reader of this message would type. */
  const under = ({ channel, ts, thread }: { channel: string; ts: string; thread: string }): Where =>
    ts === thread ? { channel } : { channel, thread };
  return Object.assign(bot, { ask, under });
}

describe.each(["en", "zh"] as const)("in %s", (language) => {
  test("every instruction can be typed where it is shown", async () => {
    const bot = await start(language);
    const { slack, dingtalk, ask, under } = bot;
    // A second Slack, whose inbox only records, so that typing sets nothing going.
    const listener = await startChannel();
    listener.slack.install(slackManifest([], {}).manifest);
    async function typeAll(text: string, where: Where) {
      const lines = instructionsIn(text);
      expect(lines, text).not.toEqual([]);
      for (const line of lines) await listener.slack.type("U1", line, where);
      const heard = listener.inbox.messages
        .slice(-lines.length)
        .map(({ text, followUp }) => !followUp && text);
      expect(heard).toEqual(
        lines.map((line) =>
          line
            .replace(/^@Deskhand |^\/deskhand (?=.* [A-Z]\d[A-Z]{2}\d[A-Z])/, "")
            .replace("/deskhand ", "/"),
        ),
      );
      return heard;
    }

    for (const line of [
      "/deskhand assign",
      "@Deskhand /assign",
      "@Deskhand break",
      "/deskhand pause",
      "@Deskhand /pause",
    ]) {
      const answer = await ask(line);
      await typeAll(answer.text, under(answer));
    }

    const card = await ask("/deskhand payments omar");
    const thread = { channel: card.channel, thread: card.thread };
    const direct = { channel: slack.dmOf("U1") };
    listener.slack.dmOf("U1");
    await typeAll((await ask("/deskhand approvals", direct)).text, direct);
    slack.fail("views.open", "expired_trigger_id");
    await slack.click("U1", card, card.buttons[2]!.label);
    // A bare code would be taken for chatter, from someone who has not asked in the thread.
    await typeAll(await eventually(() => slack.ephemerals[0]!.text), thread);
    await slack.click("U1", card, card.buttons[0]!.label);
    await slack.type("U1", instructionsIn((await bot.sees(/⏸️.*Pay 5/)).text)[0]!, thread);
    await eventually(() => expect(bot.desk.calls("pay")).toHaveLength(1));
    await bot.sees("Try `/help`.");
    expect(JSON.stringify(bot.model.requests.at(-1)!.messages)).toContain("`@Deskhand /name`");

    const helps = [await ask("/deskhand"), await ask("@Deskhand help"), await ask("@Deskhand /help", direct)];
    for (const help of helps) {
      const typed = await typeAll(help.text, under(help));
      expect(typed).toEqual(
        expect.arrayContaining(["/new", "/stop", "/help", "/console", "/resume", "/ticket TICKET"]),
      );
    }

    for (const how of ["mention", "dm"] as const) {
      for (const line of ["/help", "/pause"]) {
        const before = dingtalk.messages().length;
        await dingtalk[how]("u100", line);
        const { text } = await eventually(
          () => dingtalk.messages()[before] ?? Promise.reject(new Error("No answer.")),
        );
        expect(text).not.toMatch(/@Deskhand|\/deskhand/);
        expect(/mention me first|@.?我/.test(text), text).toBe(how === "mention");
      }
    }
  });

  test("the wording spells out no command by itself", () => {
    const { terminal: _, ...words } = wordingFor(language, "UTC");
    const source = JSON.stringify(words, (_key, value) =>
      typeof value === "function" ? String(value) : value,
    );
    expect(source.match(/[`" ]\/(?:[a-z]{3,}|\$\{).{0,20}/g)).toBeNull();
  });
});

test("the composer keeps back what Slack's does", async () => {
  const slack = await strictSlack("http");
  slack.install(slackManifest([], {}).manifest);
  await expect(slack.type("U1", "/new")).rejects.toThrow("not a valid command");
  await expect(slack.type("U1", "/deskhand new", { thread: "1.000001" })).rejects.toThrow("in threads");
});

test("/deskhand new says how to reset a thread, and /deskhand stop ends the request in its own channel", async () => {
  const bot = await start();
  const { ask, slack } = bot;
  const { channel, thread } = await ask("@Deskhand my order is Z-7");
  const { text } = await ask("/deskhand new");
  expect(text).toContain("Nothing was reset");
  expect((await ask(instructionsIn(text)[0]!, { channel, thread })).text).toContain("Starting afresh");
  await ask("where is it?", { channel, thread });
  expect(JSON.stringify(bot.model.requests.at(-1))).not.toContain("Z-7");

  await ask("@Deskhand /payments omar");
  const elsewhere = await ask("@Deskhand /payments lena", { channel: "C2" });
  await slack.type("U1", "/deskhand stop");
  const stopped = await bot.sees(/^Stopped.*go on: 1/);
  const open = () =>
    slack
      .messages()
      .filter(({ buttons }) => buttons.length > 0)
      .map(({ channel }) => channel);
  await expect.poll(open).toEqual(["C2"]);
  await slack.type("U1", instructionsIn(stopped.text)[0]!, { channel: "C2", thread: elsewhere.thread });
  await expect.poll(open).toEqual([]);
});
