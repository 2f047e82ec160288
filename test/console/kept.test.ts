// @module-tag slow
import type { Locator, Page } from "playwright-core";
import { describe, expect, test } from "vitest";
import { tokenOf } from "../api/callers.ts";
import { HOOK_TOKEN, startWithKept } from "../api/kept.ts";
import { chromiumPath, openPage } from "./browser.ts";

const button = (within: Page | Locator, name: string) => within.getByRole("button", { name, exact: true });
const follow = (page: Page, name: string | RegExp) => page.getByRole("link", { name }).click();

async function signIn(page: Page, name: string) {
  await page.getByLabel("Access token").fill(tokenOf(name));
  await page.keyboard.press("Enter");
}

describe.skipIf(!chromiumPath)("notes, schedules and triggers in Chromium", () => {
  test("an alert arrives as a thread, and notes and schedules are managed, on a phone too", async () => {
    const { bot, fire, remindAnn } = await startWithKept();
    const page = await openPage(bot.app.url!);
    await signIn(page, "ann");
    await page.getByText("Your chats will be listed here.").waitFor();
    for (const at of [1, 2]) await fire("alerts", { title: "Disk <b>full</b>", at });
    await follow(page, /^Disk <b>full<\/b> · Trigger: alerts.* New$/);
    const log = page.getByRole("log");
    await log.getByText("Trigger alerts, as mei").waitFor();
    await log.getByText("The disk is full.").waitFor();
    expect(await log.getByRole("article", { name: "Trigger: alerts" }).innerText()).toContain("Received");
    expect(await log.locator(".asked, button, a").count()).toBe(0);
    await remindAnn(page.url().split("/").at(-1)!, "Look at the disk again");
    await log.getByText("Schedule, as ann").waitFor();
    await log.getByText("Look at the disk again").waitFor();
    expect(await log.locator(".asked").count()).toBe(0);

    await follow(page, "Memory");
    const notes = page.getByRole("list", { name: "Notes" }).getByRole("listitem");
    await page.getByText("1–50 of 51").waitFor();
    await follow(page, "Older");
    await button(notes.filter({ hasText: "Parcel 0 " }), "Forget").click();
    await button(page.getByRole("dialog"), "Forget").click();
    await page.getByText("1–50 of 50").waitFor();
    await page.getByRole("searchbox").fill("acme");
    await page.getByText("1–1 of 1").waitFor();
    expect(await notes.innerText()).toMatch(/<b>Acme<\/b>[\s\S]*Added by ann on/);
    await button(notes, "Forget").click();
    await button(page.getByRole("dialog"), "Cancel").click();
    await page.getByLabel("Add a note").fill("I prefer tea.");
    await button(page, "Remember").click();
    await page.getByText("1–50 of 51").waitFor();
    expect(await notes.first().innerText()).toContain("I prefer tea.");

    await follow(page, "Schedules");
    await page.getByRole("article", { name: "Reminder" }).getByRole("link", { name: "View run" }).waitFor();
    const panels = page.getByRole("article", { name: "Schedule" });
    await panels.first().getByText("because it failed three times in a row").waitFor();
    await button(panels.last(), "Pause").click();
    await panels.last().getByText("Paused").waitFor();
    await button(panels.first(), "Delete").click();
    await button(page.getByRole("dialog"), "Delete").click();
    await page.getByText("S2FAIL is deleted.").waitFor();

    await button(page, "Sign out").click();
    await signIn(page, "boss");
    await button(page, "中文").click();
    await page.setViewportSize({ width: 390, height: 800 });
    await follow(page, "所有人的");
    await page.getByText("这是私密内容，这里不列出。").first().waitFor();
    await follow(page, "配置文件中的");
    await page.getByText("POST /hooks/alerts").waitFor();
    expect(await page.content()).not.toContain(HOOK_TOKEN);
    expect(await page.locator("main").evaluate((main) => main.scrollWidth - main.clientWidth)).toBe(0);
    await button(page, "更多").click();
    await follow(page, "审计");
    await page.getByText("S2FAIL 已删除").waitFor();
    await follow(page, /^运行记录/);
    await page.getByText("触发器 alerts，以 mei 的身份").first().waitFor();
  });
});
