import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { GROUP, TEMPLATES } from "../../support/dingtalk-stand-in.ts";
import { cardWith, settled, startChannel, until } from "./fixture.ts";

const LATE = { webhookLifeMs: 0 };
const numbered = (length) => Array.from({ length }, (_, index) => `第${index}段。`).join("\n\n");

describe("replies", () => {
  test("one that is ready at once costs one call", async () => {
    const { dingtalk, ask, watch, reply, spent } = await startChannel({
      timings: { previewDelayMs: 60_000 },
    });
    const message = await ask();
    const { preview, saved } = watch(message);
    preview.text("Done.");
    await preview.close();
    await reply(message, "Done.", saved.state);
    expect(dingtalk.messages()).toMatchObject([{ via: "webhook", text: "Done." }]);
    expect(spent()).toBe(1);
  });

  test.each([GROUP, null])("an expired webhook in %s gives way to the robot API", async (group) => {
    const { dingtalk, ask, reply } = await startChannel();
    await reply(await ask("u100", { group, ...LATE }), "known");
    expect(dingtalk.callsTo("webhook")).toEqual([]);
    const message = await ask("u100", { group });
    dingtalk.expireWebhooks();
    dingtalk.expireToken();
    await reply(message, "found out");
    expect(dingtalk.messages(group ?? "u100").map(({ via }) => via)).toEqual(["robot", "robot"]);
  });

  test("in a group it mentions the asker, once", async () => {
    const { dingtalk, ask, reply } = await startChannel();
    await reply(await ask(), numbered(1200));
    await reply(await ask("u100", { group: null }), "in a DM");
    await reply(await ask("visitor"), "to a guest");
    await reply(await ask("u100", { fields: { senderStaffId: "all" } }), "to an odd id");
    expect(dingtalk.messages().map(({ mentions }) => mentions)).toEqual([[], ["u100"], [], [], []]);
  });

  test.each(["", " \n", "[]()"])("%j still gets a message", async (markdown) => {
    const { ask, reply, texts } = await startChannel();
    await reply(await ask(), markdown);
    expect(texts()).toEqual(["Finished."]);
  });

  test("a webhook on another origin is not kept", async () => {
    const { dingtalk, ask, reply } = await startChannel();
    const sessionWebhook = `${dingtalk.env.DINGTALK_API_URL}/robot/sendBySession?session=x`;
    const message = await ask("u100", { fields: { sessionWebhook } });
    await reply(message, "hi");
    expect(message.origin).toEqual({});
    expect(dingtalk.messages()).toMatchObject([{ via: "robot" }]);
  });

  test("a long one goes on from where it was throttled", async () => {
    const { dingtalk, ask, attempts, texts } = await startChannel();
    const attempt = attempts(await ask(), { kind: "reply", markdown: numbered(2400) });
    dingtalk.throttle("webhook", { after: 1 });
    await expect(attempt()).rejects.toMatchObject({ retryable: true, retryAfterMs: 1000 });
    await attempt();
    expect(texts().join("").match(/\d+/g)).toEqual(numbered(2400).match(/\d+/g));
  });

  test("what can never arrive is not retried", async () => {
    const { dingtalk, ask, reply, texts } = await startChannel();
    const final = { retryable: false };
    await expect(reply(await ask("visitor", { group: null, ...LATE }), "hi")).rejects.toMatchObject(final);
    const message = await ask("u100", LATE);
    dingtalk.fail("sendToGroup", "contain.unsafe.url");
    await expect(reply(message, "hi")).rejects.toMatchObject(final);
    expect(texts()).toEqual([expect.stringContaining("content check")]);
    dingtalk.organisation.groups[GROUP].disbanded = true;
    await expect(reply(message, "hi")).rejects.toMatchObject(final);
  });

  test.each([
    ["qyapi_robot_sendmsg", (dingtalk) => dingtalk.deny("qyapi_robot_sendmsg")],
    ["API quota is spent", (dingtalk) => dingtalk.spendQuota()],
  ])("waits, and health says %s until it is mended", async (cause, fault) => {
    const { dingtalk, channel, ask, attempts } = await startChannel();
    const attempt = attempts(await ask("u100", LATE), { kind: "reply", markdown: "hi" });
    fault(dingtalk);
    await expect(attempt()).rejects.toMatchObject({ retryable: true });
    expect(channel.health().detail).toContain(cause);
    dingtalk.recover();
    await attempt();
    expect(channel.health()).toEqual({ ready: true, figures: { callsThisMonth: 1, monthlyCalls: 5000 } });
  });
});

describe("streaming", () => {
  async function streamed(bot) {
    const message = await bot.ask();
    const { preview, saved } = bot.watch(message);
    let length = 0;
    const typing = setInterval(() => preview.text(numbered(++length)), 2);
    await until(() => expect(bot.dingtalk.callsTo("updateCard")).toHaveLength(1));
    await sleep(40);
    clearInterval(typing);
    await preview.close();
    return { message, state: saved.state };
  }

  test.each([
    [3, 4],
    [520, 5],
    [1600, 6],
  ])("an answer of %i paragraphs costs %i calls, and all of it lands", async (length, calls) => {
    const bot = await startChannel();
    const { message, state } = await streamed(bot);
    await bot.reply(message, numbered(length), state);
    expect(bot.spent()).toBe(calls);
    expect(bot.channel.health().figures.callsThisMonth).toBe(calls);
    expect(bot.texts().join("").match(/\d+/g)).toEqual(numbered(length).match(/\d+/g));
    expect(bot.dingtalk.messages()[0]).toMatchObject({ via: "card", spinning: false });
  });

  test("a tool's progress shows on the card, in three more calls at most", async () => {
    const { dingtalk, ask, watch, texts } = await startChannel();
    const { preview } = watch(await ask());
    let done = 0;
    const report = () =>
      preview.activity({ id: "c1", title: "render", state: "running", progress: `${++done}%` });
    const reporting = setInterval(report, 2);
    await until(() => expect(dingtalk.callsTo("updateCard")).toHaveLength(3));
    await sleep(200);
    clearInterval(reporting);
    await preview.close();
    expect(dingtalk.callsTo("updateCard")).toHaveLength(3);
    expect(texts()).toEqual([expect.stringMatching(/render \\?\(\d+%/)]);
  });

  test("an approval finishes the preview, within six calls", async () => {
    const bot = await startChannel();
    const { message, state } = await streamed(bot);
    await bot.show(message, cardWith(), state);
    expect(bot.dingtalk.messages()).toMatchObject([{ spinning: false }, { title: "Approval needed" }]);
    expect(bot.spent()).toBe(5);
  });

  test("a card that may be unseen is finished, but not trusted with the answer", async () => {
    const { dingtalk, ask, watch, reply, texts } = await startChannel();
    const message = await ask();
    dingtalk.loseResponse("createCard");
    const { preview, saved } = watch(message);
    await until(() => expect(texts()).toHaveLength(1));
    await preview.close();
    await reply(message, "42", saved.state);
    expect(texts()).toEqual(["The answer follows.", "42"]);
    expect(dingtalk.messages()[0].spinning).toBe(false);
  });

  test("a card that keeps failing gives way to a message", async () => {
    const bot = await startChannel();
    const { message, state } = await streamed(bot);
    bot.dingtalk.fail("streamCard", -1, { times: 9 });
    const attempt = bot.attempts(message, { kind: "reply", markdown: "42" }, state);
    await expect(attempt()).rejects.toMatchObject({ retryable: true });
    await attempt();
    expect(bot.texts().at(-1)).toBe("42");
  });

  test("without the permission to stream, the answer lands and health names it", async () => {
    const bot = await startChannel();
    bot.dingtalk.deny("Card.Streaming.Write");
    const { message, state } = await streamed(bot);
    await bot.reply(message, "42", state);
    expect(bot.dingtalk.messages()).toMatchObject([{ markdown: "42", spinning: false }]);
    expect(bot.channel.health()).toMatchObject({
      ready: true,
      detail: expect.stringContaining("Card.Streaming"),
    });
  });

  test.each([
    { options: { replies: "plain" } },
    { options: { cards: false } },
    { tally: { add: async () => 4500 } },
  ])("nothing streams with %j", async (setup) => {
    const { ask, watch, spent } = await startChannel(setup);
    const { preview, saved } = watch(await ask());
    preview.text("slow");
    await sleep(40);
    await preview.close();
    expect([spent(), saved.state]).toEqual([0, null]);
  });
});

describe("cards", () => {
  test("a lost response posts no second card, and long arguments go ahead of it", async () => {
    const { dingtalk, ask, attempts, texts } = await startChannel();
    const value = "**很长** ".repeat(200).trim();
    const attempt = attempts(await ask(), {
      kind: "card",
      card: cardWith({ args: [{ label: "note", value }] }),
    });
    dingtalk.loseResponse("createCard");
    await expect(attempt()).rejects.toMatchObject({ retryable: true });
    await attempt();
    expect(texts()).toEqual([
      expect.stringContaining(`note: ${value}`),
      expect.stringContaining("text above"),
    ]);
  });

  test.each([
    ["cards are off", { cards: false }, []],
    ["the template is unpublished", { approvalTemplate: TEMPLATES.unpublished }, []],
    ["the permission is missing", {}, ["Card.Instance.Write"]],
  ])("a request is text when %s", async (_, options, denied) => {
    const { dingtalk, ask, show, attempts, texts } = await startChannel({ options, language: "zh" });
    dingtalk.deny(...denied);
    const message = await ask();
    const { ref } = await show(message);
    await attempts(message, { kind: "redraw", card: settled(), ref })();
    expect(texts()).toEqual([
      expect.stringMatching(/id：T1\n.*请回复“approve K7QM2X”或“deny K7QM2X”（群里需 @我）$/s),
      "Approved（K7QM2X）：Approved by Lin.",
    ]);
  });
});

describe("the quota", () => {
  test("warns once from 80%, and starts afresh with the month in the configured zone", async () => {
    vi.useFakeTimers({ toFake: ["Date"], now: new Date("2027-01-31T15:50:00Z") });
    onTestFinished(() => vi.useRealTimers());
    const { channel, ask, reply, logs, tally } = await startChannel({ options: { monthlyCalls: 5 } });
    const message = await ask();
    for (let calls = 0; calls < 5; calls++) {
      expect(channel.health().detail !== undefined).toBe(calls >= 4);
      await reply(message, "hi");
    }
    expect(logs.filter((line) => line.includes("this month's quota"))).toHaveLength(1);
    vi.setSystemTime(new Date("2027-01-31T16:00:00Z"));
    expect(channel.health()).toEqual({ ready: true, figures: { callsThisMonth: 0, monthlyCalls: 5 } });
    expect(tally.counts.get("dingtalk.calls.2027-01")).toBe(5);
  });

  test.each([
    ["fails", () => Promise.reject(new Error("no database"))],
    ["hangs", () => new Promise(() => {})],
  ])("a count that %s stops no send", async (_, add) => {
    const { channel, ask, reply, texts } = await startChannel({ tally: { add } });
    await reply(await ask(), "hi");
    expect([texts(), channel.health().figures.callsThisMonth]).toEqual([["hi"], 1]);
  });

  test("a spent Stream quota is named to the sender and the operator", async () => {
    const { dingtalk, channel, ask } = await startChannel();
    dingtalk.spendQuota("messages");
    const message = await ask();
    expect(message).toMatchObject({
      text: "",
      parts: [{ problem: expect.stringContaining("Stream quota is spent") }],
    });
    expect(channel.health()).toMatchObject({ ready: false, detail: expect.stringContaining("Stream quota") });
    dingtalk.recover();
    await ask();
    expect(channel.health().ready).toBe(true);
  });
});
