import { like } from "drizzle-orm";
import { expect, test } from "vitest";
import { audit } from "../../src/store/audit/schema.ts";
import { schedules } from "../../src/store/schedules/schema.ts";
import { runs } from "../../src/store/schema.ts";
import { clientsNamed } from "../api/callers.ts";
import { eventually, startBot } from "../support/bot.ts";
import { GROUP } from "../support/dingtalk-stand-in.ts";
import { says } from "../support/model-stand-in.ts";
import { asking, comeDue, plant, ringAll, rowOf, schedulingModel as script } from "../support/schedules.ts";

const idIn = ({ text }: { text: string }) => /[A-Z]\d[A-Z]{2}\d[A-Z]/.exec(text)![0];

test("Slack: a weekly report and a reminder are set on cards, outlive a restart, and are managed privately", async () => {
  const bot = await startBot({ script });
  const { slack, card, sees, matching } = bot;
  slack.setUser("U1", { tz: "Europe/Berlin" });
  await slack.mention(
    "U1",
    asking("schedule_request", { text: "/deskhand time Asia/Tokyo", cron: "0 17 * * 5" }),
  );
  const weekly = await card("Schedule: /time Asia/Tokyo");
  expect(weekly.text).toMatch(
    /At 17:00, only on Friday.*Europe\/Berlin \(yours\).*(Fri \d+ \w+ \d+ 17:00.*){3}Here.*The command \/time/s,
  );
  expect(await bot.app.db.$count(schedules)).toBe(0);
  await Promise.all([slack.click("U1", weekly, "Approve"), slack.click("U1", weekly, "Approve")]);
  const report = idIn(await sees(/Schedule \w+ is set/));

  await slack.mention(
    "U1",
    asking("set_reminder", { text: "see the *dentist* <!channel>", delay: "20 minutes" }),
  );
  const once = await card("Remind you");
  expect(once.text).toMatch(/Once, on .*By direct message/s);
  await slack.click("U1", once, "Approve");
  const reminder = idIn(await sees(/Reminder \w+ is set/));
  await slack.mention("U1", asking("list_schedules"));
  const listed = await sees(/Told: .*total/);
  expect(listed.text).toMatch(/Not shown where others read/);
  expect(listed.text).not.toContain("dentist");

  await bot.restart();
  const { db } = bot.app;
  const asked = bot.model.requests.length;
  expect(await comeDue(db, reminder, 3_600_000)).toMatchObject({ state: "done", lastStatus: "answered" });
  expect(matching("⏰")).toMatchObject([
    {
      channel: slack.dmOf("U1"),
      text: expect.stringMatching(/see the \\\*dentist\\\*.*This is late.*Where you asked/s),
    },
  ]);
  // A month of missed Fridays makes one run.
  expect(+(await comeDue(db, report, 30 * 86_400_000)).dueAt).toBeGreaterThan(Date.now());
  await comeDue(db, report);
  const posts = slack.messages("C1").filter(({ ts, thread }) => ts === thread);
  expect(posts.map(({ text }) => text.includes("Tokyo"))).toEqual([true, true]);
  expect(bot.model.requests).toHaveLength(asked);

  await slack.command("U2", `/deskhand schedules delete ${report}`);
  await sees(`You have no schedule or reminder ${report}`);
  await slack.command("U1", "/deskhand schedules");
  const menu = await card("Schedules and reminders");
  expect(menu).toMatchObject({
    channel: slack.dmOf("U1"),
    text: expect.stringMatching(/next Fri.*posted.*dentist.*done/s),
  });
  await slack.click("U1", menu, `Pause ${report}`);
  await sees(`Schedule ${report} is paused.`);
  await db.update(schedules).set({ dueAt: new Date(0) });
  await ringAll(db);
  await slack.mention("U1", asking("change_schedule", { id: report.toLowerCase(), action: "resume" }));
  await slack.click("U1", await card(`Resume Schedule ${report}`), "Approve");
  await sees(/is active again. It is next due on Fri/);
  await slack.click("U1", menu, `Delete ${report}`);
  await sees(`Schedule ${report} is deleted.`);

  expect(await db.$count(runs, like(runs.key, "schedule %"))).toBe(3);
  const events = (await db.select().from(audit).orderBy(audit.seq)).filter(
    ({ event }) => event === "schedule",
  );
  expect(events.map(({ details }) => JSON.parse(details).action)).toEqual([
    "create",
    "create",
    "pause",
    "resume",
    "delete",
  ]);
});

test("DingTalk: a weekday reminder from a group comes by direct message, and one that is approved late is still sent", {
  tags: ["slow"],
}, async () => {
  const config = { language: "zh", timezone: "Asia/Shanghai", masking: { phone: true } };
  const { dingtalk, card, sees, matching, app } = await startBot({ script, platforms: ["dingtalk"], config });
  await dingtalk.mention(
    "u100",
    asking("set_reminder", { text: "跟进 13812345678 @所有人", cron: "0 9 * * 1-5" }),
  );
  const asked = await card("提醒你");
  expect(asked.text).toMatch(/星期一至星期五.*Asia\/Shanghai（团队时区）.*(周. 09:00.*){3}私聊发送/s);
  await dingtalk.click("u100", asked, "批准");
  const id = idIn(await sees(/提醒 \w+ 已设置/));
  await comeDue(app.db, id);
  expect(matching("⏰ 提醒：跟进 13812345678")).toMatchObject([{ to: "u100" }]);

  await dingtalk.mention("u100", asking("schedule_request", { text: "看看有没有问题", delay: "2s" }));
  const late = await card("定时运行");
  await new Promise((resolve) => setTimeout(resolve, 3_000));
  await dingtalk.click("u100", late, "批准");
  await sees("时间已过，现在立即执行");
  expect(await sees("All is well.")).toMatchObject({ to: GROUP });

  await dingtalk.mention("u100", `/schedules 暂停${id}`);
  expect(await sees(`提醒 ${id} 已暂停`)).toMatchObject({ to: "u100" });
});

test("what could not work is refused before its card, and two cards cannot pass the limit", {
  tags: ["slow"],
}, async () => {
  const config = {
    limits: { schedules: 2 },
    roles: { finance: ["slack:U2"] },
    access: { skills: { payments: { roles: ["finance"] } } },
  };
  const { slack, card, sees, matching, app } = await startBot({ script, config });
  for (const [text, why] of [
    ["/weekly-reprot", "Did you mean /weekly-report?"],
    ["/pause", "cannot be scheduled"],
    ["approve K7QM2X", "cannot be scheduled"],
    ["/payments acme", "finance"],
    ["/ticket", "do not fit"],
    ["/email me", "email"],
  ]) {
    const seen = matching("Told: ").length;
    await slack.mention("U1", asking("schedule_request", { text, delay: "1h" }));
    await eventually(() => expect(matching("Told: ")[seen]?.text).toContain(why));
  }
  await slack.mention("U1", asking("set_reminder", { text: "x", at: "2020-01-01 09:00" }));
  await sees("has passed");
  const terminal = {
    channel: "terminal",
    thread: "t",
    address: {},
    origin: {},
    key: "k",
    user: { id: "terminal:mei", name: "mei" },
  };
  await app.operations.chat.message({
    ...terminal,
    text: asking("set_reminder", { text: "x", delay: "1h" }),
  });
  await eventually(async () =>
    expect(JSON.stringify(await app.operations.chat.view({ ...terminal, also: [], seen: [] }))).toContain(
      "Nothing can be sent to the terminal",
    ),
  );
  expect(slack.messages().flatMap(({ buttons }) => buttons)).toEqual([]);

  await plant(app.db, "A2AA2A");
  await plant(app.db, "B2BB2B", { state: "done" });
  for (const text of ["one", "two"]) await slack.mention("U1", asking("set_reminder", { text, delay: "1h" }));
  const cards = [await card("you: one"), await card("you: two")];
  await Promise.all(cards.map((each) => slack.click("U1", each, "Approve")));
  await Promise.all([sees("is set"), sees("limit of 2")]);
  expect(await app.db.$count(schedules)).toBe(3);

  for (const digit of "23456789") await plant(app.db, `C${digit}CC2C`);
  await slack.command("U1", "/deskhand schedules");
  await slack.click("U1", await card("1 not shown"), "More");
  await sees(/11 to 11 of 11.*B2BB2B/s);
  await slack.command("U1", "/deskhand schedules all");
  await sees("Only an admin");
  await slack.command("U1", "/deskhand schedules frobnicate");
  await sees("To change one");
  expect(await rowOf(app.db, "A2AA2A")).toMatchObject({ state: "active" });
});

test("in the console a reminder comes to the same conversation, and a quiet request that finds nothing posts nothing", {
  tags: ["slow"],
}, async () => {
  const { app, slack } = await startBot({
    config: { clients: clientsNamed("ava") },
    script: (request) =>
      JSON.stringify(request.messages.at(-1)).includes("anything new")
        ? says("NOTHING_MORE")
        : script(request),
  });
  const { chat } = app.operations;
  const user = { id: "client:ava", name: "ava" };
  const place = { channel: "web", thread: "first client:ava", address: { user: user.id }, origin: {} };
  const shown = async (): Promise<any[]> => (await chat.view({ ...place, also: [], seen: [] })).messages;
  await chat.message({
    ...place,
    key: "k",
    user,
    text: asking("set_reminder", { text: "stretch", delay: "1h" }),
  });
  const approvalId = await eventually(async () => (await shown()).find(({ card }) => card).card.approvalId);
  await chat.decide({ approvalId, action: "approve", user });
  const id = await eventually(async () => (await app.db.select().from(schedules))[0]!.id);
  await comeDue(app.db, id);
  expect(await shown()).toContainEqual(expect.objectContaining({ markdown: "⏰ Reminder: stretch" }));

  await plant(app.db, "A2AA2A", {
    kind: "request",
    text: "anything new?",
    quiet: true,
    posting: { kind: "room", room: "slack:C1" },
  });
  expect(await comeDue(app.db, "A2AA2A")).toMatchObject({ lastStatus: "silent", failures: 0 });
  expect(slack.messages()).toEqual([]);
});
