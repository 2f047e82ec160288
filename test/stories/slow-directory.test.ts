// @module-tag slow
import { expect, onTestFinished, test, vi } from "vitest";
import { People } from "../../src/gate/people.ts";
import { eventually, startBot, watching } from "../support/bot.ts";
import { type ChatRequest, calls, says } from "../support/model-stand-in.ts";
import type { Transport } from "../support/slack-stand-in.ts";

const script = ({ messages }: ChatRequest) =>
  messages.at(-1).role === "user" ? calls("pay", { to: "acme", amount: 5 }) : says("All over.");

async function start(transport: Transport) {
  const bot = await startBot({
    platforms: ["slack", "dingtalk"],
    transport,
    script,
    config: {
      roles: { finance: ["slack:group:S1", "dingtalk:u200"] },
      policy: [{ tool: "pay", approvers: ["finance"] }],
    },
  });
  bot.slack.setGroup("S1", ["U2", "U3"]);
  await bot.slack.mention("U1", "/payments acme");
  const card = await eventually(
    () => bot.slack.messages("C1").find(({ buttons }) => buttons.length > 0) ?? Promise.reject(),
  );
  return { bot, slack: bot.slack, card };
}

/** Looking these people up takes until the function that this returns is called. */
function slowFor(...ids: string[]) {
  let answer = () => {};
  const answered = new Promise<void>((resolve) => {
    answer = resolve;
  });
  const { admit } = People.prototype;
  vi.spyOn(People.prototype, "admit").mockImplementation(async function (user, fresh) {
    if (ids.includes(user.id)) await answered;
    return admit.call(this, user, fresh);
  });
  onTestFinished(answer);
  return answer;
}

test("clicks are stored before they are acknowledged, and decided by their authors' rights", async () => {
  const { bot, slack, card } = await start("http");
  const copy = await watching(bot.dingtalk).card();
  const answer = slowFor("slack:U3", "slack:U4", "dingtalk:u200");
  const clicks = await Promise.all([
    slack.click("U4", card, "Approve"),
    slack.click("U3", card, "Edit"),
    bot.dingtalk.click("u200", copy, "Approve"),
  ]);
  expect(clicks).toMatchObject([{ acked: true }, { acked: true }, { acked: true }]);
  expect(await bot.app.db.query.runs.findMany()).toHaveLength(3);
  await expect
    .poll(() => slack.ephemerals.map(({ text }) => text).sort())
    .toEqual([expect.stringContaining("Your click is kept"), expect.stringContaining("Press again")]);
  expect(bot.desk.calls()).toEqual([]);

  answer();
  await watching(bot.dingtalk).sees("Approved: Pay 5");
  await bot.sees("Only finance can");
  await bot.sees("All over.");
  expect(bot.desk.calls("pay")).toHaveLength(1);
});

test("a denial that is kept is not overtaken by a later approval, pressed or typed", async () => {
  const { bot, slack, card } = await start("socket");
  const [{ code }] = await bot.app.db.query.waits.findMany();
  const answer = slowFor("slack:U3");
  expect(await slack.click("U3", card, "Deny")).toMatchObject({ acked: true });
  await slack.click("U2", card, "Approve");
  await bot.dingtalk.dm("u200", `approve ${code}`);
  await expect.poll(() => slack.ephemerals.map(({ user }) => user)).toEqual(["U3", "U2"]);

  answer();
  await bot.sees("Denied: Pay 5");
  await bot.sees("already settled");
  await watching(bot.dingtalk).sees("already settled");
  expect(bot.desk.calls()).toEqual([]);
});

test("an edit that is kept holds every character, and one that is refused lets an approval go on", async () => {
  const { bot, slack, card } = await start("http");
  const note = 'say "hi", to=nobody\n再见';
  await slack.click("U3", card, "Edit");
  await slack.modal("U3");
  let answer = slowFor("slack:U3");
  expect(await slack.submit("U3", { amount: "4", note })).toEqual({ acked: true, errors: [] });
  answer();
  const edited = await eventually(
    () =>
      slack.messages("C1").find(({ buttons, text }) => buttons.length > 0 && text.includes("Pay 4")) ??
      Promise.reject(),
  );

  vi.restoreAllMocks();
  answer = slowFor("slack:U4");
  await slack.click("U4", edited, "Deny");
  await slack.click("U2", edited, "Approve");
  answer();
  await bot.sees("Only finance can");
  await bot.sees("All over.");
  expect(bot.desk.calls("pay")).toMatchObject([{ args: { to: "acme", amount: 4, note } }]);
});
