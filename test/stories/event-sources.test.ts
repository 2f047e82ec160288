// @module-tag slow
import { expect, test } from "vitest";
import { trackerWatches } from "../../src/plugins/tickets/trackers/schema.ts";
import { runs } from "../../src/store/schema.ts";
import { browser } from "../api/callers.ts";
import { eventually, startBot } from "../support/bot.ts";
import { calls, says } from "../support/model-stand-in.ts";
import { openJira } from "../support/trackers/jira.ts";

const people = { mei: ["slack:U1"] };
const triage = { on: "slack:C1", run: "/alert-triage", input: { alert: "body.text" }, as: "mei" };

test("another app's alert is triaged in its thread, and a bot that answers every reply starts nothing", async () => {
  const bot = await startBot({ config: { people, triggers: { monitor: triage } } });
  const { slack } = bot;
  const text = "Disk is full on orders-1\n<!channel> 98% used";
  const alert = await slack.appPost(text);
  await alert.redeliver();
  const card = await bot.card("Disk is full on orders-1");
  await slack.appPost(text);
  await bot.restart();
  await slack.click("U1", card, "Approve");
  await bot.sees("Created");
  await bot.sees("2 times");
  expect(slack.messages("C1", alert.thread)).toEqual(slack.messages());
  expect(slack.messages()[0]!.text).toBe("No open tickets look related.");

  const parrot = { app: "Parrot", botUser: true };
  for (const { text, ts, thread } of slack.messages()) {
    const link = `${slack.workspace.permalink("C1", ts)}?thread_ts=${thread}`;
    await slack.appPost(`<@UBOT> you said: ${text}`, { ...parrot, thread });
    await slack.appPost(text, { ...parrot, thread, fields: { subtype: "thread_broadcast" } });
    await slack.appPost(`Deskhand replied: <${link}>`, parrot);
  }
  expect(await bot.app.db.$count(runs)).toBe(1);

  // Its length puts every cut inside an emoji.
  const again = await slack.appPost(`Disk is full on orders-1.${"🔥".repeat(3000)}`);
  await bot.sees("An alert fired");
  expect(await bot.card("comment_on_ticket")).toMatchObject({ thread: again.thread });
  await bot.sees("1 open ticket looks related.");
  await slack.appPost(`Certificate expired on gateway-3 ${"🔥".repeat(3000)}`);
  await bot.card("create_ticket");
  expect(bot.logs.filter(({ level }) => ["warn", "error", 40, 50].includes(level))).toEqual([]);
});

test("with a model, the findings come before the card, and the runbook is among them", async () => {
  const script = [
    calls("use_skill", { name: "alert-triage" }),
    calls("search_docs", { query: "payment callbacks" }),
    calls("comment_on_ticket", { ticketNo: "T20250615001", comment: "Again." }, "Check the queue."),
    says("Noted."),
  ];
  const triggers = { monitor: { on: "slack:C1", run: "Triage this alert.", as: "mei" } };
  const bot = await startBot({ script, config: { demo: true, people, triggers } });
  const alert = await bot.slack.appPost("Payment callbacks are timing out for <@U2>");
  const card = await bot.card("Again.");
  expect(JSON.stringify(bot.model.requests[1]!.messages)).toMatch(/Monitor.*timing out for Omar Haddad/);
  expect(bot.lastResult()).toContain("payment-callbacks-runbook.md");
  expect(bot.slack.messages("C1", alert.thread).map(({ text }) => text)).toEqual([
    "Check the queue.",
    card.text,
  ]);
  await bot.slack.click("U1", card, "Approve");
  await bot.sees("Noted.");
});

test("a tracker's new ticket opens one thread, and the bot's answer to it fires nothing", async () => {
  const backstage = await openJira("Data Center");
  await backstage.add({ title: "Old" });
  const unowned = { on: "tracker:ops", when: 'body.ticket.state == "open"', to: "slack:C1", as: "mei" };
  const config = {
    trackers: { ops: { ...backstage.settings, every: "1s" } },
    people: { mei: ["slack:U1", `ops:${backstage.mei.login}`] },
    triggers: { unowned: { ...unowned, run: "/assign", input: { ticket: "body.ticket.number" } } },
  };
  const bot = await startBot({ config });
  await eventually(async () =>
    expect(await bot.app.db.select().from(trackerWatches)).toMatchObject([{ projects: expect.any(Array) }]),
  );
  let ticketNo = "";
  await bot.restart(async () => {
    ticketNo = await backstage.add({ title: "Printer jams" });
  });
  const card = await bot.card("Printer jams");
  await bot.slack.click("U1", card, "Approve");
  await bot.sees("Assigned");
  await backstage.retitle(ticketNo, "Printer smokes");
  await bot.sees("Printer smokes");
  await bot.sees("2 times");
  expect(bot.slack.messages("C1", card.thread)).toEqual(bot.slack.messages());
  expect(await bot.app.db.$count(runs)).toBe(1);
});

test.each([
  ["en", "double the callback workers", "Commented on"],
  ["zh", "扩容一倍", "评论"],
])(
  "in %s, the demo's alert brings a thread, its facts and a card, and a restart no second",
  async (language, step, receipt) => {
    const bot = await startBot({ platforms: [], config: { demo: true, language } });
    const visit = () => browser(bot, { link: bot.app.demoUrl!.split("#link=")[1] });
    const threads = async (ava: any) => (await ava.get("/api/chat")).body.threads;
    let ava = await visit();
    const thread = await eventually(async () => encodeURIComponent((await threads(ava))[0].thread));
    const [, heading, facts, { card }] = await eventually(async () => {
      const entries = await ava.settled(thread);
      expect(entries).toHaveLength(4);
      return entries;
    });
    expect(JSON.stringify(card)).not.toContain("client:");
    expect(JSON.stringify(heading)).toContain("payments-1");
    expect(facts.markdown).toMatch(new RegExp(`T20250615001.*${step}`, "s"));

    await bot.restart();
    ava = await visit();
    expect(await ava.decide(card, "approve")).toMatchObject({ counted: true });
    await eventually(async () => expect((await ava.settled(thread)).at(-1).markdown).toContain(receipt));
    expect(await threads(ava)).toHaveLength(1);
  },
);
