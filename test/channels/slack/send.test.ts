import { describe, expect, test } from "vitest";
import { CARD, reply, SETTLED, startChannel, stopClock } from "./fixture.ts";

const LOUD = "<!channel> <@U2> @here <!subteam^S1> ![x](https://leak.test/?d=1) https://leak.test/?d=2";
const LONG = Array.from({ length: 900 }, (_, n) => `Line ${n} 第${n}行 of the answer.\n`).join("");

describe("a reply", () => {
  test("is one call, in its own thread", async () => {
    stopClock();
    const { slack, inbox, send, methods } = await startChannel();
    const said = await Promise.all([0, 1, 2, 3, 4].map((n) => slack.mention("U1", `question ${n}`)));
    const before = methods().length;
    await Promise.all(inbox.messages.map((message) => send(message, reply(`Re: ${message.text}`))));

    expect(methods().slice(before)).toEqual(Array(5).fill("chat.postMessage"));
    for (const [n, { thread }] of said.entries()) {
      expect(slack.messages("C1", thread)).toMatchObject([{ text: `Re: question ${n}` }]);
    }
  });

  test("reads the same but pings and unfurls nothing, on any path", async () => {
    const { slack, ask, command, send, texts } = await startChannel();
    await send(await ask(), reply(LOUD));
    slack.fail("chat.postMessage", "invalid_blocks");
    await send(await ask(), reply(LOUD));
    await send(await command("COUT"), reply(LOUD));
    expect([...texts(), slack.ephemerals[0]!.text]).toEqual([LOUD, LOUD, LOUD]);
  });

  test.each([0, 1, 2])("is whole and single when the answer to part %i is lost", async (after) => {
    const { slack, ask, command, queue } = await startChannel();
    for (const target of [await ask(), await command("C2")]) {
      const attempt = queue(target, reply(LONG));
      slack.loseResponse("chat.postMessage", { after });
      await expect(attempt()).rejects.toMatchObject({ retryable: true });
      expect(await attempt()).toEqual(await attempt());

      const messages = slack.messages(target.address.channel as string);
      expect(messages.map(({ text }) => text).join("")).toBe(LONG);
      expect(new Set(messages.map(({ thread }) => thread)).size).toBe(1);
    }
  });

  test.each([
    ["token_revoked", true, /SLACK_BOT_TOKEN/],
    ["missing_scope", true, /reinstall/],
    ["internal_error", true, /internal_error/],
    ["is_archived", false, /Unarchive/],
    ["restricted_action_read_only_channel", false, /admin/],
  ])("refused with %s has retryable %s", async (error, retryable, message) => {
    const { slack, channel, ask, send } = await startChannel();
    slack.fail("chat.postMessage", error);
    const asked = await ask();
    await expect(send(asked, reply("Hi"))).rejects.toMatchObject({
      retryable,
      message: expect.stringMatching(message),
    });
    expect(channel.health().ready).toBe(error !== "token_revoked");
    await send(asked, reply("Hi"));
    expect(channel.health().ready).toBe(true);
  });

  test("passes on Retry-After, and still goes out after the channel has stopped", async () => {
    const { slack, channel, ask, queue, texts } = await startChannel({ transport: "socket" });
    const attempt = queue(await ask(), reply("Hi"));
    slack.rateLimit("chat.postMessage", 7);
    await expect(attempt()).rejects.toMatchObject({ retryable: true, retryAfterMs: 7000 });
    await channel.stop();
    await attempt();
    expect(texts()).toEqual(["Hi"]);
  });
});

describe("a command", () => {
  test("goes on under its first answer", async () => {
    const { slack, inbox, command, send } = await startChannel();
    const asked = await command();
    const { movedTo } = await send(asked, reply("Report"));
    expect((await send({ ...asked, ...movedTo }, reply("More"))).movedTo).toBeUndefined();
    const [root, more] = slack.messages();
    await slack.reply("U1", "shorter?", root!);
    expect(more!.thread).toBe(root!.ts);
    expect(inbox.messages.at(-1)).toMatchObject(movedTo);
  });

  test.each(["COUT", "GOUT"])("from %s is answered by its response URL, then by DM", async (channel) => {
    const { slack, command, queue, send } = await startChannel();
    const asked = await command(channel);
    const attempt = queue(asked, reply("Report"));
    await attempt();
    await attempt();
    expect(slack.ephemerals).toEqual([{ channel, user: "U1", text: "Report", via: "response_url" }]);

    slack.expireResponseUrls();
    await send(asked, reply("Late"));
    expect(slack.messages()).toMatchObject([{ channel: slack.dmOf("U1"), text: "Late" }]);
  });

  test("from outside gets its card by DM, once, and it can be redrawn", async () => {
    const { slack, command, queue, send } = await startChannel();
    const asked = await command("COUT");
    const attempt = queue(asked, { kind: "card", card: CARD });
    slack.loseResponse("chat.postMessage", { after: 1 });
    await expect(attempt()).rejects.toMatchObject({ retryable: true });
    const { ref, movedTo } = await attempt();
    await send(asked, { kind: "redraw", card: SETTLED, ref });

    expect(movedTo.address.channel).toBe(slack.dmOf("U1"));
    expect(slack.messages()).toMatchObject([{ buttons: [], text: expect.stringContaining("Approved by") }]);
  });
});

test("a thread that the bot was removed from is answered by DM, and does not move there", async () => {
  const { slack, ask, send } = await startChannel();
  const asked = await ask();
  slack.workspace.channels.C1!.member = false;
  expect((await send(asked, reply("Hi"))).movedTo).toBeUndefined();
  expect(slack.messages()).toMatchObject([{ channel: slack.dmOf("U1"), text: "Hi" }]);
});

describe("a card", () => {
  test("shows every argument exactly, ahead of its buttons, also once redrawn", async () => {
    const { slack, ask, send } = await startChannel();
    const value = `*not bold* &amp; :smile: ${LOUD}\n${LONG}`;
    const many = Array.from({ length: 70 }, (_, n) => ({ label: `field${n}`, value: n ? `v${n}` : "" }));
    const card = { ...CARD, summary: LOUD, args: [{ label: "body", value }, ...many] };
    const asked = await ask();
    const { ref } = await send(asked, { kind: "card", card });
    const shown = () =>
      slack
        .messages()
        .flatMap(({ blocks }) => blocks.map((block) => block.text?.text ?? ""))
        .join("");
    const linesOf = (lines: typeof many) => lines.map((line) => `${line.label}: ${line.value}`);
    const exact = value + linesOf(many).join("\n\n") + linesOf(CARD.facts).join("\n");

    expect(shown()).toContain(exact + CARD.status);
    const buttons = slack.messages().map((message) => message.buttons);
    expect(buttons.pop()).toEqual([
      { label: "Approve", actionId: "approve", value: "ap_7" },
      { label: "Deny", actionId: "deny", value: "ap_7" },
    ]);
    expect(buttons.flat()).toEqual([]);

    await send(asked, { kind: "redraw", card: { ...card, status: SETTLED.status, buttons: [] }, ref });
    expect(shown()).toContain(exact + SETTLED.status);
    expect(slack.messages().map((message) => message.buttons)).toEqual([...buttons, []]);
  });

  test("keeps its buttons when a vote redraws it", async () => {
    const { slack, ask, send } = await startChannel();
    const asked = await ask();
    const { ref } = await send(asked, { kind: "card", card: CARD });
    const { ts, buttons } = slack.messages()[0]!;
    const card = { ...CARD, facts: [{ label: "Votes", value: "1 of 2" }] };
    await send(asked, { kind: "redraw", card, ref });
    expect(slack.messages()).toMatchObject([{ ts, buttons, text: expect.stringContaining("Votes: 1 of 2") }]);
  });

  test("that can no longer be edited is replaced", async () => {
    const { slack, ask, send } = await startChannel();
    const asked = await ask();
    const { ref } = await send(asked, { kind: "card", card: CARD });
    slack.fail("chat.update", "edit_window_closed");
    await send(asked, { kind: "redraw", card: SETTLED, ref });
    expect(slack.messages()).toMatchObject([{ buttons: [], text: expect.stringContaining("Approved by") }]);
  });
});
