// @module-tag slow
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { run } from "../support/binary.ts";
import { strictModel } from "../support/bot.ts";
import { WITH_COPIED_DATABASE } from "../support/database.ts";
import { createDesk } from "../support/desk.ts";
import { GET_ORDER, REFUND, startShop } from "../support/mcp/index.ts";
import { calls, says } from "../support/model-stand-in.ts";

test("a draft passes its own evals without touching the server, and is never overwritten", async () => {
  const shop = await startShop();
  onTestFinished(shop.close);
  shop.set({
    tools: [GET_ORDER, REFUND, ...Array.from({ length: 30 }, (_, at) => ({ ...REFUND, name: `void_${at}` }))],
  });
  const pick = calls("use_skill", { name: "sales" });
  const order = "sample-order";
  const model = await strictModel([
    ...[pick, calls("shop__get_order", { order }), says("Here.")],
    ...[pick, calls("shop__refund", { order, amount: 1 })],
    says("Bye."),
  ]);
  const desk = await createDesk({
    config: { mcpServers: { shop: shop.config } },
    env: { ...model.env, ...WITH_COPIED_DATABASE },
  });
  const draft = (...args: string[]) => run(desk, ["skills", "new", ...args]);
  const text = () => readFileSync(join(desk.dir, "skills/sales/SKILL.md"), "utf8");

  expect(await draft("sales", "--from", "shop", "--tools", "get_*,shop__refund")).toMatchObject({
    code: 0,
    stderr: "",
  });
  const written = text();
  expect(written).toMatch(/## Reads.*shop__get_order.*## Writes.*shop__refund/s);
  const [played, bounded, again] = await Promise.all([
    run(desk, ["eval", "sales", "--threshold", "1"]),
    draft("all", "--from", "shop"),
    draft("sales"),
  ]);
  expect(played).toMatchObject({ code: 0, stderr: expect.stringContaining("[3/3] pass") });
  expect(shop.calls()).toEqual([]);
  expect(bounded.stdout).toContain("It has 20 of 32 tools.");
  expect(again).toMatchObject({ code: 1, stderr: expect.stringContaining("exists") });
  expect(text()).toBe(written);

  await shop.stop();
  const [listed, refused] = await Promise.all([
    run(desk, ["skills", "list", "--json"]),
    draft("late", "--from", "shop"),
  ]);
  const { skills, problems, sources } = JSON.parse(listed.stdout);
  expect(skills.find(({ name }) => name === "sales")).toMatchObject({ available: false, waitsFor: ["shop"] });
  expect({ problems, sources }).toMatchObject({ problems: [], sources: [{ state: "down" }] });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/shop is down.*ECONNREFUSED.*→/s) });
});
