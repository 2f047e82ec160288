import { eq, sql } from "drizzle-orm";
import { expect, inject, test } from "vitest";
import { audit } from "../../src/store/audit/schema.ts";
import { removeOld } from "../../src/store/retention.ts";
import { tasks, writes } from "../../src/store/schema.ts";
import { startBot } from "../support/bot.ts";

const LINK = "https://studio.example/v/a_b_/~cats.mp4?sig=x_-y&copy=1";
const LONG_ID = "6222020200112233446";

const command = (name: string, tool: string, arg = "it") => ({
  [`skills/${name}/SKILL.md`]: `---\nname: ${name}\ndescription: A test.\ntools: [${tool}]\n---\nCall it.`,
  [`skills/${name}/workflow.yaml`]: `inputs: [{ name: it }]\nsteps: [{ tool: ${tool}, args: { ${arg}: "{{ input.it }}" } }]`,
});

async function startStudio(platform: "slack" | "dingtalk", config: object) {
  const bot = await startBot({
    platforms: [platform],
    config: { plugins: [{ module: "./studio.mjs" }], ...config },
    files: {
      ...command("video", "video"),
      ...command("sketch", "sketch"),
      ...command("epic", "epic"),
      ...command("export", "billing__startExport"),
      ...command("report", "billing__startReport"),
      ...command("progress", "task_status", "taskId"),
      "studio.mjs": `
        import { fileURLToPath } from "node:url";
        import { studioFor } from ${JSON.stringify(new URL("../support/studio.mjs", import.meta.url).href)};
        export default studioFor(fileURLToPath(new URL(".", import.meta.url)));`,
    },
  });
  const pollsOf = (job: string) => bot.desk.calls("poll").filter(({ id }) => id === job);
  return Object.assign(bot, {
    pollsOf,
    answer: (job: string, status: object) => bot.desk.write(`jobs/${job}`, JSON.stringify(status)),
    async pollsAgain(job: string, times = 1) {
      const wanted = pollsOf(job).length + times;
      await expect.poll(() => pollsOf(job).length).toBeGreaterThanOrEqual(wanted);
    },
    started: () => bot.desk.calls("start").map(({ it }) => it),
  });
}

const taskIn = ({ text }: { text: string }) => /\b[A-Z]{8}\b/.exec(text)![0];

/** For the stories in which the database makes no difference. */
const once = test.runIf(inject("database") === "embedded");

once.for([
  {
    platform: "slack",
    user: "U1",
    language: "en",
    approve: "Approve",
    begun: "is under way",
    done: "is done.",
  },
  {
    platform: "dingtalk",
    user: "u100",
    language: "zh",
    approve: "批准",
    begun: "正在进行",
    done: "已完成。",
  },
] as const)(
  "$platform: a video is approved and sent once, polled across a restart, and posted once",
  async ({ platform, user, language, approve, begun, done }) => {
    const bot = await startStudio(platform, { language });
    const chat: any = bot[platform];
    await chat.mention(user, "/video cats");
    await chat.click(user, await bot.card("Make a video of cats"), approve);
    const receipt = await bot.sees(begun);
    expect(receipt.text).toContain("v-cats");
    const task = taskIn(receipt);

    await bot.pollsAgain("v-cats");
    await removeOld(bot.app.db, { olderThanMs: 0, keepWritesMs: 0, keepTokenUseMs: 0 });
    await bot.restart();
    await bot.pollsAgain("v-cats");
    const file = { name: "subtitles.txt", content: "Call 13800138000" };
    bot.answer("v-cats", { state: "done", markdown: `[Watch](${LINK}), or call 13800138000.`, file });
    const result = await bot.sees(`${task} ${done}`);
    expect(result.text).toMatch(/Make a video of cats.*v-cats.*Watch.*call •+8000/s);
    await expect
      .poll(() =>
        chat.messages().flatMap((seen: any) => seen.file?.content ?? (seen.picture ? "picture" : [])),
      )
      .toEqual(["picture", "Call •••••••8000"]);

    const ends = await bot.app.db.select().from(audit).where(eq(audit.event, "job"));
    expect(ends.map(({ tool, details }) => [tool, JSON.parse(details)])).toMatchObject([
      ["video", { task, job: "v-cats", outcome: "done", result: expect.stringContaining("•8000") }],
    ]);
    expect([bot.started(), bot.matching(`${task} ${done}`).length]).toEqual([["cats"], 1]);
  },
);

test("a job that fails, runs over or is hard to store is told once, and never sent again", async () => {
  const bot = await startStudio("slack", { policy: [{ effect: "write", action: "allow" }] });
  const { slack, sees } = bot;
  const { db } = bot.app;

  // More than the three tasks that a person may have running.
  bot.answer("v-owls", { down: true });
  for (const it of ["ants", "bees", "cows", "owls"]) await slack.dm("U1", `/video ${it}`);
  const owls = taskIn(await sees("v-owls"));
  await bot.pollsAgain("v-owls", 2);
  await slack.dm("U1", `/progress ${owls}`);
  await sees(new RegExp(`${owls} is still running.+v-owls`, "s"));
  bot.answer("v-owls", { state: "failed", why: "No *owls*. Call 13800138000." });
  await sees(new RegExp(`${owls} failed.+No \\\\\\*owls.+Call •+8000`, "s"));
  bot.answer("v-ants", { state: "finished" });
  await sees(/stopped following.+v-ants.+must return a state/s);
  bot.answer("v-bees", { state: "done", markdown: "Buzz.", file: { name: "bees.txt", content: 7 } });
  await sees(/is done.+Buzz.+A file's content must be/s);

  // A worker that dies after queuing the next poll leaves two, and the polls must not multiply.
  await db.execute(sql`insert into pgboss.job (name, singleton_key, policy, priority)
    select 'task-slack', id, 'key_strict_fifo', -1 from tasks where state = 'running'`);
  await bot.pollsAgain("v-cows", 2);
  await expect.poll(() => db.$count(sql`(select from pgboss.job where name = 'task-slack') jobs`)).toBe(1);
  bot.answer("v-cows", { state: "done" });

  bot.answer("v-rain", { down: true });
  for (const text of ["/sketch fog", "/sketch rain", "/video nothing"]) await slack.dm("U1", text);
  await sees(/stopped following.+v-fog.+not finished after 300 milliseconds.+may still finish/s);
  await sees(/stopped following.+v-rain.+The studio is down/s);
  await sees(/queued.+cannot follow this as a job/s);

  // Whatever stops the task from being stored stops the result too, so a crash cannot part them.
  await db.execute(sql`alter table tasks add constraint broken check (false) not valid`);
  await slack.dm("U1", "/video eels");
  await expect
    .poll(() => bot.logs.some(({ msg }) => msg === "could not store a write's result yet"))
    .toBe(true);
  expect(await db.$count(writes, eq(writes.state, "started"))).toBe(1);
  await db.execute(sql`alter table tasks drop constraint broken`);
  bot.answer("v-eels", { state: "done" });
  await sees(/is done.+v-eels/s);

  await slack.dm("U1", "/epic snails");
  await sees("The outcome is unknown");
  bot.answer("v-snails", { state: "done" });
  bot.desk.release();
  await sees(/is done.+v-snails/s);
  expect(bot.matching("v-snails").map(({ text }) => text.split("\n")[0])).toEqual([
    "The result has now arrived.",
    expect.stringContaining("is done."),
  ]);

  expect(bot.started().join(" ")).toBe("ants bees cows owls fog rain nothing eels snails");
  await expect
    .poll(() => bot.matching(/^(Task \w+ (is done|failed)|I have stopped following)/))
    .toHaveLength(8);
  expect(await db.$count(tasks)).toBe(8);
});

once("the config follows any tool's job, as the requester and within the policy", async () => {
  const bot = await startStudio("slack", {
    jobs: [
      {
        tool: "billing__startExport",
        when: "result.id != 0",
        poll: "billing__getExport",
        args: { exportId: "result.id" },
        done: 'result.state == "ready"',
        failed: "has(result.error)",
        why: "result.error",
        show: { Download: "result.url", Owner: "result.owner", Rows: "result.rows" },
        every: "100ms",
      },
      {
        tool: "billing__startReport",
        poll: "billing__getExport",
        args: { exportId: "result.id", phone: "result.phone" },
        done: 'result.state == "ready"',
        every: "100ms",
      },
    ],
    policy: [
      { tool: "billing__getExport", when: "args.exportId == 13", action: "refuse", reason: "Unlucky." },
      { effect: "write", action: "allow" },
    ],
  });
  const { slack, sees } = bot;
  bot.answer(LONG_ID, { lapsed: true });
  await slack.dm("U2", `/export ${LONG_ID}`);
  await sees(/billing needs a new sign-in.+\/connections/);
  await bot.pollsAgain(LONG_ID);
  bot.answer(LONG_ID, { state: "ready", url: LINK, owner: "<!channel> 13800138000" });
  const { text } = await sees("is done.");
  expect(text).toContain(LONG_ID);
  expect(text).toContain(LINK);
  expect(text).toMatch(/Owner: .<!channel> •+8000\s.*Rows: could not be looked up/s);
  expect(text).toContain("fetch this from the service: invoices.pdf");
  await expect
    .poll(() => slack.messages().flatMap(({ file, picture }) => picture?.caption ?? file ?? []))
    .toMatchObject(["chart.png", { name: "result.csv", content: "phone\n•••••••8000\n" }]);
  expect(bot.matching("needs a new sign-in")).toHaveLength(1);
  expect(new Set(bot.pollsOf(LONG_ID).map(({ account }) => account))).toEqual(new Set(["slack:U2"]));

  bot.answer("7", { error: "The books are closed." });
  for (const id of [0, 7, 13]) await slack.dm("U1", `/export ${id}`);
  await sees(/failed.+The books are closed/s);
  await sees(/stopped following.+Unlucky/s);
  expect([bot.pollsOf("0"), bot.pollsOf("13"), await bot.app.db.$count(tasks)]).toEqual([[], [], 3]);

  // With no `show`, and with more than an id in its handle.
  bot.answer("9", { state: "ready", owner: "13900139000" });
  await slack.dm("U1", "/report 9");
  await sees(/^↩️ Result: Job .+"exportId":9.+•9000.+ is under way \(billing.+startReport\)/);
  expect((await sees(/is done.+- state: ready/s)).text).not.toMatch(/HTTP|Body/);
  const ends = await bot.app.db.select().from(audit).where(eq(audit.event, "job"));
  expect(JSON.stringify([slack.messages(), ends])).not.toMatch(/13900139000/);
});
