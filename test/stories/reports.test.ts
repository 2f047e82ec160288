// @module-tag slow
import { DateTime } from "luxon";
import { describe, expect, test } from "vitest";
import { tickets } from "../../src/plugins/tickets/schema.ts";
import { audit } from "../../src/store/audit/schema.ts";
import { runs } from "../../src/store/schema.ts";
import { eventually, startBot } from "../support/bot.ts";
import { type ChatRequest, calls, fails, says } from "../support/model-stand-in.ts";
import { startSmtp } from "../support/smtp.ts";

const monday = DateTime.utc().startOf("week").toJSDate();
const pick = () => calls("use_skill", { name: "weekly-report" });
const enough = () => says("NOTHING_MORE");

/** The model takes these turns in order, and leaves the report's lines as they are. */
async function startWithTickets(turns: any[] | undefined, options: Parameters<typeof startBot>[0] = {}) {
  const script =
    turns &&
    (({ tools }: ChatRequest) => (tools ? (turns.shift() ?? fails(400, "no turn left")) : says("{}")));
  const bot = await startBot({ script, ...options });
  const ticket = (id: string, title: string, more: object = {}) => ({
    ...{ id, title, state: "done" as const, createdAt: monday, resolvedAt: monday, assignee: "Mei Chen" },
    ...{ url: `https://tracker.example/browse/${id}`, project: "SUP", projectNames: ["Support"], ...more },
  });
  await bot.app.db.insert(tickets).values([
    ...Array.from({ length: 12 }, (_, n) => ticket(`SUP-${n + 1}`, `Renew certificate ${n + 1}`)),
    ticket("SUP-20", "Migrate the database 迁移数据库", { assignee: "陈梅", type: "Maintenance" }),
    ticket("SUP-21", "<!channel> [pay](https://evil.example) @all 4111 1111 1111 1111", {
      state: "open",
      resolvedAt: null,
      urgency: "urgent",
    }),
    ticket("OPS-1", "Replace the switch", {
      project: "OPS",
      projectNames: ["Operations"],
      assignee: "Omar Haddad",
    }),
  ]);
  const settled = (count: number) =>
    eventually(async () =>
      expect((await bot.app.db.select().from(runs)).filter(({ end }) => end)).toHaveLength(count),
    );
  return Object.assign(bot, { settled });
}

test("on Slack, a report keeps its scope while it is shortened, added to and emailed", async () => {
  const smtp = await startSmtp();
  const turns = [
    pick(),
    calls("weekly_report", { length: "shorter" }),
    calls("weekly_report", { include: ["database migration"] }),
    calls("send_report", { to: ["the leads"], text: "All is well." }),
    calls("send_report", { to: ["the leads"] }),
    says("It has gone out."),
    calls("weekly_report", { length: "shorter" }),
    says("Ask for your own first."),
  ];
  const config = { email: smtp.config, roles: { leads: ["slack:U2", "slack:U3"] } };
  const bot = await startWithTickets(turns, { config });
  const { thread } = await bot.slack.mention("U1", "write the report for the Support project");
  const reportAfter = async (text: string, count: number) => {
    await bot.slack.mention("U1", text, { thread });
    await eventually(() => expect(bot.matching("project Support")).toHaveLength(count));
    return bot.matching("project Support").at(-1).text as string;
  };
  const { text: full } = await bot.sees("project Support");
  expect(full).toContain("[SUP-12](https://tracker.example/browse/SUP-12)");
  expect(full).not.toContain("OPS-1");

  const short = await reportAfter("shorter", 2);
  expect(short.length).toBeLessThan(full.length * 0.8);
  expect(short).toContain("14 tickets opened, 13 closed");
  expect(short).not.toContain("SUP-20");
  const added = await reportAfter("add the database migration", 3);
  expect(added).toContain("SUP-20");
  expect(added.length).toBeLessThan(full.length * 0.8);

  await bot.slack.mention("U1", "send it to the leads", { thread });
  const card = await bot.card("omar@example.test");
  expect(card.text).toContain("Lena Vogel");
  expect(card.text).not.toContain("All is well");
  expect(smtp.received).toEqual([]);
  await bot.restart();
  await bot.slack.click("U1", card, "Approve");
  await bot.sees(/Sent "Weekly report.*" to omar@example.test/);
  const [{ envelope, mail }] = smtp.received as any;
  const unmarked = (text: string) => text.replaceAll("\u200b", "").trim();
  expect([smtp.received.length, envelope]).toEqual([1, ["omar@example.test"]]);
  expect(unmarked(mail.text)).toBe(unmarked(added));
  expect(mail.text).not.toContain("4111 1111 1111 1111");
  expect(unmarked(card.text)).toContain(unmarked(added));
  expect(mail.subject).toMatch(/^Weekly report: .* · project Support$/);

  await bot.sees("It has gone out.");
  await bot.slack.mention("U2", "shorter", { thread });
  await bot.sees("Ask for your own first.");
  expect(bot.lastResult()).toContain("You have had no report");
});

test("on DingTalk, the rest of a message posts the report in a group once it is approved", async () => {
  const turns = [pick(), calls("send_report", { group: "运维群" }), enough(), pick(), pick()];
  const config = { language: "zh", notify: { 运维群: "slack:C1" } };
  const bot = await startWithTickets(turns, { platforms: ["dingtalk", "slack"], config });
  await bot.dingtalk.mention("u100", "帮我写我的周报，并发到运维群");
  expect((await bot.sees("本周完成")).text).toContain("负责人 陈梅");
  const card = await bot.card();
  expect(bot.slack.messages()).toEqual([]);
  await bot.dingtalk.click("u100", card, "批准");
  await bot.sees("已向 运维群");
  expect(bot.slack.messages("C1")).toMatchObject([
    { text: expect.stringMatching(/负责人 陈梅.*迁移数据库/s) },
  ]);
  await bot.settled(1);

  await bot.dingtalk.mention("u100", "火星项目的周报");
  expect((await bot.sees("没有名为“火星”的项目")).text).toContain("Support、Operations");
  await bot.settled(2);
  expect(bot.matching(/NOTHING_MORE|全部工单/)).toEqual([]);
  expect(bot.dingtalk.messages().filter(({ spinning }) => spinning)).toEqual([]);
  expect(turns).toEqual([]);
});

test("a part that the model passes over is named, and a report is not sent before it is made", async () => {
  const turns = [
    pick(),
    enough(),
    pick(),
    calls("send_report", { group: "#leads" }),
    says("I cannot post there."),
  ];
  const bot = await startWithTickets(turns);
  const { thread } = await bot.slack.mention("U1", "write MY report and post it in #leads");
  await bot.sees("assigned to Mei Chen");
  await bot.sees('I have not done this part: "post it in #leads".');

  // Picking the skill again must not make a new report, for everyone, the one to be sent.
  await bot.slack.mention("U1", "post it in #leads", { thread });
  await bot.sees("I cannot post there.");
  expect(bot.lastResult()).toContain("add a group under notify");
  expect(bot.matching("Weekly report")).toHaveLength(1);
});

describe.each([
  ["send_email", { to: ["omar@example.test"] }, { to: ["lena@example.test"] }],
  ["notify_group", { group: "#leads" }, { group: "#ops" }],
])("a report that is handed to %s", (tool, first, second) => {
  async function sending(guards: object, more: any[] = []) {
    const smtp = await startSmtp();
    const config = {
      ...{ email: smtp.config, notify: { leads: "slack:C2", ops: "slack:C2" } },
      ...{ roles: { leads: ["slack:U2"] }, ...guards },
    };
    const turns = [pick(), calls("send_report", first), ...more, says("That is all.")];
    const bot = await startWithTickets(turns, { config });
    await bot.slack.mention("U1", "write the report and send it to them");
    return Object.assign(bot, { sent: () => smtp.received.length + bot.slack.messages("C2").length });
  }

  test("is refused by that tool's rule, and the model cannot call that tool itself", async () => {
    const policy = [{ tool, action: "refuse", reason: "Nothing leaves the house." }];
    const bot = await sending({ policy }, [calls(tool, first)]);
    await bot.sees("That is all.");
    expect(bot.matching("Nothing leaves the house")).toHaveLength(1);
    expect(bot.lastResult()).toContain(`may not use ${tool}`);
    expect(JSON.stringify(bot.model.requests.at(-1)!.tools)).not.toContain(tool);
    expect(bot.sent()).toBe(0);
  });

  test("waits for that tool's approvers, and counts against its cap", async () => {
    const policy = [{ tool, action: "ask", approvers: ["leads"] }];
    const bot = await sending({ policy, caps: [{ tool, per: "24h", count: 1 }] }, [
      calls("send_report", second),
    ]);
    const card = await bot.card();
    await bot.slack.click("U1", card, "Approve");
    await bot.restart();
    expect(bot.sent()).toBe(0);
    await bot.slack.click("U2", card, "Approve");
    await bot.sees("That is all.");
    expect(bot.lastResult()).toMatch(/cap|limit/i);
    expect(bot.sent()).toBe(1);
    const executions = (await bot.app.db.select().from(audit)).filter(({ event }) => event === "execution");
    expect(executions).toMatchObject([{ tool }]);
  });

  test("is kept from someone who may use no skill that lists that tool", async () => {
    const limited = { roles: ["leads"] };
    const bot = await sending({ access: { skills: { email: limited, operations: limited } } });
    await bot.sees("That is all.");
    expect(bot.lastResult()).toContain("not_allowed");
    expect(bot.sent()).toBe(0);
  });
});

test("an earlier report is sent only when the message points back at it, and the card names it", async () => {
  const post = () => [pick(), calls("send_report", { group: "#leads" }), enough()];
  const bot = await startWithTickets([pick(), ...post(), ...post()], {
    config: { notify: { leads: "slack:C2" } },
  });
  const { thread } = await bot.slack.mention("U1", "my report for November");
  await bot.settled(1);
  await bot.slack.mention("U1", "post it in #leads", { thread });
  const old = await bot.card("Monthly report");
  expect(old.text).toMatch(/Report\W+Monthly report: November \d+ · assigned to Mei Chen/);
  await bot.slack.click("U1", old, "Edit");
  await bot.slack.modal("U1");
  await bot.slack.submit("U1", { message: "November was quiet." });
  await bot.slack.click("U1", await bot.card("November was quiet."), "Approve");
  await bot.settled(2);
  expect(bot.slack.messages("C2")).toMatchObject([{ text: "November was quiet." }]);
  await bot.slack.mention("U1", "weekly report please, and post it in #leads", { thread });
  expect((await bot.card("Weekly report")).text).toMatch(/Report\W+Weekly report: .* · all tickets/);
});

test("with no model, a command takes a scope, changes its report, and says what it cannot do", async () => {
  const bot = await startWithTickets(undefined);
  const { thread } = await bot.slack.mention(
    "U1",
    "/weekly-report this month assignee:me project:sup and post it in #leads",
  );
  const { text } = await bot.sees("Monthly report");
  expect(text).toContain("project Support · assigned to Mei Chen");
  await bot.sees(/not done this part: "post it in #leads". It needs a model/);
  await bot.slack.mention("U1", "/weekly-report 再短一点", { thread });
  await eventually(() =>
    expect(bot.matching(/Monthly report.*project Support · assigned to Mei Chen/)).toHaveLength(2),
  );
  await bot.slack.mention("U1", "/weekly-report post it in #ops", { thread });
  await bot.sees(/"post it in #ops". It needs a model/);
  expect(bot.matching(/(?:Monthly|Weekly) report/)).toHaveLength(2);
  await bot.slack.command("U1", "/weekly-report label:vpn");
  await bot.sees('There is no label "vpn"');
});

test("any routed workflow hands the rest of its message back, and runs once", async () => {
  const files = {
    "skills/funds/SKILL.md":
      "---\nname: funds\ndescription: Say the balance.\ntools: [balance]\n---\nSay it.\n",
    "skills/funds/workflow.yaml":
      "whenRouted: true\nsteps:\n  - { tool: balance, args: { account: main } }\n  - reply: The funds are fine.\n",
  };
  const funds = () => calls("use_skill", { name: "funds" });
  const script = [
    funds(),
    calls("use_skill", { name: "payments" }),
    says("Whom shall I pay?"),
    funds(),
    funds(),
  ];
  const bot = await startBot({ files, script });
  await bot.slack.mention("U1", "how are the funds? then pay the rent");
  await bot.sees("Whom shall I pay?");
  expect(JSON.stringify(bot.model.requests[1]!.messages)).toMatch(
    /already been shown.*then told: The funds are fine/,
  );

  await bot.slack.mention("U1", "how are the funds?");
  await eventually(async () =>
    expect((await bot.app.db.select().from(runs)).map(({ end }) => end)).toEqual(["answered", "answered"]),
  );
  await eventually(() =>
    expect(bot.slack.messages().map(({ text }) => text)).toEqual([
      "The funds are fine.",
      "Whom shall I pay?",
      "The funds are fine.",
    ]),
  );
  expect(bot.desk.calls("balance")).toHaveLength(2);
});
