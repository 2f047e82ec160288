import { describe, expect, test } from "vitest";
import { envelope } from "../../support/slack/people.ts";
import { signed } from "../../support/slack/transport.ts";
import { CARD, reply, startChannel } from "./fixture.ts";

describe.each(["socket", "http"] as const)("over %s", (transport) => {
  test.each(["app_mention", "message"] as const)("a mention's copies are one, %s first", async (first) => {
    const { slack, inbox } = await startChannel({ transport });
    const said = await slack.mention("U1", "is a &lt; b &amp;amp; c?", { first });
    await said.redeliver();

    expect(inbox.copies).toEqual(Array(4).fill(inbox.messages[0]));
    expect(inbox.messages).toMatchObject([
      { channel: "slack", text: "is a < b &amp; c?", user: { id: "slack:U1" } },
    ]);
    expect(slack.calls.filter(({ method }) => /^(users|conversations)/.test(method))).toEqual([]);
  });

  test("nothing is acknowledged before its commit, and stopping waits for it", async () => {
    const { slack, inbox, channel, ask, send } = await startChannel({ transport });
    await send(await ask(), { kind: "card", card: CARD });
    const held: (() => void)[] = [];
    inbox.beforeCommit = () => new Promise((resolve) => held.push(resolve));
    const acked: boolean[] = [];
    const acts = [
      slack.dm("U1", "hi"),
      slack.command("U1", "/help"),
      slack.click("U1", slack.messages()[0]!, "Deny"),
    ];
    const done = Promise.all(acts.map(async (act) => acked.push((await act).acked)));

    await expect.poll(() => held.length).toBe(3);
    expect(acked).toEqual([]);
    const stopped = channel.stop();
    for (const commit of held) commit();
    await Promise.all([done, stopped]);
    expect(acked).toEqual([true, true, true]);
    expect((await slack.dm("U1", "too late")).acked).toBe(false);
  });

  test("bots, edits, notices and chatter start nothing", async () => {
    const { slack, inbox, send } = await startChannel({ transport });
    const said = await slack.dm("U1", "hi");
    await send(inbox.messages[0]!, reply("Hello."));
    const ignored = await Promise.all([
      slack.mention("U2", "from a bot", { fields: { bot_id: "B2" } }),
      slack.dm("U1", "edited", { fields: { subtype: "message_changed" } }),
      slack.mention("U2", "has joined", { fields: { subtype: "channel_join" } }),
      slack.say("U1", "lunch?"),
      slack.say("U1", "<@U2> over to you", { thread: said.ts }),
    ]);
    expect(ignored.every(({ acked }) => acked)).toBe(true);
    expect(inbox.copies).toHaveLength(1);
  });

  test("a reply in a thread is a follow-up there, and a file is flagged", async () => {
    const { slack, inbox } = await startChannel({ transport });
    const said = await slack.mention("U1", "first");
    await slack.reply("U1", "and then?", said);
    await slack.say("U2", "<@U1> ask <@UBOT> too", said);
    await slack.dm("U1", "", { fields: { subtype: "file_share", files: [{ id: "F1" }] } });

    const [first, second, third, file] = inbox.messages;
    expect(second).toMatchObject({ thread: first!.thread, followUp: true, text: "and then?" });
    expect(third).toMatchObject({ thread: first!.thread, text: "<@U1> ask too" });
    expect(third!.followUp).toBeUndefined();
    expect(file).toMatchObject({ parts: [{ kind: "file" }] });
  });

  test("commands become text, each in a conversation of its own", async () => {
    const { slack, inbox } = await startChannel({ transport });
    const lines = {
      "/weekly-report last week": "/weekly-report last week",
      "/deskhand": "/help",
      "/deskhand help": "/help",
      "/deskhand status T-7": "/status T-7",
      "/deskhand /status T-7": "/status T-7",
      "/deskhand 帮我写周报": "帮我写周报",
      "/assign T-7 <mailto:a@x.test|a@x.test> <#C2|ops> <https://x.test/?a&amp;b|this>":
        "/assign T-7 a@x.test #ops this",
    };
    for (const line of Object.keys(lines)) expect((await slack.command("U1", line)).acked).toBe(true);
    expect(inbox.messages.map(({ text }) => text)).toEqual(Object.values(lines));
    expect(new Set(inbox.messages.map(({ thread }) => thread)).size).toBe(7);
  });

  test("a click is attributed, and one that did not count is answered privately", async () => {
    const { slack, inbox, channel, ask, send } = await startChannel({ transport });
    const asked = await ask();
    await channel.read!(asked);
    await send(asked, { kind: "card", card: CARD });
    const card = slack.messages()[0]!;
    await slack.click("U1", card, "Approve");
    await slack.click("U2", card, "Deny");
    await expect.poll(() => slack.ephemerals).toHaveLength(1);
    slack.fail("chat.postEphemeral", "user_not_in_channel");
    await slack.click("U3", card, "Approve");

    expect(inbox.clicks.slice(0, 2)).toEqual([
      { approvalId: "ap_7", action: "approve", user: { id: "slack:U1", name: "Mei Chen" } },
      { approvalId: "ap_7", action: "deny", user: { id: "slack:U2", name: "u2" } },
    ]);
    await expect
      .poll(() => slack.ephemerals)
      .toMatchObject([
        { user: "U2", text: "Only <@U1> can decide this." },
        { user: "U3", via: "response_url" },
      ]);
  });

  test("while Slack is down, health says so and it keeps trying", async () => {
    const { slack, inbox, channel, ready } = await startChannel({ transport, start: false });
    slack.goDown();
    channel.start(inbox);
    await expect.poll(() => channel.health().detail).toMatch(/Cannot reach Slack.*SLACK_API_URL/);
    slack.recover();
    await ready();
  });

  test("health notices an outage that begins while nothing is sent, and its end", async () => {
    const { slack, channel, ready } = await startChannel({ transport, timings: { probeEveryMs: 10 } });
    slack.goDown();
    await expect
      .poll(() => channel.health())
      .toEqual({ ready: false, detail: expect.stringContaining("Cannot reach Slack") });
    expect((await slack.dm("U1", "still taken")).acked).toBe(true);
    slack.recover();
    await ready();

    slack.rateLimit("auth.test", 30);
    const before = slack.callsTo("auth.test").length;
    await expect.poll(() => slack.callsTo("auth.test").length).toBeGreaterThan(before);
    await slack.dm("U1", "a pause is no outage");
    expect(channel.health()).toEqual({ ready: true });
  });
});

test.each([
  [{ botToken: "xoxb-wrong" }, /invalid_auth.*SLACK_BOT_TOKEN/],
  [{ appToken: "xoxb-stand-in" }, /not_allowed_token_type.*SLACK_APP_TOKEN/],
])("a wrong token is named, with its remedy", async (config, detail) => {
  const { inbox, channel } = await startChannel({ transport: "socket", config, start: false });
  channel.start(inbox);
  await expect.poll(() => channel.health()).toEqual({ ready: false, detail: expect.stringMatching(detail) });
});

test("before auth.test has worked, an event is committed or left unacknowledged", async () => {
  const { slack, inbox, channel } = await startChannel({ start: false });
  slack.goDown();
  channel.start(inbox);
  expect((await slack.mention("U1", "early")).acked).toBe(true);
  const event = { type: "app_mention", user: "U1", channel: "C1", ts: "1.000001", text: "<@UBOT> hi" };
  expect(await slack.deliver({ ...envelope(event), authorizations: undefined })).toBe(false);
  expect(inbox.messages).toMatchObject([{ text: "early" }]);
});

test("over HTTP a failed commit is not acknowledged, and the retry counts", async () => {
  const { slack, inbox } = await startChannel();
  let failures = 1;
  inbox.beforeCommit = async () => {
    if (failures-- > 0) throw new Error("the database is down");
  };
  expect((await slack.dm("U1", "hi")).acked).toBe(true);
  expect(inbox.messages).toMatchObject([{ text: "hi" }]);
});

test("HTTP takes only fresh, signed requests", async () => {
  const { url } = await startChannel();
  const body = JSON.stringify({ type: "url_verification", challenge: "c" });
  const post = (headers: object) =>
    fetch(url, { method: "POST", body, headers: { "content-type": "application/json", ...headers } });
  expect(await (await post(signed(body))).json()).toEqual({ challenge: "c" });
  expect((await post(signed(body, "another secret"))).status).toBe(401);
  expect((await post(signed(body, undefined, 1_000_000))).status).toBe(401);
  expect((await post(signed(`${body} `))).status).toBe(401);
  expect((await post({ ...signed(body), "x-slack-signature": "v0=" })).status).toBe(401);
  expect((await post({ ...signed(body), "x-slack-request-timestamp": "now" })).status).toBe(401);
  expect((await post({})).status).toBe(401);
});

test("HTTP answers Slack's check of the certificate, and refuses what it cannot read", async () => {
  const { url, inbox } = await startChannel();
  const statusOf = async (body: string, type = "application/json") =>
    (await fetch(url, { method: "POST", body, headers: { "content-type": type, ...signed(body) } })).status;
  expect(await statusOf("ssl_check=1", "application/x-www-form-urlencoded")).toBe(200);
  for (const body of ["", "{"]) expect(await statusOf(body)).toBe(400);
  expect(await statusOf(" ".repeat(5 * 2 ** 20))).toBe(413);
  expect(inbox.copies).toEqual([]);
});

describe("the socket", () => {
  test("is replaced when Slack asks for a new one", async () => {
    const { slack, ready } = await startChannel({ transport: "socket" });
    slack.sendDisconnect("refresh_requested");
    await expect.poll(() => slack.callsTo("apps.connections.open")).toHaveLength(2);
    await ready();
    await expect.poll(() => slack.openSockets()).toBe(1);
    expect((await slack.dm("U1", "still there?")).acked).toBe(true);
  });

  test("stays open after a warning, while the next one opens", async () => {
    const { slack, channel } = await startChannel({ transport: "socket" });
    slack.sendDisconnect("warning");
    await expect.poll(() => slack.openSockets()).toBe(2);
    await channel.stop();
    await expect.poll(() => slack.openSockets()).toBe(0);
  });
});

describe("reading", () => {
  test("keeps for the model the address behind a command's linked words", async () => {
    const { slack, inbox, channel } = await startChannel();
    await slack.command("U1", "/email send Omar <https://x.test/?a&amp;b|the plan>");
    expect(await channel.read!(inbox.messages[0]!)).toMatchObject({
      text: "/email send Omar the plan",
      earlier: [{ author: "Mei Chen", text: "the plan (https://x.test/?a&b)" }],
    });
  });

  test("gives names, and the root and newest posts of a very long thread", async () => {
    const { slack, inbox, channel, send } = await startChannel();
    const alert = { bot_id: "B2", bot_profile: { name: "Monitor" }, attachments: [{ title: "Disk full" }] };
    const root = slack.workspace.add({ channel: "C1", text: "", ...alert });
    const write = (text: string) =>
      slack.workspace.add({ channel: "C1", thread_ts: root.ts, user: "U2", text });
    for (let n = 1; n <= 520; n++) write(`note ${n} for <@U3>`);
    await slack.mention("U1", "first", { thread: root.ts });
    await send(inbox.messages[0]!, reply("My own words."));
    await slack.mention("U1", "give it to <@U2|omar> or <@U9>", { thread: root.ts });
    write("said later");

    const { user, text, earlier } = await channel.read!(inbox.messages[1]!);
    expect(user).toEqual({ id: "slack:U1", name: "Mei Chen", email: "mei@example.test" });
    expect(text).toBe("give it to Omar Haddad or <@U9>");
    expect(earlier).toHaveLength(501);
    expect([...earlier.slice(0, 3), ...earlier.slice(-2)]).toMatchObject([
      { author: "Monitor", parts: [{ text: "Disk full" }] },
      { parts: [{ problem: expect.stringContaining("the newest 499, and left out the 22 between") }] },
      { author: "Omar Haddad", parts: [{ text: "note 23 for Lena Vogel" }] },
      { author: "Omar Haddad", parts: [{ text: "note 520 for Lena Vogel" }] },
      { author: "Mei Chen", parts: [{ text: "first" }], key: inbox.messages[0]!.key },
    ]);
    await channel.read!(inbox.messages[1]!);
    expect(slack.callsTo("users.info").filter(({ args }) => args.user === "U2")).toHaveLength(1);
  });

  test("leaves as it came what cannot be looked up", async () => {
    const { slack, inbox, channel } = await startChannel();
    await slack.mention("U1", "ask <@U2>", await slack.say("U2", "root"));
    slack.goDown();
    const { user, text } = inbox.messages[0]!;
    const problem =
      "I could not read this thread's earlier posts. Slack did not answer. Try again in a moment.";
    expect(await channel.read!(inbox.messages[0]!)).toEqual({
      user,
      text,
      earlier: [{ key: "unread", author: "Slack", parts: [{ kind: "file", label: "This thread", problem }] }],
    });
  });

  test("keeps what it read of a thread before Slack limited the rate", async () => {
    const { slack, inbox, channel } = await startChannel();
    const root = await slack.say("U2", "root");
    for (let n = 0; n < 250; n++)
      slack.workspace.add({ channel: "C1", thread_ts: root.ts, user: "U2", text: `note ${n}` });
    await slack.mention("U1", "sum up", root);
    slack.rateLimit("conversations.replies", 60, { after: 1 });
    const { earlier } = await channel.read!(inbox.messages[0]!);
    expect(earlier).toHaveLength(201);
    expect(earlier.at(-1)!.parts).toMatchObject([
      { problem: expect.stringMatching(/newest posts.*60 seconds/) },
    ]);
  });

  test("gives the asker's time zone, if it is one", async () => {
    const { slack, inbox, channel } = await startChannel();
    slack.setUser("U1", { tz: "Asia/Tokyo" });
    slack.setUser("U2", { tz: "Nowhere/Land" });
    await slack.dm("U1", "hi");
    await slack.dm("U2", "hi");
    const readings = await Promise.all(inbox.messages.map((message) => channel.read!(message)));
    expect(readings.map(({ user }) => user.timezone)).toEqual(["Asia/Tokyo", undefined]);
  });
});
