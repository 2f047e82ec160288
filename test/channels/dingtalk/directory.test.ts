import { describe, expect, test } from "vitest";
import { GROUP } from "../../support/dingtalk-stand-in.ts";
import { cardWith, settled, startChannel } from "./fixture.ts";

const ROLE = "dingtalk:role:Approver";
const GUEST = "dingtalk:guest:$:LWCP_v1:$x";

async function start(setup = {}) {
  const bot = await startChannel(setup);
  return { ...bot, directory: bot.channel.directory, users: bot.dingtalk.organisation.users };
}

describe("standing", () => {
  test("comes from the id, with no call", async () => {
    const { dingtalk, directory } = await start();
    expect(await directory.profileOf("dingtalk:u999", false)).toEqual({ standing: "member" });
    expect(await directory.profileOf(GUEST, true)).toEqual({ standing: "outsider" });
    expect(await directory.isMember(ROLE, "dingtalk:guest:u200")).toBe(false);
    expect(dingtalk.callsTo("getUser")).toEqual([]);
  });

  test("DingTalk's other code for someone who has left is known too", async () => {
    const { dingtalk, directory } = await start();
    dingtalk.fail("getUser", 60121);
    expect(await directory.profileOf("dingtalk:u200", true)).toEqual({ standing: "deactivated" });
  });

  test("asked afresh, someone who is inactive or has left is deactivated, and holds no role", async () => {
    const { directory, users } = await start();
    expect(await directory.profileOf("dingtalk:u200", true)).toEqual({ standing: "member", name: "林涛" });
    users.u200.active = false;
    for (const id of ["dingtalk:u200", "dingtalk:u999"]) {
      expect(await directory.profileOf(id, true)).toEqual({ standing: "deactivated" });
      expect(await directory.isMember(ROLE, id)).toBe(false);
    }
  });

  test.each([
    ["qyapi_get_member", (dingtalk) => dingtalk.deny("qyapi_get_member")],
    ["DingTalk's status", (dingtalk) => dingtalk.goDown({ keepSockets: true })],
    ["通讯录权限范围", (dingtalk) => Object.assign(dingtalk.organisation.users.u200, { inScope: false })],
  ])("a failed look-up leaves staff a member, but a role's check names %s", async (remedy, fault) => {
    const { dingtalk, directory } = await start();
    fault(dingtalk);
    const unconfirmed = remedy === "DingTalk's status" || undefined;
    expect(await directory.profileOf("dingtalk:u200", true)).toEqual({ standing: "member", unconfirmed });
    await expect(directory.isMember(ROLE, "dingtalk:u200")).rejects.toThrow(remedy);
  });
});

describe("roles", () => {
  test("are read afresh each time, for no billed call", async () => {
    const { directory, users, spent } = await start();
    const holders = () =>
      Promise.all(["u100", "u200"].map((id) => directory.isMember(ROLE, `dingtalk:${id}`)));
    expect([await holders(), await directory.membersOf(ROLE)]).toEqual([[false, true], ["dingtalk:u200"]]);
    users.u100.roles = ["财务", "Approver"];
    users.u200.roles = ["Approvers"];
    expect([await holders(), await directory.membersOf(ROLE)]).toEqual([[true, false], ["dingtalk:u100"]]);
    expect(await directory.membersOf("dingtalk:role:Misspelt")).toEqual([]);
    expect(spent()).toBe(0);
  });

  test("a long one is listed whole, or not at all", async () => {
    const { dingtalk, directory, users } = await start();
    for (let n = 0; n < 250; n++) users[`s${n}`] = { name: `Sample ${n}`, roles: ["Approver"] };
    expect(await directory.membersOf(ROLE)).toHaveLength(251);
    dingtalk.throttle("listHolders", { after: 1 });
    expect(await directory.membersOf(ROLE)).toBeNull();
  });

  test.each(["qyapi_get_department_list", "qyapi_get_department_member"])(
    "without %s there is no list, but a member is still known",
    async (permission) => {
      const { dingtalk, directory, logs } = await start();
      dingtalk.deny(permission);
      expect(await directory.membersOf(ROLE)).toBeNull();
      expect(logs.join()).toContain(permission);
      expect(await directory.isMember(ROLE, "dingtalk:u200")).toBe(true);
    },
  );

  test("a group written as for Slack is told how to be written", async () => {
    const { directory } = await start();
    await expect(directory.isMember("dingtalk:group:x", "dingtalk:u200")).rejects.toThrow("dingtalk:role:");
    expect(await directory.membersOf("dingtalk:group:x")).toBeNull();
  });
});

describe("places", () => {
  const direct = ({ directory }) => ({
    ...directory.directTo("dingtalk:u200", "7f3c"),
    origin: {},
    user: { id: "dingtalk:u200", name: "lin" },
  });

  test("a room is named as in the config, and a group's name is logged once", async () => {
    const bot = await start();
    const { directory, ask, logs } = bot;
    await ask();
    expect(directory.roomOf((await ask()).address)).toEqual({ id: `dingtalk:${GROUP}`, direct: false });
    expect(directory.roomOf((await ask("u100", { group: null })).address).direct).toBe(true);
    expect(directory.roomOf(direct(bot).address).direct).toBe(true);
    expect(logs.filter((line) => line.includes(`dingtalk:${GROUP}`))).toHaveLength(1);
  });

  test("each topic has its own DM, and only staff can be written to", async () => {
    const { directory } = await start();
    expect(directory.directTo("dingtalk:u200", "a").thread).not.toBe(
      directory.directTo("dingtalk:u200", "b").thread,
    );
    for (const id of [GUEST, ROLE, "slack:U1"]) expect(directory.directTo(id, "a")).toBeNull();
  });

  test("before any message, a DM takes a card, its click, its redraw and a reply", async () => {
    const bot = await start();
    const { dingtalk, inbox } = bot;
    const { ref } = await bot.show(direct(bot));
    await dingtalk.click("u200", dingtalk.messages("u200")[0], "Approve", { loseAck: true });
    expect(inbox.decide.mock.calls[0][0].user).toEqual({ id: "dingtalk:u200", name: "林涛" });
    await bot.attempts(direct(bot), { kind: "redraw", card: settled(), ref })();
    await bot.reply(direct(bot), "Done.");
    expect(dingtalk.messages("u200")).toMatchObject([{ title: "Approved", buttons: [] }, { text: "Done." }]);
  });

  test("a click on a DM's card counts as staff only if it is its recipient's, in our organisation", async () => {
    const bot = await start();
    const { dingtalk, inbox } = bot;
    await bot.show(direct(bot), cardWith());
    const [card] = dingtalk.messages("u200");
    await dingtalk.click("u300", card, "Approve");
    await bot.ask();
    await dingtalk.click("u200", card, "Approve", { fields: { corpId: "other" } });
    await dingtalk.click("u200", card, "Approve");
    expect(inbox.decide.mock.calls.map(([{ user }]) => user.id)).toEqual([
      "dingtalk:guest:u300",
      "dingtalk:guest:u200",
      "dingtalk:u200",
    ]);
  });

  test("a card that opens a group's thread has buttons once any replica has had a message", async () => {
    const first = await startChannel();
    const unasked = ({ channel }) => ({
      ...channel.directory.placeIn("dingtalk:cidOps/x==", "alert"),
      ...{ origin: {}, user: { id: "dingtalk:u100", name: "Mei" } },
    });
    await first.show(unasked(first));
    expect(first.dingtalk.messages()).toMatchObject([{ buttons: [] }]);
    await first.ask();
    await first.channel.stop();

    const bot = await startChannel({ tally: first.tally });
    await bot.show(unasked(bot));
    const [card] = bot.dingtalk.messages();
    for (const _ of ["by what is stored", "by its own message"]) {
      for (const corpId of ["other", "", "dingcorp"])
        await bot.dingtalk.click("u200", card, "Approve", { fields: { corpId } });
      const clickers = bot.inbox.decide.mock.calls.splice(0).map(([{ user }]) => user.id);
      expect(clickers).toEqual(["dingtalk:guest:u200", "dingtalk:guest:u200", "dingtalk:u200"]);
      await bot.ask();
    }
  });

  test("a DM to someone who has left is not retried", async () => {
    const bot = await start();
    delete bot.users.u200;
    await expect(bot.show(direct(bot))).rejects.toMatchObject({ retryable: false });
  });
});
