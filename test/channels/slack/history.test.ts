import { DateTime } from "luxon";
import { describe, expect, test } from "vitest";
import { spanOf } from "../../../src/text/period.ts";
import { contextOf } from "../../../src/tools/context.ts";
import { startChannel } from "./fixture.ts";

const FRIDAY = DateTime.fromISO("2025-06-20T08:30", { zone: "Asia/Tokyo" });

test.each([
  ["since Monday", "06-16 00:00", "06-17 00:00"],
  ["Friday", "06-20 00:00", "06-21 00:00"],
  ["Saturday", "06-14 00:00", "06-15 00:00"],
  ["周一以来", "06-16 00:00", "06-17 00:00"],
  ["上周三", "06-11 00:00", "06-12 00:00"],
  ["yesterday", "06-19 00:00", "06-20 00:00"],
  ["昨天", "06-19 00:00", "06-20 00:00"],
  ["today", "06-20 00:00", "06-21 00:00"],
  ["yesterday 3pm", "06-19 15:00", "06-19 15:00"],
  ["9am", "06-19 09:00", "06-19 09:00"],
  ["last week", "06-09 00:00", "06-16 00:00"],
  ["本周", "06-16 00:00", "06-23 00:00"],
  ["上个月", "05-01 00:00", "06-01 00:00"],
  ["the last 3 days", "06-17 08:30", "06-20 08:30"],
  ["最近两天", "06-18 08:30", "06-20 08:30"],
  ["24h", "06-19 08:30", "06-20 08:30"],
  ["past week", "06-13 08:30", "06-20 08:30"],
  ["3 days ago", "06-17 00:00", "06-18 00:00"],
  ["2025-06-02", "06-02 00:00", "06-03 00:00"],
  ["2025-06-02T10:00Z", "06-02 19:00", "06-02 19:00"],
  ["June 3", "06-03 00:00", "06-04 00:00"],
  ["6月3日", "06-03 00:00", "06-04 00:00"],
])("%s is from %s to %s, on a Friday in Tokyo", (words, ...ends) => {
  const span = spanOf(words, FRIDAY);
  expect([span?.start, span?.end].map((end) => end?.toFormat("yyyy-MM-dd HH:mm"))).toEqual(
    ends.map((end) => `2025-${end}`),
  );
});

test.each(["the launch", "03/04/2025", "3/4", "2025-02-30", "the Monday before Easter", ""])(
  "%j is no period",
  (words) => {
    expect(spanOf(words, FRIDAY)).toBeUndefined();
  },
);

async function start() {
  const bot = await startChannel({ start: false });
  const { workspace } = bot.slack;
  Object.assign(workspace.channels, {
    CSECRET: { type: "group", member: true, name: "layoffs", people: ["U1"] },
    CSHARED: { type: "channel", member: true, name: "with-acme", shared: true },
    CSMALL: { type: "channel", member: true, name: "small", people: ["U2"] },
  });
  const write = (hoursAgo: number, text: string, more = {}) =>
    workspace.add({
      channel: "C1",
      user: "U2",
      text,
      ts: (Date.now() / 1000 - hoursAgo * 3600).toFixed(6),
      ...more,
    });
  const read = async (args: object, here: string | null = "C2", user = "U1"): Promise<any> => {
    const room = here ? bot.channel.directory!.roomOf({ channel: here }) : undefined;
    const asker = { id: `slack:${user}`, name: user, timezone: "Asia/Tokyo" };
    const call = { user: asker, room, message: "", callId: "1", signal: new AbortController().signal };
    const { data } = await bot.channel.tools[0]!.run(
      { ...args },
      contextOf({ language: "en", timezone: "UTC" }, call),
    );
    return data;
  };
  return { ...bot, write, read };
}

describe("reading a channel", () => {
  test("gives the period's posts with their replies, by name, id, mention or link", async () => {
    const { slack, write, read } = await start();
    write(90, "too old");
    const old = write(80, "old outage");
    write(79, "old reply", { thread_ts: old.ts });
    write(5, "has joined", { subtype: "channel_join" });
    const root = write(4, "db is down, <@U3>");
    write(3, "fixed", { thread_ts: root.ts, user: "U3", subtype: "thread_broadcast" });
    write(2, "it is back", { thread_ts: old.ts });
    slack.alert("CPU high");

    for (const channel of ["#Ops", "C1", "#C1", "<#C1|ops>", "https://sample.slack.com/archives/C1"])
      expect(await read({ channel, since: "2 days" })).toMatchObject({
        ...{ channel: "#ops", timezone: "Asia/Tokyo", postCount: 3, replyCount: 2 },
        posts: [
          { text: "old outage", replies: [{ text: "it is back" }] },
          { author: "Omar Haddad", text: "db is down, Lena Vogel", replies: [{ author: "Lena Vogel" }] },
          { author: "Monitor", text: "CPU high\nSent by Monitor" },
        ],
      });
    expect(await read({}, "C1")).toMatchObject({ channel: "#ops" });
    await expect(read({ since: "today", until: "3 days ago" })).rejects.toThrow("ends before it begins");
  });

  test("refuses alike what the asker is not in, what is private elsewhere and what does not exist", async () => {
    const { slack, read } = await start();
    const [own, others] = [slack.dmOf("U1"), slack.dmOf("U2")];
    const refused = [
      () => read({ channel: "layoffs" }),
      () => read({ channel: "CSECRET" }, others),
      () => read({ channel: "layoffs" }, null),
      () => read({ channel: "layoffs" }, "CSHARED"),
      () => read({ channel: "layoffs" }, others, "U2"),
      () => read({ channel: "small" }, own),
      () => read({ channel: "board" }, own),
      () => read({ channel: "nothing" }, own),
    ];
    for (const attempt of refused)
      await expect(attempt()).rejects.toThrow(/^I cannot read that channel for you here.$/);
    for (const here of ["CSHARED", others, "GOUT"])
      await expect(read({ channel: "ops" }, here)).rejects.toMatchObject({
        hint: "Ask me in a direct message.",
      });
    expect(slack.callsTo("conversations.history")).toEqual([]);

    for (const here of [own, "CSECRET"])
      expect(await read({ channel: "layoffs" }, here)).toMatchObject({ posts: [] });
    expect(await read({}, "CSHARED")).toMatchObject({ channel: "#with-acme" });
    slack.workspace.channels.CSECRET!.people = [];
    await expect(read({ channel: "layoffs" }, own)).rejects.toThrow("cannot read");
  });

  test("says what to do when Slack refuses", async () => {
    const { slack, read, scopes } = await start();
    await expect(read({ channel: "random" })).rejects.toThrow("/invite");
    slack.rateLimit("conversations.history", 40);
    await expect(read({ channel: "ops" })).rejects.toThrow("Ask again in 40 seconds");
    slack.fail("conversations.info", "internal_error");
    await expect(read({ channel: "ops" })).rejects.toThrow("did not answer");
    scopes.splice(scopes.indexOf("groups:read"), 1);
    await expect(read({ channel: "ops" })).rejects.toThrow(/lacks .*groups:read.*reinstall/);
  });

  test("says what it left out", async () => {
    const { slack, write, read } = await start();
    for (let n = 0; n < 1010; n++) {
      const root = write(20 - n / 100, `post ${n}`);
      if (n > 964) write(1, "reply", { thread_ts: root.ts, ts: `${Number(root.ts) + 1}` });
    }
    const { posts, notRead, replyCount } = await read({ channel: "ops" });
    expect([posts.length, posts[0].text, replyCount]).toEqual([1000, "post 10", 40]);
    expect(notRead).toMatch(/newest 1000 posts.*replies in 5 threads/);
    slack.rateLimit("conversations.replies", 30, { times: Infinity });
    expect((await read({ channel: "ops" })).notRead).toMatch(/45 threads.*30 seconds/);
  });
});

test("the directory knows who may read a conversation, and links to it", async () => {
  const { slack, channel, scopes } = await start();
  const { mayRead, linkTo } = channel.directory as Required<NonNullable<typeof channel.directory>>;
  const readers = async (id: string) => {
    const users = ["U1", "U2", "UGUEST", "UOUT"];
    const may = await Promise.all(users.map((user) => mayRead(`slack:${user}`, { channel: id })));
    return users.filter((_, index) => may[index]);
  };
  expect(await readers("CSMALL")).toEqual(["U1", "U2"]);
  expect(await readers("CSECRET")).toEqual(["U1"]);
  expect(await readers(slack.dmOf("U2"))).toEqual(["U2"]);
  for (const id of ["COUT", "GOUT"]) expect(await readers(id)).toEqual([]);
  expect(await mayRead("dingtalk:U1", { channel: "C1" })).toBe(false);

  const { ts } = slack.alert("CPU high");
  expect(await linkTo({ channel: "C1", threadTs: ts }, { ts })).toBe(slack.workspace.permalink("C1", ts));
  expect(await linkTo({ channel: "C1" }, {})).toBe("https://slack.com/app_redirect?channel=C1");
  expect(await linkTo({ channel: "C1" }, { ts: "1.0" })).toBeUndefined();
  scopes.splice(scopes.indexOf("channels:read"), 1);
  await expect(readers("C1")).rejects.toThrow("channels:read");
});
