import { expect, test } from "vitest";
import { startBotWithTracker } from "../support/sign-in/bot.ts";

test("one sign-in is refreshed once, widened for an approved write, and asked for again when it is revoked", async () => {
  const { tracker, bot, linkOf, expectNoTokenShown } = await startBotWithTracker();
  const { authority } = tracker;
  const signIn = async (count: number) => {
    const response = await fetch(await tracker.authorise(await linkOf("U1", count), "mei"));
    expect(await response.text()).toContain("You are signed in");
  };
  await bot.slack.mention("U1", "/issues my_issues");
  await signIn(1);
  await bot.sees("Results: Issues of mei.");

  await authority.expire("mei");
  await bot.slack.mention("U1", "/issues my_issues+my_issues+my_issues");
  await bot.sees("Results: Issues of mei, Issues of mei, Issues of mei.");
  expect(authority.refreshes).toEqual(["mei"]);

  // The server refuses the write for its scope, and the same approval holds after the sign-in.
  await bot.slack.mention("U1", "/issues delete_issue");
  await bot.slack.click("U1", await bot.card("own tracker account"), "Approve");
  await bot.sees("more permissions in tracker");
  await signIn(2);
  await bot.sees("Results: Done as mei.");

  await authority.revoke("mei");
  tracker.settings.echo = true;
  await bot.slack.mention("U1", "/issues my_issues");
  await bot.sees("no longer works");
  await signIn(3);
  await bot.sees("Results: Issues of mei [secret].");
  expect(tracker.calls.filter(({ tool }) => tool === "delete_issue")).toHaveLength(1);
  expectNoTokenShown();
});
