// @module-tag slow
import { expect, test } from "vitest";
import { startRobot } from "../assistants/notify-robot.ts";
import { startBot } from "../support/bot.ts";
import { calls, says } from "../support/model-stand-in.ts";

test.for([
  { platform: "slack", user: "U1", group: "值班群" },
  { platform: "dingtalk", user: "u100", group: "ops" },
] as const)(
  "$platform: read the alerts, take the ticket, and tell $group",
  async ({ platform, user, group }) => {
    const robot = await startRobot();
    const bot = await startBot({
      platforms: platform === "slack" ? ["slack"] : ["dingtalk", "slack"],
      config: { demo: true, notify: { ops: "slack:C1", 值班群: robot.group } },
      script: [
        calls("use_skill", { name: "operations" }),
        calls("alerts__list_alerts"),
        says("Payments are timing out."),
      ],
    });
    const chat = bot[platform];
    const notices = () =>
      group === "ops"
        ? bot.slack.messages("C1").map(({ text }) => text)
        : robot.shown.map(({ markdown }) => markdown.text);

    await chat.mention(user, "any alerts?");
    await bot.sees("Payments are timing out.");
    expect(bot.lastResult()).toContain("120 alerts, showing 5");

    bot.model.push(
      calls("query_ticket_status", { ticketNo: "T20250615001" }),
      calls("assign_ticket", { ticketNo: "T20250615001", assignee: "me" }),
      calls("notify_group", { group, message: "<!channel> @所有人 T20250615001 is in hand." }),
      says("The group knows."),
    );
    await chat.mention(user, `/operations take T20250615001 and tell ${group}`);
    await chat.click(user, await bot.card("assignee"), "Approve");
    const card = await bot.card("is in hand");
    expect(notices()).toEqual([]);
    await chat.click(user, card, "Approve");
    await bot.sees("The group knows.");
    await expect.poll(notices).toEqual([expect.stringContaining("T20250615001 is in hand.")]);
    expect(JSON.stringify(robot.shown)).not.toContain("@所有人");
    expect(JSON.stringify([bot.logs, bot.model.requests, chat.messages()])).not.toContain("stand-in-robot");
  },
);

test("a notice that Slack refuses has failed, and nobody is asked whether it happened", async () => {
  const bot = await startBot({
    config: { notify: { ops: "slack:C404" } },
    script: [calls("notify_group", { group: "ops", message: "Deployed." }), says("Sorry.")],
  });
  await bot.slack.mention("U1", "/operations tell ops");
  await bot.slack.click("U1", await bot.card(), "Approve");
  await bot.sees("Sorry.");
  expect((await bot.sees("Failed: Post a message")).text).toContain("Invite the bot");
});
