// @module-tag slow
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { withInventory } from "../../src/app/inventory.ts";
import { listSkills } from "../../src/cli/skills.ts";
import { newSkill } from "../../src/cli/skills-new.ts";
import { printTools } from "../../src/cli/tools.ts";
import { loadConfig } from "../../src/config/load.ts";
import { checkSkills } from "../../src/doctor/tools.ts";
import { loadSkills } from "../../src/skills/load.ts";
import { run } from "../support/binary.ts";
import { eventually, startBot, strictModel } from "../support/bot.ts";
import { WITH_COPIED_DATABASE } from "../support/database.ts";
import { createDesk, type Desk } from "../support/desk.ts";
import { silentLog } from "../support/log.ts";
import { GET_ORDER, REFUND, startShop } from "../support/mcp/index.ts";
import { calls, says } from "../support/model-stand-in.ts";
import { startTracker } from "../support/sign-in/index.ts";

/** Runs a command in this process, and gives what it printed. */
async function printedBy({ dir, env }: Desk, command: () => Promise<void>) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const cwd = vi.spyOn(process, "cwd").mockReturnValue(dir);
  const printed: string[] = [];
  const print = vi.spyOn(console, "log").mockImplementation((text) => void printed.push(text));
  await command().finally(() => {
    print.mockRestore();
    cwd.mockRestore();
    vi.unstubAllEnvs();
  });
  return printed.join("\n");
}

test("a draft passes its own evals without touching the server, and is never overwritten", async () => {
  const shop = await startShop();
  onTestFinished(shop.close);
  shop.set({
    tools: [GET_ORDER, REFUND, ...Array.from({ length: 30 }, (_, at) => ({ ...REFUND, name: `void_${at}` }))],
  });
  const pick = calls("use_skill", { name: "sales" });
  const order = "string";
  const model = await strictModel([
    ...[pick, calls("shop__get_order", { order }), says("Here.")],
    ...[pick, calls("shop__refund", { order, amount: 0 })],
    says("Bye."),
  ]);
  const desk = await createDesk({
    config: { mcpServers: { shop: shop.config } },
    env: { ...model.env, ...WITH_COPIED_DATABASE },
  });
  const draft = (name: string, flags = {}) => printedBy(desk, () => newSkill(name, flags));
  const text = () => readFileSync(join(desk.dir, "skills/sales/SKILL.md"), "utf8");

  await draft("sales", { from: "shop", tools: "get_*,shop__refund" });
  const written = text();
  expect(written).toMatch(/## Reads.*shop__get_order.*## Writes.*shop__refund/s);
  const played = await run(desk, ["eval", "sales", "--threshold", "1"]);
  expect(played).toMatchObject({ code: 0, stderr: expect.stringContaining("[3/3] pass") });
  expect(shop.calls()).toEqual([]);
  expect(await draft("all", { from: "shop" })).toContain("It has 20 of 32 tools.");
  await expect(draft("sales")).rejects.toThrow("exists");
  expect(text()).toBe(written);

  await shop.stop();
  const listed = await printedBy(desk, () => listSkills(undefined, { json: true }));
  const { skills, problems, sources } = JSON.parse(listed);
  expect(skills.find(({ name }) => name === "weather").waitsFor).toEqual([]);
  expect(skills.find(({ name }) => name === "sales")).toMatchObject({ available: false, waitsFor: ["shop"] });
  expect({ problems, sources }).toMatchObject({ problems: [], sources: [{ state: "down" }] });
  await expect(draft("late", { from: "shop" })).rejects.toThrow(/shop is down.*ECONNREFUSED.*→/s);

  const config = await loadConfig({ cwd: desk.dir, env: { ...desk.env } });
  const loaded = await loadSkills(config.skills);
  const findings = await checkSkills(config, { ...loaded, names: [], sources, optionalTools: [] } as any);
  expect(findings.map(({ message }) => message).join("\n")).toMatch(
    /shop is down, and may have the tools that these lack: (?!.*refund).*sales.*\nWaiting for a service: .*refund/,
  );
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

  const listed = await printedBy(desk, () => printTools({}));
  expect(listed).toMatch(/team__close_issue +write +asks the requester.*Add --as PERSON/s);
  const drafted = await run(desk, [
    "skills",
    "new",
    "mine",
    "--from",
    "own",
    "--tools",
    "my_issues",
    "--as",
    "mei",
  ]);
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
