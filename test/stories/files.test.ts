// @module-tag slow
import { rmSync } from "node:fs";
import { join } from "node:path";
import { eq, sql } from "drizzle-orm";
import { strFromU8, unzipSync } from "fflate";
import { expect, inject, test } from "vitest";
import { openWorkspace } from "../../src/app/workspace.ts";
import { loadConfig } from "../../src/config/load.ts";
import { audit } from "../../src/store/audit/schema.ts";
import { createBackups } from "../../src/store/backup/dump.ts";
import { dropOldPictures, loadContent } from "../../src/store/contents.ts";
import { openEmbedded } from "../../src/store/embedded.ts";
import { queueRun } from "../../src/store/messages.ts";
import { openQueue } from "../../src/store/queue.ts";
import { removeOld } from "../../src/store/retention.ts";
import { contents, conversations, runs } from "../../src/store/schema.ts";
import { restoreInto } from "../backup/sample.ts";
import { eventually, startBot } from "../support/bot.ts";
import { prepareDataDir } from "../support/database.ts";
import { ROOT } from "../support/desk.ts";
import { pdf } from "../support/documents.ts";
import { silentLog } from "../support/log.ts";
import { type ChatRequest, calls, callsAll, fails, says, type Turn } from "../support/model-stand-in.ts";

type Bot = Awaited<ReturnType<typeof startBot>>;
type Step = Turn | ((seen: string) => Turn);

const PNG = Buffer.from("89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489", "hex");
const REGIONS = ["North", "South", "华东", "West"];
const ORDERS = Array.from({ length: 5000 }, (_, at) => [
  `${13800000000 + at}`,
  REGIONS[at % 4]!,
  `${at}.10`,
  `${55500000 + at}`,
]);
const CSV = [["order no", "region", "amount", "phone"], ...ORDERS].join("\n");

const TOOLS = `import { defineTool, z } from ${JSON.stringify(join(ROOT, "dist/index.js"))};
const tool = (name, effect, run) => defineTool({ name, description: name, input: z.object({}), effect, run });
const sales = (count) => Array.from({ length: count }, (_, at) => ({ team: "ab"[at % 2], total: at, phone: 55500000 + at }));
export default [
  tool("dump", "read", () => Array.from({ length: 2000 }, (_, at) => ("entry " + at).padEnd(49, ".")).join("\\n") + "!"),
  tool("few", "read", () => sales(4)),
  tool("rebuild", "write", () => ({ sales: sales(3000) })),
];`;
const WITH_TOOLS = {
  files: {
    "data.mjs": TOOLS,
    "skills/data/SKILL.md": "---\nname: data\ndescription: Data.\ntools: [dump, few, rebuild]\n---\nHelp.",
  },
  config: { tools: ["./tools.mjs", "./data.mjs"] },
};

const lastOf = ({ messages }: ChatRequest): string => {
  const { content } = messages.at(-1);
  return Array.isArray(content) ? content[0].text : content;
};
const idIn = (text: string) => /stored(?:":"| as (?:the table )?)([A-Z]{8})/.exec(text)![1];
const toolsOf = (bot: Bot) => bot.model.requests.at(-1)!.tools?.map((tool) => tool.function.name);

/** Each step of the script is given the last message, since ids are known only from there. */
async function start(steps: Step[], options: Parameters<typeof startBot>[0] = {}) {
  const script = (request: ChatRequest) => {
    const step = steps.shift()!;
    return typeof step === "function" ? step(lastOf(request)) : step;
  };
  return startBot({ ...options, script });
}

async function storedIn({ app: { db } }: Bot) {
  const rows = await db.select().from(contents);
  return (await Promise.all(rows.map(({ runId, id }) => loadContent(db, runId, id)))).join("\n");
}

test("5,000 rows are totalled by region, masked by their headings, and sent back once as a spreadsheet", async () => {
  const byRegion = { groupBy: ["region"], compute: [{ fn: "sum", column: "amount" }] };
  const bot = await start(
    [
      (seen) => calls("query_table", { id: idIn(seen), ...byRegion }),
      (seen) => callsAll(...Array(2).fill(["send_spreadsheet", { id: idIn(seen), name: "../By region" }])),
      says("Here are the totals."),
    ],
    { config: { policy: [{ tool: "*", action: "refuse" }] } },
  );
  const asked = await bot.slack.mention("U1", "total by region", {
    with: [bot.slack.file("orders.csv", CSV)],
  });
  expect((await bot.sees("Here are the totals.")).text).not.toContain("only part");
  const [first, totals] = bot.model.requests.map(lastOf);
  expect(first).toMatch(/"rows":5000.*"order no".*"13800000000","North","0.10","••••0000".*4995 more rows/);
  expect(first!.length).toBeLessThan(2000);
  for (const [at, region] of REGIONS.entries())
    expect(totals).toContain(`"${region}","${3122625 + 1250 * at}`);
  expect(await storedIn(bot)).not.toMatch(/5550\d{4}/);

  const files = () =>
    bot.slack
      .messages()
      .flatMap(({ file }) => file ?? [])
      .filter(({ name }) => name !== "orders.csv");
  await eventually(() => expect(files()).toHaveLength(1));
  await asked.redeliver();
  await bot.restart();
  expect(files()).toMatchObject([{ name: "By-region.xlsx" }]);
  expect(
    Object.values(unzipSync(files()[0]!.bytes))
      .map((xml) => strFromU8(xml))
      .join(),
  ).toContain(">华东<");
  expect(
    (await bot.app.db.select().from(audit).orderBy(audit.seq)).map(({ details }) => JSON.parse(details)),
  ).toEqual([
    { read: [{ name: "orders.csv", size: Buffer.byteLength(CSV) }] },
    { sent: { name: "By-region.xlsx", size: files()[0]!.bytes.length } },
  ]);
});

test("a line deep in a long log is found by a later message, after the history was trimmed, until /new", async () => {
  const log = Array.from({ length: 3000 }, (_, at) =>
    at === 2716 ? "错误：磁盘已满 on DB1" : `ok ${at}`,
  ).join("\n");
  const steps: Step[] = [says(`A log. ${"Nothing else. ".repeat(600)}`), says("Fine.")];
  const bot = await start(steps, { config: { limits: { historyChars: 6000 } } });
  await bot.slack.dm("U1", "what is this?", { with: [bot.slack.file("app.log", log)] });
  await bot.sees("I read only part of app.log");
  await bot.slack.dm("U1", "thanks");
  await bot.sees("Fine.");

  steps.push(
    (seen) => calls("read_stored", { id: idIn(seen), search: "磁盘已满 on db1" }),
    says("Line 2717."),
  );
  await bot.slack.dm("U1", "any errors?");
  await bot.sees("Line 2717.");
  expect(JSON.stringify(bot.model.requests.at(-1))).not.toContain("what is this?");
  expect(bot.lastResult()).toMatch(
    /1 matches in 1 of its 3000 lines.*\n2717: 错误：磁盘已满 on DB1\n\[The end/,
  );
  expect(await bot.app.db.$count(audit)).toBe(1);

  steps.push(says("Hello."));
  await bot.slack.dm("U1", "/new");
  await bot.slack.dm("U1", "hello");
  await bot.sees("Hello.");
  expect(toolsOf(bot)).not.toContain("read_stored");
});

test("a 61-post thread arrives whole, and of a longer one the middle is stored and the person is told", async () => {
  const steps: Step[] = [
    says("Short."),
    says("Long."),
    (seen) => calls("read_stored", { id: idIn(seen), search: "post 7:" }),
    says("Found."),
  ];
  const bot = await start(steps);
  async function thread(chars: number) {
    const root = await bot.slack.say("U2", "post 1: the root");
    for (let at = 2; at <= 61; at++) await bot.slack.reply("U2", `post ${at}: `.padEnd(chars, "x"), root);
    await bot.slack.mention("U1", "sum up", root);
    return root;
  }
  await thread(50);
  expect((await bot.sees("Short.")).text).not.toContain("only part");
  expect(lastOf(bot.model.requests[0]!).match(/post \d+:/g)).toHaveLength(61);

  const root = await thread(1000);
  await bot.sees(/Long\..*I read only part of this thread/s);
  expect(lastOf(bot.model.requests[1]!)).toMatch(/the root.*Posts 2 to \d+ of 61 are left out.*post 61:/s);
  await bot.slack.mention("U1", "and the seventh?", root);
  await bot.sees("Found.");
  expect(bot.lastResult()).toMatch(/\n7: .*post 7:/);
});

test("a result of 100,000 characters is paged to its end within five rounds, by its asker alone", async () => {
  let id = "";
  const page = (seen: string) => {
    id ||= idIn(seen)!;
    const [, from, skip] = /from=(\d+) skip=(\d+)/.exec(seen) ?? [];
    if (from) steps.push(page);
    return from ? calls("read_stored", { id, from: Number(from), skip: Number(skip) }) : says("All read.");
  };
  const steps: Step[] = [calls("dump"), page];
  const bot = await start(steps, WITH_TOOLS);
  const asked = await bot.slack.mention("U1", "/data dump it");
  expect((await bot.sees("All read.")).text.trim()).toBe("All read.");
  const pages = bot.model.requests
    .at(-1)!
    .messages.filter(({ role }) => role === "tool")
    .map(({ content }) => content);
  expect(pages[0]).toContain("of 100000 characters");
  expect(Math.max(...pages.map(({ length }) => length))).toBeLessThanOrEqual(8000);
  expect(pages.join().match(/entry \d+/g)).toEqual(Array.from({ length: 2000 }, (_, at) => `entry ${at}`));

  // A table of their own gets them the tool.
  for (const [user, where] of [
    ["U4", asked],
    ["U1", undefined],
  ] as const) {
    steps.push(calls("read_stored", { id }), says(`Not for ${user}.`));
    await bot.slack.mention(user, "read it\na\tb\n1\t2", where);
    await bot.sees(`Not for ${user}.`);
    expect(bot.lastResult()).toContain("Nothing to read has that id");
  }
});

test("typed tables, lists of records, a write's long result and a query's result can all be queried", async () => {
  const sum = { compute: [{ fn: "sum", column: "total" }] };
  const results: string[] = [];
  const noting = (next: (seen: string) => Turn) => (seen: string) => {
    results.push(seen);
    return next(seen);
  };
  const bot = await start(
    [
      (seen) => calls("query_table", { id: idIn(seen), ...sum }),
      noting(() => calls("few")),
      calls("query_table", { id: "few", where: [{ column: "team", is: "equals", value: "b" }] }),
      (seen) => calls("query_table", { id: idIn(seen), ...sum }),
      noting(() => calls("rebuild")),
      calls("query_table", { id: "rebuild", ...sum }),
      noting(() => says("Done.")),
    ],
    WITH_TOOLS,
  );
  await bot.slack.mention("U1", "/data add up\n| team | total |\n|---|---|\n| a | 1.5 |\n| b | 2 |");
  await bot.slack.click("U1", await bot.card(), "Approve");
  await bot.sees("Done.");
  expect(results.map((text) => /\n1: \["(.*?)"/.exec(text)?.[1])).toEqual(["3.5", "4", "4498500"]);
  expect(await storedIn(bot)).not.toMatch(/5550\d{4}/);
});

test("an upload that was acknowledged just before a crash is read afterwards, and its bytes are then dropped", async () => {
  const bot = await start([says("Hello."), says("It is 80.")]);
  await bot.slack.mention("U1", "hello");
  await bot.sees("Hello.");
  const [place] = await bot.app.db.select().from(conversations);
  const [{ origin, user }] = await bot.app.db.select().from(runs);
  await bot.restart(async () => {
    const { database }: any = await openWorkspace(
      await loadConfig({ cwd: bot.desk.dir, env: bot.desk.env }),
      silentLog,
    );
    const queue = await openQueue(database, ["slack"], silentLog);
    const uploads = [
      { name: "receipt.pdf", bytes: pdf([["Receipt", ["Total", "80.00"], "Call 13812345678"]]) },
    ];
    await queueRun(
      { db: database.db, queue },
      { ...place!, key: "k", origin, user, text: "how much?", uploads },
    );
    expect(await database.db.$count(contents, eq(contents.kind, "upload"))).toBe(1);
    await queue.close();
    await database.close();
  });
  await bot.sees("It is 80.");
  expect(lastOf(bot.model.requests[1]!)).toMatch(/receipt.pdf.*80\.00.*•••••••5678/);
  expect(await bot.app.db.select({ kind: contents.kind }).from(contents)).toEqual([{ kind: "text" }]);
  expect(JSON.stringify(await bot.app.db.select().from(runs))).not.toContain("handle");
});

test("what was not read is said before a card, in Chinese too, and not after a follow-up that ends in silence", async () => {
  const config = { language: "zh", limits: { filesPerMessage: 1, fileSize: "1KB" } };
  const bot = await start([calls("pay", { to: "acme", amount: 5 }), says("NOTHING_MORE")], { config });
  const { file } = bot.slack;
  const big = file("big.log", "x".repeat(2000));
  const asked = await bot.slack.mention("U1", "/payments pay", {
    with: [big, file("a.txt", "a"), file("b.txt", "b")],
  });
  const card = await bot.card();
  const notice = await bot.sees(/big.log：超过了 1 KB.*b.txt：我一次最多读 1 个文件/s);
  expect(Number(notice.ts)).toBeLessThan(Number(card.ts));
  expect(lastOf(bot.model.requests[0]!)).toContain("big.log text/plain, not read");

  await bot.slack.say("U1", "lunch?", { ...asked, with: [big] });
  await expect.poll(() => bot.app.db.$count(runs, eq(runs.end, "silent"))).toBe(1);
  expect(bot.matching("big.log：")).toHaveLength(1);
});

test("a workflow's command says that it did not use a file", async () => {
  const files = {
    "skills/ping/SKILL.md": "---\nname: ping\ndescription: Pings.\n---\nPing.",
    "skills/ping/workflow.yaml": "steps:\n  - reply: Pong.",
  };
  const bot = await start([], { files });
  await bot.slack.mention("U1", "/ping", { with: [bot.slack.file("a.txt", "a")] });
  await bot.sees(/Pong\..*did not use a.txt/s);
});

test("a picture is shown for three more messages, and a model that refuses it still answers", async () => {
  const steps: Step[] = [0, 1, 2, 3, 4].map((at) => says(`Answer ${at}.`));
  const bot = await start(steps);
  const shot = () => ({ with: [bot.slack.file("shot.png", PNG)] });
  for (let at = 0; at < 5; at++) {
    await bot.slack.dm("U1", "and this?", at === 0 ? shot() : {});
    await bot.sees(`Answer ${at}.`);
  }
  const sent = () =>
    bot.model.requests.map((request) => JSON.stringify(request).includes(PNG.toString("base64")));
  expect(sent()).toEqual([true, true, true, true, false]);

  steps.push(fails(400, { error: { message: "m is not a multimodal model" } }), says("No idea."));
  await bot.slack.mention("U1", "what is this?", shot());
  await bot.sees(/No idea\..*answered without them/s);
  expect(sent().slice(5)).toEqual([true, false]);

  await bot.app.db.update(contents).set({ createdAt: sql`now() - interval '8 days'` });
  await dropOldPictures(bot.app.db);
  expect(await bot.app.db.$count(contents)).toBe(0);
});

test("what a query left out is told by code, whatever the model says", async () => {
  const sum = { compute: [{ fn: "sum", column: "Amount" }] };
  const bot = await start([(seen) => calls("query_table", { id: idIn(seen), ...sum }), says("It is 5.")]);
  const file = bot.slack.file("a.csv", "Id,Amount\nA1,5\nA2,pending\nTotal,5");
  await bot.slack.mention("U1", "sum", { with: [file] });
  await bot.sees(/It is 5\..*total others \(1\).*not numbers \(1\): "pending"/s);
});

test("with no model, a file is answered by saying that it needs one", async () => {
  const bot = await startBot();
  await bot.slack.dm("U1", "sum this", { with: [bot.slack.file("a.csv", "Id\n1")] });
  expect((await bot.sees("I need a model to read files")).text).not.toContain("typed words");
});

test("with vision off, a lone picture is not fetched and needs no model", async () => {
  const bot = await start([], { config: { model: { vision: false } } });
  await bot.slack.dm("U1", "", { with: [bot.slack.file("shot.png", PNG)] });
  await bot.sees("shot.png: I cannot see pictures");
  expect(await bot.app.db.$count(contents)).toBe(0);
});

test.skipIf(inject("database") === "postgres")(
  "stored content survives a restore, and goes with its run",
  async () => {
    const bot = await start([says("Read.")]);
    await bot.slack.mention("U1", "look", { with: [bot.slack.file("a.txt", "db1 is full")] });
    await bot.sees("Read.");
    const backup = join(bot.desk.dir, "backup.gz");
    await createBackups(bot.app.db).write(backup);
    await bot.restart(async () => {
      const folder = join(bot.desk.dir, ".deskhand");
      rmSync(folder, { recursive: true });
      await prepareDataDir(folder);
      const database = (await openEmbedded(folder, silentLog))!;
      await restoreInto(database, backup).finally(database.close);
    });
    expect(await storedIn(bot)).toBe("db1 is full");
    await eventually(async () => {
      await removeOld(bot.app.db, { olderThanMs: 0, keepWritesMs: 0, keepTokenUseMs: 0 });
      expect(await storedIn(bot)).toBe("");
    });
  },
);
