import { describe, expect, onTestFinished, test, vi } from "vitest";
import { CARD, reply, SETTLED, startChannel } from "./fixture.ts";

async function start() {
  const bot = await startChannel({ start: false });
  return { ...bot, directory: bot.channel.directory! };
}

describe("a profile", () => {
  const grid = (id: string) => ({ team_id: "T2", enterprise_user: { enterprise_id: id } });

  test.each([
    ["member", undefined, {}],
    ["guest", undefined, { is_restricted: true }],
    ["guest", undefined, { is_ultra_restricted: true }],
    ["outsider", undefined, { team_id: "T2" }],
    ["outsider", undefined, { team_id: undefined }],
    ["outsider", undefined, { is_stranger: true }],
    ["outsider", undefined, { team_id: "T2", is_restricted: true }],
    ["member", "E1", grid("E1")],
    ["guest", "E1", { ...grid("E1"), is_restricted: true }],
    ["outsider", "E1", grid("E2")],
    ["deactivated", undefined, { deleted: true }],
  ])("says %s in the organisation %s for %j", async (standing, enterprise, fields) => {
    const { slack, directory } = await start();
    slack.workspace.enterprise = enterprise;
    slack.setUser("U2", fields);
    const email = /member|guest/.test(standing) ? "omar@example.test" : undefined;
    expect(await directory.profileOf("slack:U2", false)).toEqual({ name: "Omar Haddad", standing, email });
  });

  test("is asked for once, by reading too, until it is five minutes old or must be fresh", async () => {
    const { slack, channel, directory } = await start();
    const standing = async (fresh = false) => (await directory.profileOf("slack:U1", fresh)).standing;
    const message = { address: {}, origin: {}, user: { id: "slack:U1", name: "U1" }, text: "hi" };
    await Promise.all([standing(), standing(true), channel.read!(message)]);
    slack.setUser("U1", { is_restricted: true });
    expect(await standing()).toBe("member");
    expect(slack.callsTo("users.info")).toHaveLength(1);
    expect(await standing(true)).toBe("guest");

    onTestFinished(() => void vi.useRealTimers());
    vi.setSystemTime(Date.now() + 5 * 60_000);
    slack.goDown();
    expect(await standing()).toBe("guest");
    await expect(standing(true)).rejects.toThrow(/Cannot reach Slack.*SLACK_API_URL/);
    await expect(directory.profileOf("slack:U2", false)).rejects.toThrow(/Cannot reach Slack/);
    slack.recover();
    slack.fail("users.info", "user_not_found");
    await expect(standing()).rejects.toThrow(/user_not_found.*member ID/);
    slack.setUser("U1", { deleted: true });
    expect(await standing()).toBe("deactivated");
  });
});

describe("a user group", () => {
  test("is listed once for those who ask together, and never from a cache", async () => {
    const { slack, directory } = await start();
    slack.setGroup("S1", ["U2", "U3"]);
    const has = (user: string) => directory.isMember("slack:group:S1", user);
    const answers = await Promise.all([
      has("slack:U1"),
      has("slack:U2"),
      directory.membersOf("slack:group:S1"),
    ]);
    expect(answers).toEqual([false, true, ["slack:U2", "slack:U3"]]);
    expect(slack.callsTo("usergroups.users.list")).toHaveLength(1);
    slack.setGroup("S1", ["U3"]);
    expect(await has("slack:U2")).toBe(false);
  });

  test("waits out one short pause, and otherwise says why it cannot know", async () => {
    const { slack, directory } = await start();
    slack.setGroup("S1", ["U2"]);
    const list = (group = "group:S1") => directory.membersOf(`slack:${group}`);
    slack.rateLimit("usergroups.users.list", 1);
    expect(await list()).toEqual(["slack:U2"]);
    slack.rateLimit("usergroups.users.list", 1, { times: 2 });
    await expect(list()).rejects.toThrow(/pause of 1 s/);
    slack.rateLimit("usergroups.users.list", 30);
    await expect(list()).rejects.toThrow(/pause of 30 s/);
    await expect(list("group:finance")).rejects.toThrow(/no_such_subteam.*not its handle/);
    await expect(list("role:S1")).rejects.toThrow(/slack:group:S012/);
  });
});

describe("a DM that the bot begins", () => {
  const asker = { origin: {}, user: { id: "slack:U1", name: "Mei Chen" } };

  test("is one root, even after a lost answer, and goes on under it", async () => {
    const { slack, directory, queue, send } = await start();
    const place = directory.directTo("slack:U2", "ap_7")!;
    expect(directory.directTo("slack:U2", "ap_8")!.thread).not.toBe(place.thread);
    expect(directory.directTo("dingtalk:U2", "ap_7")).toBeNull();
    expect(slack.calls).toEqual([]);

    const attempt = queue({ ...asker, ...place }, { kind: "card", card: CARD });
    slack.loseResponse("chat.postMessage");
    await expect(attempt()).rejects.toMatchObject({ retryable: true });
    const { ref, movedTo } = await attempt();
    await send({ ...asker, ...movedTo }, reply("A reminder"));
    await send({ ...asker, ...movedTo }, { kind: "redraw", card: SETTLED, ref });

    const where = { channel: slack.dmOf("U2"), thread: movedTo.address.threadTs };
    expect(slack.messages()).toMatchObject([
      { ...where, ts: where.thread, buttons: [] },
      { ...where, text: "A reminder" },
    ]);
    expect(slack.callsTo("chat.postMessage")[0]!.args.text).toBe(
      "Approval needed: Assign T-7 to Mei Chen\nAsked by: Mei Chen",
    );
    expect(
      [place, movedTo, { address: { channel: "C1" } }].map(({ address }) => directory.roomOf(address)),
    ).toEqual([
      { id: "slack:U2", direct: true },
      { id: "slack:DU2", direct: true },
      { id: "slack:C1", direct: false, unproven: true },
    ]);
  });

  test("that cannot arrive fails for good, and goes to nobody else", async () => {
    const { slack, directory, send } = await start();
    slack.fail("chat.postMessage", "channel_not_found");
    for (const user of ["slack:U2", "slack:U9"]) {
      const target = { ...asker, ...directory.directTo(user, "ap_7")! };
      await expect(send(target, reply("Hi"))).rejects.toMatchObject({ retryable: false });
    }
    expect(slack.messages()).toEqual([]);
  });
});
