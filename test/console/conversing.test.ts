// @module-tag slow
import type { BrowserContextOptions, Page } from "playwright-core";
import { describe, expect, test } from "vitest";
import { clientsNamed, tokenOf, withToken } from "../api/callers.ts";
import { startWithSignIns } from "../support/connections.ts";
import { COUNTER, returningModel, SALES } from "../support/counter.ts";
import { chromiumPath, openPage } from "./browser.ts";

const PHONE = { viewport: { width: 390, height: 800 } };

async function signedIn(options: BrowserContextOptions, more: Parameters<typeof startWithSignIns>[0]) {
  const bot = await startWithSignIns({
    ...more,
    config: { clients: clientsNamed("ann", "clerk"), roles: { admin: ["client:ann"] }, ...more?.config },
  });
  const page = await openPage(bot.app.url!, options);
  await page.locator("input").fill(tokenOf("ann"));
  await page.keyboard.press("Enter");
  const box = page.locator(".composer textarea");
  const ask = (text: string) => box.fill(text).then(() => page.locator(".composer [type=submit]").click());
  await box.waitFor();
  return { bot, page, box, ask };
}

/** Resolves to false if the page took the event over from the browser. */
function bring(page: Page, how: "paste" | "drop", file: string | null, text = "") {
  return page.evaluate(`(() => {
    const [file, text] = ${JSON.stringify([file, text])};
    const data = new DataTransfer();
    if (file) data.items.add(new File(["disk full"], file));
    if (text) data.setData("text/plain", text);
    const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
    return document.querySelector("textarea").dispatchEvent(new ${how === "drop" ? "DragEvent" : "ClipboardEvent"}("${how}", init));
  })()`);
}

describe.skipIf(!chromiumPath)("conversing in Chromium", () => {
  test("files are picked, dropped and pasted, and a refusal loses nothing", async () => {
    const limits = { fileSize: "2KB", filesPerMessage: 3, messageChars: 100 };
    const { bot, page, box } = await signedIn(
      { timezoneId: "Asia/Tokyo" },
      { script: returningModel, config: { limits } },
    );
    const chips = (name: string) => page.getByRole("list", { name }).locator("bdi").allTextContents();
    await box.fill("as Excel");
    const picking = page.waitForEvent("filechooser");
    await page.getByRole("button", { name: "Attach files" }).press("Enter");
    await (await picking).setFiles([
      { name: "sales.csv", mimeType: "text/csv", buffer: Buffer.from(SALES) },
      { name: "huge.log", mimeType: "text/plain", buffer: Buffer.alloc(2049) },
      { name: "core.bin", mimeType: "application/octet-stream", buffer: Buffer.alloc(9) },
    ]);
    await page.getByRole("alert").getByText("huge.log was not attached").waitFor();
    expect(await bring(page, "paste", "image.png", "a\tb\n1\t2")).toBe(true);
    expect(await bring(page, "paste", null, "a\tb\n".repeat(30))).toBe(false);
    await page.getByRole("button", { name: "Remove pasted.tsv" }).click();
    await bring(page, "drop", "dropped.log");
    await bring(page, "paste", "image.png");
    await page.getByRole("alert").getByText("image.png was not attached").waitFor();

    await page.route("**/api/chat/*", (route) =>
      route.request().method() === "POST" ? route.fulfill({ status: 413 }) : route.fallback(),
    );
    await box.press("Enter");
    await page.getByText("status 413").waitFor();
    const names = ["sales.csv", "core.bin", "dropped.log"];
    expect([await box.inputValue(), await chips("Files to send")]).toEqual(["as Excel", names]);
    await page.unroute("**/api/chat/*");
    await box.press("Enter");
    const download = page.waitForEvent("download");
    await page.getByRole("link", { name: "销售.xlsx" }).click();
    expect((await download).url()).toContain("/api/files/");
    expect([await box.inputValue(), await chips("Files to send"), await chips("Files sent")]).toEqual([
      "",
      [],
      names,
    ]);
    await page.locator(".reply", { hasText: "core.bin" }).waitFor();
    expect(JSON.stringify(bot.model.requests[0]!.messages)).toContain("Asia/Tokyo");

    await page.getByRole("link", { name: "View run" }).last().click();
    await page.getByText("Stored as").first().waitFor();
  });

  test("on a phone and in Chinese, fifty changes are one card, a form takes a choice, and accounts are connected", async () => {
    const { bot, page, ask } = await signedIn({ ...PHONE, locale: "zh-CN" }, { files: COUNTER });
    const button = (name: string) => page.getByRole("button", { name, exact: true });
    await ask("/claim");
    await button("回答").press("Enter");
    await page.getByRole("group", { name: "Cause" }).getByRole("radio", { name: "Broken" }).check();
    await page.getByRole("textbox", { name: "Amount" }).fill("lots");
    await page.getByRole("form").locator("[type=submit]").first().click();
    await page.getByRole("alert").waitFor();
    await page.getByRole("textbox", { name: "Amount" }).fill("80");
    await page.getByRole("form").locator("[type=submit]").first().click();
    await page.getByText("Broken, for 80").waitFor();

    const names = Array.from({ length: 50 }, (_, index) => `payee-${index + 1}`);
    await ask(`/settle ${names.join(" ")}`);
    await button("全部批准").waitFor();
    await ask("/which");
    await button("2. Toaster").waitFor();
    await page.goto(`${bot.app.url}/#/approvals`);
    await expect.poll(() => page.title()).toContain("(2)");
    await expect.poll(() => page.locator(".cards article").count()).toBe(2);
    expect(await page.locator(".changes > li > .badge:not(:empty)").count()).toBe(50);
    expect(
      await page.evaluate(
        "[...document.querySelectorAll('main')].some((it) => it.scrollWidth > it.clientWidth)",
      ),
    ).toBe(false);
    await button("排除部分").press("Enter");
    for (const name of ["1. Pay 10 to payee-1", "50. Pay 10 to payee-50"])
      await page.getByRole("checkbox", { name, exact: true }).press("Space");
    await page.getByRole("form").locator("[type=submit]").press("Enter");
    await expect.poll(() => bot.desk.calls("pay").length).toBe(48);
    expect(new Set(bot.desk.calls("pay").map(({ args }) => args.to))).toEqual(new Set(names.slice(1, -1)));

    // An admin connects the shared account with a code, and disconnects someone else's.
    const clerk = withToken(bot, "clerk");
    const { url } = (await clerk.post("/api/connections/link", { service: "crm" })).body;
    await clerk.post("/api/connections/proof", {
      text: bot.addressFor(url, { id: "2", name: "<b>clerk</b>" }),
    });
    await page.goto(`${bot.app.url}/#/connections`);
    const wiki = page.getByRole("article", { name: "wiki" });
    await wiki.getByRole("button", { name: "连接" }).click();
    const link = await wiki.getByRole("link", { name: "登录 wiki" }).getAttribute("href");
    await page.goto(bot.addressFor(link!, { id: "1", name: "robot" }));
    const code = await page.locator("#code").innerText();
    await page.goto(`${bot.app.url}/#/connections`);
    await page.getByLabel("请粘贴验证码").fill(code);
    await button("完成").click();
    await wiki.getByText("robot").waitFor();
    bot.desk.write("down", "");
    await page.getByRole("row", { name: "<b>clerk</b>" }).getByRole("button", { name: "断开" }).click();
    await page.getByText("它仍保留在该服务中").waitFor();
    await page.getByRole("article", { name: "crm" }).getByText("服务不可用").waitFor();
  });
});
