// @module-tag slow
import { readFileSync } from "node:fs";
import type { Locator, Page } from "playwright-core";
import { describe, expect, onTestFinished, test } from "vitest";
import { launch, serve } from "../support/binary.ts";
import { createDesk } from "../support/desk.ts";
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
  test("in the demo, one asks, approves, reads the timeline and feels four eyes", async () => {
    const server = launch(await createDesk(), ["serve", "--demo"]);
    onTestFinished(async () => void (await server.kill("SIGTERM")));
    await expect.poll(() => server.output.stdout, { timeout: 90_000 }).toContain("#link=");
    const page = await openPage(/http\S+#link=[\w-]+/.exec(server.output.stdout)![0]);
    await page.getByText("Sample data", { exact: true }).waitFor();
    expect(page.url()).not.toContain("link=");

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
