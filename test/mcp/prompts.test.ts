import { expect, test } from "vitest";
import { context, outcome, shopFor, sourceFor } from "./fixture.ts";

const SUMMARY = { name: "Order.Summary", arguments: [{ name: "tone" }, { name: "order", required: true }] };

async function offering(prompts: unknown, entry = {}) {
  const shop = await shopFor("http");
  shop.set({ prompts });
  const client = sourceFor({ ...shop.config, ...entry });
  await client.source.connect();
  return { shop, ...client, prompts: () => client.source.prompts!() };
}

test("a prompt has a command's name and required inputs first, and renders after a restart", async () => {
  const { shop, prompts, warnings } = await offering([SUMMARY, { title: "No name" }]);
  expect(prompts()).toMatchObject([
    { name: "shop__order_summary", inputs: [{ name: "order" }, { name: "tone" }] },
  ]);
  expect(warnings.join()).toContain("Skipped prompt 2");
  await shop.restart();
  const text = await prompts()[0].render({ order: "A1", tone: "" }, context());
  expect(text).toBe('Order.Summary {"order":"A1"} for slack:U1');
  expect(await outcome(prompts()[0].render({}, context()))).toMatch(/^ToolError.*needs order/);
});

test("a changed list is announced, and names that differ only in case stay apart", async () => {
  const { shop, source, prompts } = await offering([SUMMARY]);
  let changes = 0;
  source.onChange(() => changes++);
  await expect
    .poll(() => {
      shop.setPrompts([{ name: "brief" }, { name: "Brief" }]);
      return changes;
    })
    .toBe(1);
  expect(prompts().map(({ name }) => name)).toEqual([
    "shop__brief",
    expect.stringMatching(/^shop__brief_\w{8}$/),
  ]);
});

test("a broken list of prompts leaves the tools working", async () => {
  const { prompts, run, warnings } = await offering("broken");
  expect(await outcome(run("refund"))).toBe("ok");
  expect(prompts()).toEqual([]);
  expect(warnings).toEqual([expect.stringContaining("Could not list prompts")]);
});

test("prompts can be turned off", async () => {
  expect((await offering([SUMMARY], { prompts: false })).prompts()).toEqual([]);
});
