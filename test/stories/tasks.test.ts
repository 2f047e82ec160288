// @module-tag slow
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tickets } from "../../src/plugins/tickets/schema.ts";
import { removeOld } from "../../src/store/retention.ts";
import { ageHeartbeats, run, serve } from "../support/binary.ts";
import { startBot, strictDingTalk, watching } from "../support/bot.ts";
import { createDesk, ROOT } from "../support/desk.ts";
import { GROUP } from "../support/dingtalk-stand-in.ts";
import { deskWithTickets } from "../support/main-story.ts";
import { calls, says } from "../support/model-stand-in.ts";

const command = (name: string, tool: string, arg: string) => ({
  [`skills/${name}/SKILL.md`]: `---\nname: ${name}\ndescription: A test.\ntools: [${tool}]\n---\nCall it.`,
  [`skills/${name}/workflow.yaml`]: `inputs: [{ name: it }]\nsteps: [{ tool: ${tool}, args: { ${arg}: "{{ input.it }}" } }]`,
});

/** `/crunch HOW` and `/hurry HOW` start tasks, and `/progress ID` asks about one. */
const WITH_TASKS = {
  config: { tools: ["./tasks.mjs"], limits: { shutdown: "100ms" } },
  files: {
    ...command("crunch", "crunch", "how"),
    ...command("hurry", "hurry", "how"),
    ...command("progress", "task_status", "taskId"),
    "tasks.mjs": `
      import { appendFileSync, existsSync } from "node:fs";
      import { dirname } from "node:path";
      import { setTimeout as sleep } from "node:timers/promises";
      import { fileURLToPath } from "node:url";
      import { defineTool, ToolError, z } from ${JSON.stringify(join(ROOT, "dist/index.js"))};
      const dir = dirname(fileURLToPath(import.meta.url));
      const task = (name, timeoutMs) => defineTool({
        name, timeoutMs, description: "Crunch.", input: z.object({ how: z.string() }), effect: "read", background: true,
        async run({ how }) {
          appendFileSync(dir + "/ledger.jsonl", JSON.stringify({ tool: name }) + "\\n");
          while (how === "hold" && existsSync(dir) && !existsSync(dir + "/released")) await sleep(20);
          if (how === "die") process.kill(process.pid, "SIGKILL");
          if (how === "refuse") throw new ToolError("The books are closed.", "Call 13800138000.");
          return "Crunched for 13800138000";
        },
        present: (text) => text,
        file: (text) => ({ name: "sums.txt", content: text }),
      });
      export default [task("crunch"), task("hurry", 50)];`,
  },
};

const SUMS = { name: "sums.txt", content: "Crunched for •••••••8000" };
const idIn = ({ text }: { text: string }) => /task ([A-Z]{8})/.exec(text)![1]!;
const filesOn = (platform: { messages(): any[] }) => platform.messages().filter(({ file }) => file);

test("an export asked for in words or by command arrives after its task id, on both channels", async () => {
  const bot = await startBot({
    platforms: ["slack", "dingtalk"],
    script: [
      calls("use_skill", { name: "export-tickets" }),
      calls("export_tickets", { state: "open" }),
      says("It is on its way."),
    ],
  });
  const { slack, dingtalk } = bot;
  await bot.app.db.insert(tickets).values([
    { id: "007", title: "=打印机", state: "open" },
    { id: "008", title: "VPN", state: "done" },
  ]);
  const file = {
    name: expect.stringMatching(/^tickets-[\d-]+\.csv$/),
    content: expect.stringMatching(/^\uFEFF.*\r\n'007,'=打印机,Open,*\r\n$/),
  };

  await slack.mention("U1", "export the open tickets");
  await expect.poll(() => filesOn(slack)).toMatchObject([{ file }]);
  const { thread } = filesOn(slack)[0];
  expect(slack.messages("C1", thread).map(({ text }) => text)).toEqual([
    "It is on its way.",
    expect.stringMatching(`Task ${JSON.parse(bot.lastResult()).taskId} is done.\\s+Exported 1 ticket`),
    "",
  ]);

  await dingtalk.mention("u100", "/export-tickets 未结");
  await expect
    .poll(() => filesOn(dingtalk))
    .toMatchObject([{ file, to: GROUP, title: expect.stringMatching(/\.zip$/) }]);

  await slack.command("U2", "/export-tickets open", { channel: "COUT" });
  await expect.poll(() => filesOn(slack)[1]).toMatchObject({ file, channel: slack.dmOf("U2") });

  slack.fail("files.getUploadURLExternal", "file_uploads_disabled");
  await slack.dm("U1", "/export-tickets");
  await bot.sees(/I could not send tickets.*Ask a workspace admin/);
});

test("tasks answer only their owner, are bounded, and outlast retention and any number of restarts", async () => {
  const bot = await startBot(WITH_TASKS);
  const { slack, desk, sees, matching } = bot;
  await slack.dm("U1", "/crunch refuse");
  await sees(/failed\.\s+The books are closed. Call •+8000/);
  await slack.dm("U1", "/hurry hold");
  await sees("time limit of 50 milliseconds");

  for (let n = 0; n < 4; n++) await slack.dm("U1", "/crunch hold");
  const [id] = /[A-Z]{8}/.exec((await sees("You already have 3 tasks running")).text)!;
  await slack.dm("U2", `/progress ${id}`);
  await sees(`You have no task ${id}.`);
  await slack.dm("U1", `/progress ${id.toLowerCase()}`);
  await sees(`Task ${id} is still running.`);

  await removeOld(bot.app.db, { olderThanMs: 0, keepWritesMs: 0, keepTokenUseMs: 0 });
  for (let restarts = 1; restarts <= 3; restarts++) {
    await expect.poll(() => desk.calls("crunch")).toHaveLength(1 + 3 * restarts);
    await bot.restart();
  }
  desk.release();
  await expect.poll(() => filesOn(slack)).toMatchObject([{ file: SUMS }, { file: SUMS }, { file: SUMS }]);
  expect(matching(`Task ${id} is done.`)).toHaveLength(1);
  await slack.mention("U1", `/progress ${id}`);
  await expect
    .poll(() => slack.messages("C1"))
    .toMatchObject([{ text: expect.stringContaining(SUMS.content) }]);
});

test("a result arrives once after kill -9, and a task that keeps killing the process ends with a notice", {
  tags: "slow",
}, async () => {
  const dingtalk = await strictDingTalk();
  const { sees, matching } = watching(dingtalk);
  const desk = await createDesk({ ...WITH_TASKS, env: dingtalk.env });
  const first = await serve(desk);
  await dingtalk.mention("u100", "/crunch hold");
  const id = idIn(await sees("Started task"));
  await expect.poll(() => desk.calls()).toHaveLength(1);
  await first.kill();
  await ageHeartbeats(desk);
  dingtalk.expireWebhooks();
  desk.release();

  const replicas = await Promise.all((desk.postgresUrl ? [1, 2] : [1]).map(() => serve(desk)));
  await expect.poll(() => filesOn(dingtalk)).toMatchObject([{ file: SUMS, to: GROUP }]);
  await Promise.all(replicas.map(({ kill }) => kill("SIGTERM")));
  expect([matching(`Task ${id} is done.`).length, filesOn(dingtalk).length]).toEqual([1, 1]);

  expect(await run(desk, ["chat", "/crunch die"])).toMatchObject({ signal: "SIGKILL" });
  for (let deaths = 1; deaths < 3; deaths++) {
    await ageHeartbeats(desk);
    expect(await run(desk, ["serve"])).toMatchObject({ signal: "SIGKILL" });
  }
  await ageHeartbeats(desk);
  await serve(desk);
  await expect.poll(async () => (await run(desk, ["chat"])).stdout).toContain("stopped unexpectedly 3 times");
  expect((await run(desk, ["chat"])).stdout).not.toContain("unexpectedly");
});

test("the terminal waits for the file, and saves it beside an earlier one", { tags: "slow" }, async () => {
  const desk = await deskWithTickets();
  const save = async (words: string) => (await run(desk, ["chat", words])).stdout.trim().split("\n").at(-1)!;
  const [all, open] = [await save("/export-tickets"), await save("/export-tickets open")];
  expect(open).toBe(all.replace(".csv", "-2.csv"));
  expect([all, open].map((path) => readFileSync(path, "utf8").includes("OPS-1"))).toEqual([true, false]);
});
