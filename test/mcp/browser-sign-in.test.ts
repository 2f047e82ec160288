// @module-tag slow
import { expect, test } from "vitest";
import { chromiumPath, openSite } from "../console/browser.ts";
import { startBotWithTracker } from "../support/sign-in/bot.ts";

test.skipIf(!chromiumPath)(
  "two people sign in through a browser, across a restart, and each call is their own",
  async () => {
    const { tracker, bot, linkOf, linksIn, expectNoTokenShown } = await startBotWithTracker();
    await bot.slack.mention("U1", "/issues my_issues close_issue");
    await bot.slack.mention("U2", "/issues my_issues close_issue");
    const [meisLink, omarsLink] = [await linkOf("U1"), await linkOf("U2")];
    expect(linksIn("C1")).toEqual([]);

    await bot.restart();

    const page = await openSite(meisLink);
    async function signIn(login: string) {
      await page.getByLabel("Login").fill(login);
      await page.getByRole("button", { name: "Allow" }).click();
      await page.waitForURL(`${bot.app.url}/oauth/callback*`);
      return page.getByRole("heading").textContent();
    }
    // The tracker vouches for Mei's address. Nothing shows that the other account is Omar's, so he sends a code.
    expect(await signIn("mei")).toBe("You are signed in");
    const meisCard = await bot.card("Mei Chen's own tracker account");
    await page.context().clearCookies();
    await page.goto(omarsLink);
    expect(await signIn("omar")).toBe("One more step");
    expect(tracker.calls).toHaveLength(1);
    await bot.slack.dm("U2", (await page.locator("#code").textContent())!);

    await bot.slack.click("U2", await bot.card("Omar Haddad's own tracker account"), "Approve");
    await bot.sees("Results: Issues of omar, Done as omar.");
    await bot.slack.click("U1", meisCard, "Approve");
    await bot.sees("Results: Issues of mei, Done as mei.");
    expect(tracker.calls.map(({ tool, as, user }) => [tool, as, user])).toEqual([
      ["my_issues", "mei", "slack:U1"],
      ["my_issues", "omar", "slack:U2"],
      ["close_issue", "omar", "slack:U2"],
      ["close_issue", "mei", "slack:U1"],
    ]);
    expectNoTokenShown();
  },
);
