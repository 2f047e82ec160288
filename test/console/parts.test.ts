// @module-tag slow
import { expect, test } from "vitest";
import { chromiumPath } from "./browser.ts";
import { openStagedConsole } from "./staged.ts";

test.skipIf(!chromiumPath)(
  "a timeline shows what came with a message and a result, as plain text",
  async () => {
    const { page } = await openStagedConsole("approvals", ["A"]);
    await page.goto(page.url().replace("#/approvals", "#/runs/r"));
    const steps = page.getByRole("list", { name: "Timeline" }).getByRole("listitem");
    expect(await steps.first().innerText()).toMatch(
      /Came with the message.*Tom #ops.*<b>disk<\/b> full.*left out: 12.*db1.*File dump.bin · not read/s,
    );
    expect(await page.getByRole("columnheader").allTextContents()).toEqual(["host", "free"]);
    await page.getByText("Came with the result").click();
    expect(await steps.last().innerText()).toContain("Picture image/png · not read");
  },
);

test.skipIf(!chromiumPath)("a card links to its conversation, but only by a web address", async () => {
  const { page, desk, refresh } = await openStagedConsole("approvals", ["A", "B"]);
  desk.card("A").link = { label: "Open A", url: "https://chat.example/1" };
  desk.card("B").link = { label: "Open B", url: "javascript:void(0)" };
  await refresh();
  const link = page.getByRole("article").getByRole("link");
  expect([await link.textContent(), await link.getAttribute("href")]).toEqual([
    "Open A",
    "https://chat.example/1",
  ]);
});
