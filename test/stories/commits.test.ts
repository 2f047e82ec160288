// @module-tag slow
import { expect, onTestFinished, test, vi } from "vitest";
import * as finishing from "../../src/engine/steps/finish.ts";
import { runs, tasks, turns } from "../../src/store/schema.ts";
import { eventually, startBot } from "../support/bot.ts";
import { calls, says } from "../support/model-stand-in.ts";

test("a run that takes long saves its turns meanwhile, and goes on from them after a restart", async () => {
  const bot = await startBot({
    script: [calls("balance", { account: "ops", how: "hold" })],
    config: { limits: { shutdown: "10ms" } },
  });
  await bot.slack.mention("U1", "/payments balance");
  await expect.poll(() => bot.app.db.$count(turns)).toBe(1);
  expect(await bot.app.db.select().from(runs)).toMatchObject([{ end: null, skill: "payments" }]);

  bot.model.push(says("It is plenty."));
  await bot.restart(() => bot.desk.release());
  await bot.sees("It is plenty.");
  expect(bot.model.requests).toHaveLength(2);
});

test("a run that is stopped while it queues behind another never reaches the model", async () => {
  const bot = await startBot({ script: [calls("balance", { account: "ops", how: "hold" }), says("First.")] });
  const asked = await bot.slack.mention("U1", "/payments balance");
  await bot.slack.mention("U2", "/payments mine too", asked);
  await expect.poll(() => bot.desk.calls()).toHaveLength(1);
  await bot.slack.mention("U2", "/stop", asked);
  await bot.sees("Stopped.");
  bot.desk.release();
  await expect
    .poll(async () => (await bot.app.db.select().from(runs).orderBy(runs.seq)).map(({ end }) => end))
    .toEqual(["answered", "stopped", "control"]);
  expect(bot.model.requests).toHaveLength(2);
});

const CRUNCH = {
  "skills/crunch/SKILL.md": "---\nname: crunch\ndescription: A test.\ntools: [crunch]\n---\nCall it.",
  "tasks.mjs": `import { defineTool, z } from ${JSON.stringify(new URL("../../dist/index.js", import.meta.url).href)};
    export default [defineTool({ name: "crunch", description: "Crunch.", input: z.object({}), effect: "read",
      background: true, run: async () => "Crunched" })];`,
};

test("a run that starts a task and then keeps hitting a fault is ended", async () => {
  const bot = await startBot({
    script: ({ messages }) => (messages.at(-1).role === "user" ? calls("crunch", {}) : says("Started.")),
    config: { tools: ["./tasks.mjs"] },
    files: CRUNCH,
  });
  const fault = vi.spyOn(finishing, "finish").mockRejectedValue(new Error("A bug."));
  onTestFinished(() => fault.mockRestore());
  await bot.slack.mention("U1", "/crunch");
  await eventually(async () =>
    expect(fault.mock.calls.length >= 9 || Boolean((await bot.app.db.query.runs.findFirst())?.end)).toBe(
      true,
    ),
  );
  expect(await bot.app.db.select().from(runs)).toMatchObject([{ end: "failed" }]);
});

test("a stop whose signal was missed still keeps a task from starting", async () => {
  const bot = await startBot({
    script: async ({ messages }) => {
      if (messages.at(-1).role !== "user") return says("Started.");
      await bot.app.db.update(runs).set({ stopped: true });
      return calls("crunch", {});
    },
    config: { tools: ["./tasks.mjs"] },
    files: CRUNCH,
  });
  await bot.slack.mention("U1", "/crunch");
  await eventually(async () => expect((await bot.app.db.query.runs.findFirst())?.end).toBeTruthy());
  expect(await bot.app.db.$count(tasks)).toBe(0);
});
