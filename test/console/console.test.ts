// @module-tag slow
import { readFileSync } from "node:fs";
import type { Locator, Page } from "playwright-core";
import { describe, expect, onTestFinished, test } from "vitest";
import { launch, serve } from "../support/binary.ts";
import { createDesk } from "../support/desk.ts";
import { workbook } from "../support/workbook.ts";
import { chromiumPath, openPage } from "./browser.ts";

if (!chromiumPath)
  console.log("Skipped: the console in a browser. Put chromium on PATH, or set CHROMIUM_PATH.");

const button = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole("button", { name, exact: true });
const go = (page: Page, name: string) =>
  page.getByRole("navigation", { name: "Main" }).getByRole("link", { name }).click();

async function ask(page: Page, text: string) {
  const box = page.getByRole("textbox", { name: "Message" });
  await box.fill(text);
  await box.press("Enter");
}

async function signIn(page: Page, token: string) {
  await page.getByLabel("Access token").fill(token);
  await page.keyboard.press("Enter");
}

/** Approves the support ticket, where that is asked first, and finds the refund's own card. */
async function reachRefund(page: Page, order: string) {
  const cards = page.getByRole("article").filter({ hasText: order });
  const refund = cards.filter({ hasText: "shop__initiate_refund" });
  await cards.first().waitFor();
  if ((await refund.count()) === 0) await button(cards, "Approve").click();
  return refund;
}

const SAY = `steps:
  - reply: |
      **Bold** &amp; <b>raw</b> [safe](mailto:a@example.com) [unsafe](javascript:void(0)) ![picture](/icon.svg)

      <script>document.title = "ran"</script>
`;

describe.skipIf(!chromiumPath)("the console in Chromium", () => {
  test("in the demo, one settles an alert, asks, approves, reads the timeline and feels four eyes", async () => {
    const server = launch(await createDesk(), ["serve", "--demo"]);
    onTestFinished(async () => void (await server.kill("SIGTERM")));
    await expect.poll(() => server.output.stdout, { timeout: 90_000 }).toContain("#link=");
    const page = await openPage(/http\S+#link=[\w-]+/.exec(server.output.stdout)![0]);
    await page.getByText("Sample data", { exact: true }).waitFor();
    expect(page.url()).not.toContain("link=");

    await page.getByRole("link", { name: /^Payment callbacks are timing out/ }).click();
    await page.getByRole("article", { name: "Trigger: sample-alerts" }).waitFor();
    await button(page, "Approve").press("Enter");
    await button(page, "Helpful").waitFor();
    await page.getByRole("link", { name: "New chat" }).click();

    await button(page, /ORD-1001/).click();
    await button(await reachRefund(page, "ORD-1001"), "Approve").press("Enter");
    await page.getByText("Your refund of 129.90 USD is on its way").waitFor();
    await button(page, "Not helpful").click();
    await page.getByRole("button", { name: "Not helpful", pressed: true }).waitFor();
    await page.getByRole("link", { name: "View run" }).last().click();
    const steps = page.getByRole("list", { name: "Timeline" }).getByRole("heading");
    await expect
      .poll(() => steps.allTextContents())
      .toEqual(expect.arrayContaining(["Routed to refund", "shop__initiate_refund", "Approval", "Reply"]));

    await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await button(page, "Save as eval case").click();
    const saved = page.getByRole("region", { name: "Eval case" });
    const yaml = await saved.locator("pre").textContent();
    expect(yaml).toMatch(/route: refund[\s\S]*tool: shop__initiate_refund/);
    await button(saved, "Copy").click();
    await saved.getByText("Copied.").waitFor();
    expect(await page.evaluate("navigator.clipboard.readText()")).toBe(yaml);
    const [download] = await Promise.all([page.waitForEvent("download"), saved.getByRole("link").click()]);
    expect(readFileSync(await download.path(), "utf8")).toBe(yaml);

    await go(page, "Chat");
    await ask(page, "/refund ORD-1002");
    await button(await reachRefund(page, "ORD-1002"), "Approve").click();
    await page.getByRole("article").getByRole("alert").waitFor();
    await page.getByRole("group", { name: "Act as" }).getByRole("button", { pressed: false }).click();
    await page.getByRole("link", { name: /Approvals\s*1/ }).waitFor();
    await button(page, /reason/).click();
    await page.getByRole("form").getByRole("textbox").fill("Ask for <b>photos</b> first");
    await page.getByRole("form").locator("[type=submit]").click();
    await page.getByText("Nothing waits for you").waitFor();
    await page.getByRole("link", { name: "Decided" }).click();
    await page.getByRole("article").getByText("Ask for <b>photos</b> first").waitFor();

    await button(page, "中文").click();
    await page.getByRole("article").getByText("拒绝").first().waitFor();
    await page.reload();
    await page.getByRole("heading", { name: "审批", exact: true }).waitFor();
  });

  test("an upload is previewed, asks what a status means, and leaves no option for the next file", async () => {
    const token = "m".repeat(40);
    const desk = await createDesk({
      config: { clients: { mei: { token: "${MEI_TOKEN}" } }, roles: { admin: ["client:mei"] } },
      env: { MEI_TOKEN: token },
    });
    const page = await openPage((await serve(desk)).url);
    await signIn(page, token);
    await go(page, "Tickets");
    const choose = (name: string, buffer: Buffer) =>
      page.locator("[type=file]").setInputFiles({ name, buffer, mimeType: "application/octet-stream" });

    await choose("west.csv", Buffer.from("Key,Summary,Status\nA-1,Caf\xe9,Live\nA-2,Fan,Live\n", "latin1"));
    await page.getByLabel("Encoding").fill("windows-1252");
    await button(page, "Preview").click();
    await page.getByText("Not imported yet: 2 new, 0 changed, 0 reopened, 0 removed").waitFor();
    await page.getByLabel("What does “Live” mean? (2 tickets)").selectOption("Done");
    await button(page, "Preview").click();
    await page.getByText('"Live" = done').waitFor();
    await button(page, "Import").click();
    await page.getByText("2 added, 0 updated").waitFor();

    await button(page, "中文").click();
    await choose("cut.csv", Buffer.from("Key,Summary,Created\nA-1,Café,2026-12-10\nA-2,Fan,2026-12-1"));
    expect(await page.getByLabel("文件编码").inputValue()).toBe("");
    await button(page, "预览").click();
    await page.getByRole("alert").getByText("第 3 行：文件以").waitFor();

    await choose(
      "next.xlsx",
      workbook({
        Tickets: [
          ["Key", "Summary", "Status"],
          ["A-1", "Café", "To Do"],
        ],
      }),
    );
    await page.getByRole("checkbox", { name: "--replace" }).check();
    await button(page, "预览").click();
    await page.getByText("新增 0 条，更新 1 条，重新打开 1 条，删除 1 条").waitFor();
    await page.getByRole("link", { name: "审计" }).click();
    await page.getByText("import", { exact: true }).waitFor();
  });

  test("a token signs in, text stays text, and another person's run is refused", async () => {
    const [mei, bo] = ["m".repeat(40), "b".repeat(40)];
    const desk = await createDesk({
      config: { clients: { mei: { token: "${MEI_TOKEN}" }, bo: { token: "${BO_TOKEN}" } } },
      env: { MEI_TOKEN: mei, BO_TOKEN: bo },
      files: {
        "skills/say/SKILL.md": "---\nname: say\ndescription: Say a fixed text.\n---\nSay it.\n",
        "skills/say/workflow.yaml": SAY,
      },
    });
    const page = await openPage((await serve(desk)).url);
    await signIn(page, "wrong");
    await page.getByRole("alert").waitFor();
    await signIn(page, mei);

    await ask(page, "/say");
    const reply = page.locator("[role=log] .markdown");
    expect(await reply.textContent()).toBe(
      'Bold & <b>raw</b> safe unsafe picture<script>document.title = "ran"</script>',
    );
    expect(await reply.locator("b, img, script").count()).toBe(0);
    expect(await reply.getByRole("link").allTextContents()).toEqual(["safe"]);
    expect(await reply.getByRole("link").getAttribute("rel")).toBe("noreferrer");
    await page.getByRole("link", { name: "View run" }).click();
    await page.getByRole("heading", { name: "Routed to say" }).waitFor();
    const meisRun = page.url();

    await button(page, "Sign out").click();
    await signIn(page, bo);
    await go(page, "Runs");
    await page.getByText("No runs yet").waitFor();
    await page.goto(meisRun);
    await page.getByText("This run is not available").waitFor();
    expect(await page.getByRole("link", { name: "Audit" }).count()).toBe(0);
  });
});
