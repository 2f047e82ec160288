// @module-tag slow
import { expect, test } from "vitest";
import { chromiumPath, openSite } from "../console/browser.ts";
import { serve } from "../support/binary.ts";
import { strictModel, strictSlack, watching } from "../support/bot.ts";
import { createDesk } from "../support/desk.ts";
import { deskWith, doAsTold, EMAILS, expectNoTokenIn, linksOn } from "../support/sign-in/bot.ts";
import { startTracker } from "../support/sign-in/index.ts";

test.skipIf(!chromiumPath)(
  "two people sign in through a browser, across a kill, and each call is their own",
  async () => {
    const tracker = await startTracker({ emails: EMAILS });
    const [slack, model] = [await strictSlack("http"), await strictModel(doAsTold)];
    const desk = await createDesk(deskWith(tracker));
    const bot = watching<any>(slack);
    const { linkOf, linksIn } = linksOn(slack);
    const env = { ...slack.env, ...model.env, DESKHAND_LOG_LEVEL: "debug" };
    const first = await serve(desk, { env });
    slack.deliverTo(first.url);
    await slack.mention("U1", "/issues my_issues close_issue");
    await slack.mention("U2", "/issues my_issues close_issue");
    const [meisLink, omarsLink] = [await linkOf("U1"), await linkOf("U2")];
    expect(linksIn("C1")).toEqual([]);

    await first.kill();
    // The links lead back to this port.
    const second = await serve(desk, { env: { ...env, PORT: new URL(first.url).port } });

    const page = await openSite(meisLink);
    async function signIn(login: string) {
      await page.getByLabel("Login").fill(login);
      await page.getByRole("button", { name: "Allow" }).click();
      await page.waitForURL(`${second.url}/oauth/callback*`);
      return page.getByRole("heading").textContent();
    }
    // The tracker vouches for Mei's address. Nothing shows that the other account is Omar's, so he sends a code.
    expect(await signIn("mei")).toBe("You are signed in");
    const meisCard = await bot.card("Mei Chen's own tracker account");
    await page.context().clearCookies();
    await page.goto(omarsLink);
    expect(await signIn("omar")).toBe("One more step");
    expect(tracker.calls).toHaveLength(1);
    await slack.dm("U2", (await page.locator("#code").textContent())!);

    await slack.click("U2", await bot.card("Omar Haddad's own tracker account"), "Approve");
    await bot.sees("Results: Issues of omar, Done as omar.");
    await slack.click("U1", meisCard, "Approve");
    await bot.sees("Results: Issues of mei, Done as mei.");
    expect(tracker.calls.map(({ tool, as, user }) => [tool, as, user])).toEqual([
      ["my_issues", "mei", "slack:U1"],
      ["my_issues", "omar", "slack:U2"],
      ["close_issue", "omar", "slack:U2"],
      ["close_issue", "mei", "slack:U1"],
    ]);
    expectNoTokenIn(tracker, first.output, second.output, model.requests, slack.calls);
  },
);
