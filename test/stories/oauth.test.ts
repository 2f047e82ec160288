import { expect, test } from "vitest";
import { startBot } from "../support/bot.ts";
import { deskWith, doAsTold, EMAILS, expectNoTokenIn, linksOn } from "../support/sign-in/bot.ts";
import { startTracker } from "../support/sign-in/index.ts";

test("an approval holds for no account that comes while its write is repeated, nor on another server", async () => {
  const [tracker, moved] = [await startTracker({ emails: EMAILS }), await startTracker()];
  const bot = await startBot({ ...deskWith(tracker), script: doAsTold });
  const { slack } = bot;
  const { linksIn, linkOf } = linksOn(slack);
  /** Gives the code that the page shows. */
  async function signIn(user: string, login: string, at = tracker) {
    const count = linksIn(slack.dmOf(user)).length + 1;
    await slack.command(user, "/deskhand connections connect tracker");
    const page = await (await fetch(await at.authorise(await linkOf(user, count), login))).text();
    return /id="code">([^<]+)/.exec(page)?.[1];
  }
  async function confirm(code: string | undefined) {
    const before = bot.matching("connected as").length;
    await slack.command("U1", `/deskhand connections ${code}`);
    await expect.poll(() => bot.matching("connected as")).toHaveLength(before + 1);
  }

  await signIn("U1", "mei");
  await tracker.authority.expire("mei");
  await slack.mention("U1", "/issues close_issue");
  const card = await bot.card("mei@example.test");
  expect(tracker.authority.refreshes).toEqual(["mei"]);
  const code = await signIn("U1", "7");
  tracker.settings.beforeCall = async () => {
    tracker.settings.beforeCall = undefined;
    await confirm(code);
    await tracker.authority.expire("mei");
  };
  await slack.click("U1", card, "Approve");
  await bot.sees(/Results: .*account has changed/s);

  // There, 7 is Aiko, who also opens a link that Mei has forwarded.
  await slack.mention("U1", "/issues delete_issue");
  const old = await bot.card("delete");
  await bot.restart(() => bot.desk.configure(deskWith(moved).config));
  await slack.command("U1", "/deskhand connections");
  expect((await bot.card("tracker: ")).text).toContain("needs signing in again");
  expect(await signIn("U6", "7", moved)).toBeDefined();
  await confirm(await signIn("U1", "7", moved));
  const { authority, config } = tracker;
  const holders = () => Promise.all(authority.tokens.map((token) => authority.holderOf(token, config.url)));
  await expect.poll(async () => (await holders()).filter(Boolean)).toEqual([]);
  await slack.click("U1", old, "Approve");
  await expect.poll(() => bot.matching(/Results: .*account has changed/s)).toHaveLength(2);
  expect([...tracker.calls, ...moved.calls]).toEqual([]);
  expectNoTokenIn(tracker, bot.logs, bot.model.requests, slack.calls);
});
