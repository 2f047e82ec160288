import { describe, expect, test } from "vitest";
import { TEMPLATES } from "../../support/dingtalk-stand-in.ts";
import { startChannel, until } from "./fixture.ts";

describe("messages", () => {
  test("each person in each chat has a conversation, and a redelivery keeps its key", async () => {
    const { dingtalk, received } = await startChannel();
    const first = await dingtalk.mention("u100", "帮我写本周周报");
    await dingtalk.mention("u200", "hi");
    await dingtalk.dm("u100", "／help");
    await first.redeliver();
    expect(received.map(({ text }) => text)).toEqual(["帮我写本周周报", "hi", "／help", "帮我写本周周报"]);
    expect(received[0].user).toEqual({ id: "dingtalk:u100", name: "陈梅" });
    expect(new Set(received.map(({ thread }) => thread)).size).toBe(3);
    expect(received[3].key).toBe(received[0].key);
  });

  test.each([{ staffId: "empty" }, { staffId: "absent" }, { fields: { senderCorpId: "other" } }])(
    "a sender with %j is a guest",
    async (saying) => {
      const { user, address } = await (await startChannel()).ask("u100", saying);
      expect(user).toMatchObject({ id: expect.stringMatching(/^dingtalk:guest:\$:LWCP/), anonymous: true });
      expect(address.staffId).toBeUndefined();
    },
  );

  test("rich text, voice, pictures and odd characters", async () => {
    const { dingtalk, received } = await startChannel();
    await dingtalk.richText("u100", [" ask ", "@林涛", "\n", "today"]);
    await dingtalk.richText("u100", [" what is this?", { picture: true }]);
    await dingtalk.richText("u100", ["@林涛", " is away"], { group: null });
    await dingtalk.voice("u100", "查一下工单");
    await dingtalk.voice("u100");
    await dingtalk.picture("u100");
    await dingtalk.dm("u100", "a\0b\ud83d");
    expect(received.map(({ text, parts = [] }) => [text, ...parts.map(({ kind }) => kind)])).toEqual([
      ["ask @林涛\ntoday"],
      ["what is this?", "image"],
      ["@林涛 is away"],
      ["查一下工单"],
      ["", "file"],
      ["", "image"],
      ["ab\ufffd"],
    ]);
  });

  test.each([
    [["@机器人帮我写周报"], "@机器人帮我写周报"],
    [["@机器人帮我写周报 谢谢"], "@机器人帮我写周报 谢谢"],
    [["@Deskhand帮我写周报", "\n", "要有风险"], "@Deskhand帮我写周报\n要有风险"],
    [["@机器人 帮我写周报", "\n", "要有风险"], "帮我写周报\n要有风险"],
    [["@小钉", " 帮我写周报"], "帮我写周报"],
    [["@小钉", "\n", "/help"], "/help"],
    [["@小钉 批准 K7QM2X"], "批准 K7QM2X"],
    [["@Ops Desk", " hello"], "hello"],
    [["@Deskhand"], ""],
  ])("the mention in %j costs no word", async (items, text) => {
    const { dingtalk, received } = await startChannel();
    const richText = items.map((text) => ({ text }));
    await dingtalk.send("u100", { msgtype: "richText", content: { richText } });
    expect(received[0].text).toBe(text);
  });

  test.each([
    { text: "disk full" },
    { content: "disk full" },
    { richText: [{ text: "disk " }, { text: "full" }] },
  ])("a quote in %j is read as someone's words", async (quoted) => {
    const { dingtalk, received } = await startChannel();
    await dingtalk.quote("u100", "why?", quoted);
    expect(received[0]).toMatchObject({
      text: "why?",
      parts: [
        { kind: "quotation", author: "someone in the chat", parts: [{ kind: "text", text: "disk full" }] },
      ],
    });
  });

  test("a quote that an earlier release queued is still read", async () => {
    const { channel, ask } = await startChannel();
    const quote = { key: "robot:m0", author: "Mei", text: "disk full" };
    expect(await channel.read({ ...(await ask()), origin: { quote } })).toMatchObject({ earlier: [quote] });
  });

  test("a commit that fails is tried again, and only then acknowledged", async () => {
    const { dingtalk, inbox } = await startChannel();
    let tries = 0;
    inbox.message = async () => (++tries < 3 ? Promise.reject(new Error("no database")) : "accepted");
    expect((await dingtalk.mention("u100", "hi")).acked).toBe(true);
    expect(tries).toBe(3);
  });

  test("frames that make no sense cost nothing, and a ping is echoed", async () => {
    const { dingtalk, ask } = await startChannel();
    dingtalk.sendRaw("not json");
    expect(await dingtalk.push("CALLBACK", "/v1.0/im/bot/messages/get", { msgId: 1 })).toMatchObject({
      code: 200,
    });
    expect(await dingtalk.push("SYSTEM", "ping", { opaque: "x" })).toMatchObject({ data: { opaque: "x" } });
    expect((await ask()).text).toBe("hello");
    expect(dingtalk.connections()).toBe(1);
  });
});

describe("clicks", () => {
  async function withCard(setup = {}) {
    const bot = await startChannel(setup);
    await bot.show(await bot.ask());
    return { ...bot, card: bot.dingtalk.messages()[0] };
  }

  test.each(["params.id", "params.action", "actionIds"])("a button's id may come in %s", async (shape) => {
    const { dingtalk, inbox, card } = await withCard();
    await dingtalk.click("u200", card, "Deny", { shape });
    const user = { id: "dingtalk:u200", name: "林涛" };
    expect(inbox.decide.mock.calls).toEqual([
      [{ approvalId: "7f3c", action: "deny", user }, expect.any(Number)],
    ]);
    expect(dingtalk.messages()[0]).toMatchObject({ buttons: [], text: expect.stringContaining("by Lin") });
    expect(dingtalk.callsTo("updateCard")).toEqual([]);
  });

  test("an own template shows the commands, and loses its buttons", async () => {
    const { dingtalk, card } = await withCard({ options: { approvalTemplate: TEMPLATES.own } });
    expect(card.text).toContain("approve K7QM2X or deny K7QM2X");
    await dingtalk.click("u100", card, "Approve");
    expect(dingtalk.messages()[0].buttons).toEqual([]);
  });

  test("an unknown button decides nothing", async () => {
    const { dingtalk, inbox, card } = await withCard();
    const { acked } = await dingtalk.click(
      "u100",
      { ...card, buttons: [{ label: "x", id: "Approve!" }] },
      "x",
    );
    expect(acked).toBe(true);
    expect(inbox.decide).not.toHaveBeenCalled();
  });

  test("the same user id from another organisation is a guest", async () => {
    const { dingtalk, inbox, card } = await withCard();
    await dingtalk.click("u100", card, "Approve", { fields: { corpId: "other" } });
    expect(inbox.decide.mock.calls[0][0].user).toMatchObject({ id: "dingtalk:guest:u100", anonymous: true });
  });

  test("a click is acknowledged only once the inbox has it, and a refusal follows by DM, once", async () => {
    const { dingtalk, channel, inbox, card, texts } = await withCard({ timings: { clickDeadlineMs: 20 } });
    let isStored = false;
    inbox.decide.mockImplementation(async () => {
      await new Promise((resolve) => setTimeout(resolve, 100));
      isStored = true;
      return { counted: false, notice: "Only Mei may decide.", card: null };
    });
    expect([(await dingtalk.click("u300", card, "Approve")).acked, isStored]).toEqual([true, true]);
    await dingtalk.click("u300", card, "Approve");
    await channel.stop();
    expect(texts("u300")).toEqual(["Only Mei may decide."]);
  });

  test("a click that counts for part of a list says which part", async () => {
    const { dingtalk, inbox, card, texts } = await withCard();
    inbox.decide.mockResolvedValue({ counted: true, partly: true, notice: "Not no. 3.", card: null });
    await dingtalk.click("u200", card, "Approve");
    await until(() => expect(texts("u200")).toEqual(["Not no. 3."]));
  });

  test("a click that cannot be stored asks for another", async () => {
    const { dingtalk, inbox, card, texts } = await withCard();
    inbox.decide.mockRejectedValue(new Error("no database"));
    await dingtalk.click("u100", card, "Approve");
    await until(() => expect(texts("u100")).toEqual([expect.stringContaining("press the button again")]));
  });
});

describe("the connection", () => {
  test.each(["sendDisconnect", "dropSocket", "silenceSocket"])("is replaced after %s", async (fault) => {
    const timings = fault === "silenceSocket" ? { pingIntervalMs: 20, pingTimeoutMs: 300 } : {};
    const { dingtalk, ask } = await startChannel({ timings });
    dingtalk[fault]();
    await until(() => expect(dingtalk.connections()).toBe(2));
    expect((await ask()).text).toBe("hello");
  });

  test.each([
    ["refuseKeys", "DINGTALK_CLIENT_SECRET"],
    ["goDown", "DingTalk's status"],
  ])("names the remedy for %s, and keeps trying", async (fault, remedy) => {
    const { dingtalk, channel } = await startChannel({ before: (dingtalk) => dingtalk[fault]() });
    await until(() => expect(dingtalk.callsTo("gateway").length).toBeGreaterThan(2));
    expect(channel.health()).toMatchObject({ ready: false, detail: expect.stringContaining(remedy) });
    dingtalk.recover();
    await until(() => expect(channel.health()).toEqual({ ready: true, figures: expect.anything() }));
  });
});
