// @module-tag slow
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { withInventory } from "../../src/app/inventory.ts";
import { loadConfig } from "../../src/config/load.ts";
import { run } from "../support/binary.ts";
import { eventually, startBot, strictModel } from "../support/bot.ts";
import { WITH_COPIED_DATABASE } from "../support/database.ts";
import { createDesk } from "../support/desk.ts";
import { silentLog } from "../support/log.ts";
import { GET_ORDER, REFUND, startShop } from "../support/mcp/index.ts";
import { calls, says } from "../support/model-stand-in.ts";
import { startTracker } from "../support/sign-in/index.ts";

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

test("commands see each person's own tools and the shared account's, with a bot running or without", async () => {
  const tracker = await startTracker({ emails: { mei: "mei@example.test" }, extraTools: { mei: ["audit"] } });
  const bot = await startBot({
    config: {
      mcpServers: { own: tracker.config, team: { ...tracker.config, signIn: "shared" } },
      people: { mei: "slack:U1" },
      roles: { admin: ["mei"] },
    },
    env: { DESKHAND_SECRET_KEY: "sample-key-0123456789abcdef0123456789" },
  });
  const { desk, slack } = bot;
  const config = await loadConfig({ cwd: desk.dir, env: { ...desk.env } });
  const seenBy = (userId: string | null) =>
    withInventory(config, silentLog, userId, async ({ tools, sources }) => [
      ...sources.map(({ state }) => state),
      ...tools.map(({ name }) => name).filter((name) => name.endsWith("__audit")),
    ]);
  expect(await seenBy("slack:U1")).toEqual(["sign_in", "sign_in"]);

  for (const service of ["own", "team"]) {
    const before = slack.messages().length;
    await slack.command("U1", `/deskhand connections connect ${service}`, { channel: slack.dmOf("U1") });
    const link = await eventually(
      () =>
        JSON.stringify(slack.messages().slice(before)).match(
          `${tracker.authority.url}/auth[^\\s>|)"\\\\]+`,
        )![0],
    );
    await fetch(await tracker.authorise(link.replaceAll("&amp;", "&"), "mei"));
  }
  const expectEachTheirOwn = async () => {
    expect(await seenBy("slack:U1")).toEqual(["ready", "ready", "own__audit", "team__audit"]);
    expect(await seenBy("slack:U2")).toEqual(["sign_in", "ready", "team__audit"]);
  };
  await expectEachTheirOwn();
  await bot.restart(expectEachTheirOwn);

  const [listed, drafted] = await Promise.all([
    run(desk, ["tools", "list"]),
    run(desk, ["skills", "new", "mine", "--from", "own", "--tools", "my_issues", "--as", "mei"]),
  ]);
  expect(listed.stdout).toMatch(/team__close_issue +write +asks the requester.*Add --as PERSON/s);
  expect(drafted).toMatchObject({ code: 0, stderr: "" });
  const model = await strictModel([
    calls("use_skill", { name: "mine" }),
    calls("own__my_issues", {}),
    says("Two."),
    says("Bye."),
  ]);
  const played = await run(desk, ["eval", "mine", "--as", "mei"], {
    env: { ...model.env, ...WITH_COPIED_DATABASE },
  });
  expect(played).toMatchObject({ code: 0, stderr: expect.stringContaining("[2/2] pass") });
  expect(tracker.calls).toEqual([]);

  tracker.stop();
  await bot.restart(async () => expect(await seenBy("slack:U2")).toEqual(["down", "down"]));
});
