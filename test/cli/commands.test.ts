// @module-tag slow
import { join } from "node:path";
import { expect, test } from "vitest";
import { run, serve } from "../support/binary.ts";
import { prepareDataDir } from "../support/database.ts";
import { createDesk } from "../support/desk.ts";

test("the demo starts from nothing, shows a report and takes an approval, apart from real data", async () => {
  const desk = await createDesk();
  const { code, stdout, stderr } = await run(desk, ["chat", "--demo"], {
    input: "/assign T20250615001 Lin\ny\n/ticket T20250615001\n",
  });
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toMatch(/Done this week.*Approval needed.*Approved by.*Result: Assigned.*Assignee: Lin/s);
  expect(JSON.parse((await run(desk, ["tickets", "report", "--json"])).stdout)).toMatchObject({ total: 0 });
});

test("one message answers and exits, and a later one can approve what it asked for", async () => {
  const desk = await createDesk();
  await prepareDataDir(join(desk.dir, ".deskhand/demo"));
  const asked = await run(desk, ["chat", "--demo", "/assign T20250615001 Lin"]);
  const [, ...args] = /deskhand (chat) (--demo) (approve) (\w+)/.exec(asked.stdout)!;
  expect((await run(desk, args)).stdout).toContain("Result: Assigned");
  expect(await run(desk, ["chat", "--demo", "/ticket NOPE-1"])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("NOPE-1"),
  });
});

test("a command that ends before an MCP server has answered does not call its tools unknown", async () => {
  const slow = { command: process.execPath, args: ["-e", "process.stdin.resume()"] };
  const desk = await createDesk({
    config: { mcpServers: { slow }, policy: [{ tool: "slow__pay", action: "refuse" }] },
  });
  expect(await run(desk, ["chat", "/time"])).toMatchObject({ code: 0, stderr: "" });
});

test("while a server holds the database, however deep its folder, commands work through it", async () => {
  const deep = `${"deep/".repeat(30)}data`;
  const desk = await createDesk({
    env: { DESKHAND_DATA_DIR: deep },
    files: { "t.csv": "Ref;Problem;Opened\nA-1;Printer jam;2025-06-17" },
  });
  await prepareDataDir(join(desk.dir, deep));
  await serve(desk);
  const mapping = ["id=Ref", "title=Problem", "created=Opened"].flatMap((pair) => ["--map", pair]);
  expect(await run(desk, ["tickets", "import", ...mapping, "t.csv"])).toMatchObject({ code: 0 });
  const report = await run(desk, ["tickets", "report", "--week-of", "2025-06-16", "--json"]);
  expect(JSON.parse(report.stdout)).toMatchObject({ total: 1, opened: 1, closed: 0 });
  expect((await run(desk, ["tickets", "report", "--language", "zh"])).stdout).toContain("周报");
  expect(await run(desk, ["tickets", "report", "--week-of", "soonish"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("soonish"),
  });
  expect(await run(desk, ["serve"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("already running"),
  });
});

test("skills list and slack manifest print JSON", async () => {
  const desk = await createDesk({ files: { "skills/bad/SKILL.md": "---\nname: bad\ntools: [\n---\n" } });
  const { skills, problems } = JSON.parse((await run(desk, ["skills", "list", "--json"])).stdout);
  const available = skills.filter((skill: any) => skill.available).map(({ name }: any) => name);
  expect(available).toEqual([
    "alert-triage",
    "assign",
    "export-tickets",
    "notes",
    "payments",
    "reminders",
    "task",
    "ticket",
    "time",
    "weekly-report",
  ]);
  expect(skills.find(({ name }: any) => name === "email")).toMatchObject({
    available: false,
    needs: ["send_email"],
  });
  expect(problems[0]).toMatchObject({ file: expect.stringContaining("bad"), line: expect.any(Number) });
  const manifest = JSON.parse((await run(desk, ["slack", "manifest", "--all-commands"])).stdout);
  expect(manifest.features.slash_commands.map(({ command }: any) => command)).toContain("/payments");
});

test.for([
  [{ SLACK_BOT_TOKEN: "xoxb-alone", SLACK_API_URL: "http://127.0.0.1:1" }, {}, /Add SLACK_APP_TOKEN/],
  [
    { DATABASE_URL: "postgres://u:hunter2@127.0.0.1:1/d" },
    {},
    /^Cannot use the database.*ECONNREFUSED.*Check the URL/,
  ],
  [{}, { "tools.mjs": "export default 1" }, /exports no tool/],
] as const)("serve refuses to start with %j %j", async ([env, files, message]) => {
  const { code, stderr } = await run(await createDesk({ env, files }), ["serve"]);
  expect(code).toBe(1);
  expect(stderr).toMatch(message);
});
