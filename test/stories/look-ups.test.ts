// @module-tag slow
import { expect, test } from "vitest";
import { runs } from "../../src/store/schema.ts";
import { eventually, startBot, watching } from "../support/bot.ts";
import { type ChatRequest, calls, says } from "../support/model-stand-in.ts";

const FOR_EVER = { times: Number.POSITIVE_INFINITY };

function model({ messages }: ChatRequest) {
  const { role, content } = messages.at(-1);
  const [, to] = /\/payments (\w+)$/.exec(content) ?? [];
  return role === "user" && to
    ? calls("pay", { to, amount: 5 })
    : says(`Heard: ${content.split("\n").at(-1)}`);
}

async function start(limits = {}) {
  const bot = await startBot({
    platforms: ["slack", "dingtalk"],
    script: model,
    config: {
      limits,
      roles: { finance: ["slack:group:S1", "dingtalk:role:Approver"], admin: ["slack:U5"] },
      policy: [{ tool: "pay", approvers: ["finance"] }],
      access: { skills: { time: { roles: ["finance"] } } },
    },
  });
  bot.slack.setGroup("S1", ["U2", "U3"]);
  const waits = () => bot.logs.filter(({ msg }) => msg === "the run waits for a directory");
  /** Resolves once this many more runs have met the outage. */
  const waiting = async (count: number, act: () => Promise<unknown>) => {
    const before = new Set(waits().map(({ runId }) => runId));
    await act();
    await eventually(() =>
      expect(
        new Set(
          waits()
            .map(({ runId }) => runId)
            .filter((id) => !before.has(id)),
        ).size,
      ).toBe(count),
    );
  };
  return Object.assign(bot, { waiting });
}

test("while Slack is down, messages and clicks wait, and are then dealt with by their authors' rights", async () => {
  const bot = await start();
  const { slack } = bot;
  const status = async (query = "") => (await fetch(`${bot.app.url}/readyz${query}`)).status;
  const asked = await slack.mention("U1", "/payments omar");
  const card = await eventually(
    () => slack.messages("C1").find(({ buttons }) => buttons.length > 0) ?? Promise.reject(),
  );

  slack.goDown();
  await bot.waiting(6, async () => {
    const first = await slack.mention("U3", "/time UTC");
    await slack.reply("U3", "and then?", first);
    await slack.mention("U4", "/time UTC");
    await slack.mention("UGUEST", "hello");
    await slack.command("U6", "/deskhand console");
    await slack.click("U4", card, "Approve");
    await slack.click("U2", card, "Approve");
    await slack.command("U5", "/deskhand resume");
    await slack.command("U5", "/deskhand pause");
    await slack.click("U3", card, "Deny");
  });
  await expect.poll(status).toBe(503);
  expect([await status("?channel=slack"), await status("?for=traffic")]).toEqual([503, 200]);
  expect(bot.desk.calls()).toEqual([]);

  await bot.restart(() => slack.recover());
  for (const text of [
    "Heard: and then?",
    "only for finance",
    "Guests cannot",
    "#link=",
    "Only finance can",
    "Approved: Pay 5",
    "Ran: Pay 5",
  ])
    await bot.sees(text);
  expect(slack.messages("C1", asked.thread).some(({ text }) => text.includes("Approved by Omar"))).toBe(true);
  expect(bot.desk.calls("pay")).toHaveLength(1);
  // Only the /resume and the /pause, which must not take effect late. The denial was not kept either.
  await expect.poll(() => bot.matching("could not look up")).toHaveLength(2);
  expect(bot.matching(/Denied|already settled/)).toEqual([]);
});

test("an outage in the middle of a run costs no second model call, and no approved write", async () => {
  const bot = await start();
  const { slack } = bot;
  slack.fail("usergroups.users.list", "service_unavailable", { ...FOR_EVER, after: 1 });
  await bot.waiting(1, () => slack.mention("U1", "/payments omar"));
  slack.recover();
  const card = await bot.card();
  expect(bot.model.requests).toHaveLength(1);

  await slack.mention("U2", "hello");
  await bot.sees("Heard: hello");
  slack.fail("users.info", "internal_error", FOR_EVER);
  const before = slack.callsTo("users.info").length;
  await slack.click("U2", card, "Approve");
  await eventually(() => expect(slack.callsTo("users.info").length).toBeGreaterThan(before + 1));
  expect(bot.desk.calls()).toEqual([]);
  slack.recover();
  await bot.sees("Ran: Pay 5");
});

test("a write that becomes unknown during an outage is asked about once it is over", {
  tags: "slow",
}, async () => {
  const bot = await start({ toolCall: "2s" });
  const { slack } = bot;
  bot.model.push(calls("pay", { to: "omar", amount: 5, how: "hold" }));
  await slack.mention("U1", "/payments omar");
  await slack.click("U2", await bot.card(), "Approve");
  await bot.waiting(1, async () => {
    await eventually(() => expect(bot.desk.calls()).toHaveLength(1));
    slack.fail("usergroups.users.list", "service_unavailable", FOR_EVER);
  });
  slack.recover();
  await bot.card("Did this happen?");
});

test("a long wait for DingTalk's directory is announced once, and ends with an answer or a refusal", {
  tags: "slow",
}, async () => {
  const bot = await start({ lookupWait: "10m" });
  const { dingtalk } = bot;
  const { sees, matching } = watching(dingtalk);
  const age = (minutes: number) =>
    bot.app.db.update(runs).set({ createdAt: new Date(Date.now() - minutes * 60_000) });
  dingtalk.fail("getUser", -1, FOR_EVER);
  await bot.waiting(1, () => dingtalk.mention("u100", "/time UTC"));
  await age(11);
  await sees("could not look up who is allowed");

  await bot.waiting(1, () => dingtalk.dm("u200", "/time UTC"));
  await age(0.6);
  await sees("keep trying for up to 10 minutes");
  dingtalk.recover();
  await sees(/UTC/);
  expect(matching("keep trying")).toHaveLength(1);
});
