// @module-tag slow
import { expect, test } from "vitest";
import { tokenOf, withToken } from "../api/callers.ts";
import { startWithSignIns } from "../support/connections.ts";
import { chromiumPath, openPage } from "./browser.ts";

test.skipIf(!chromiumPath)("an admin connects with a code, and disconnects someone else", async () => {
  const bot = await startWithSignIns();
  const clerk = withToken(bot, "clerk");
  const { url } = (await clerk.post("/api/connections/link", { service: "crm" })).body;
  await clerk.post("/api/connections/proof", {
    text: bot.addressFor(url, { id: "2", name: "<b>clerk</b>" }),
  });

  const page = await openPage(`${bot.app.url}/#/connections`);
  await page.getByLabel("Token").fill(tokenOf("boss"));
  await page.getByRole("button", { name: "Sign in" }).click();
  const wiki = page.getByRole("article", { name: "wiki" });
  await wiki.getByRole("button", { name: "Connect" }).click();
  const link = await wiki.getByRole("link", { name: "Sign in to wiki" }).getAttribute("href");
  await page.goto(bot.addressFor(link!, { id: "1", name: "robot" }));
  const code = await page.locator("#code").innerText();

  await page.goto(`${bot.app.url}/#/connections`);
  await page.getByLabel("paste the code").fill(code);
  await page.getByRole("button", { name: "Finish" }).click();
  await wiki.getByText("robot").waitFor();
  await page.getByRole("row", { name: "<b>clerk</b>" }).getByRole("button", { name: "Disconnect" }).click();
  await expect.poll(bot.revoked).toEqual(["token-of-2"]);
});
