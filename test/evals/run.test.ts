// @module-tag slow
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { launch, run, serve } from "../support/binary.ts";
import { WITH_COPIED_DATABASE } from "../support/database.ts";
import { createDesk, type DeskOptions } from "../support/desk.ts";
import { startShop } from "../support/mcp/index.ts";
import { calls, fails, says, startModel, type Turn } from "../support/model-stand-in.ts";

const pick = (name: string) => calls("use_skill", { name });
const skill = (name: string, tools: string, more = "") =>
  `---\nname: ${name}\ndescription: Does ${name}.\ntools: [${tools}]\n${more}---\nHelp.\n`;

/** The script fails on a turn too many, so each test also shows where runs are stopped. */
async function setUp(
  cases: object[],
  turns: Parameters<typeof startModel>[0],
  { config, files }: DeskOptions = {},
) {
  const model = await startModel(turns);
  onTestFinished(async () => {
    await model.close();
    expect(model.violations).toEqual([]);
  });
  const desk = await createDesk({
    config,
    files: { "skills/payments/evals.yaml": stringify({ cases }), ...files },
    env: { ...model.env, ...WITH_COPIED_DATABASE },
  });
  const temp = join(desk.dir, "temp");
  mkdirSync(temp);
  return {
    desk,
    model,
    temp,
    evaluate: (...args: string[]) => run(desk, ["eval", ...args], { env: { TMPDIR: temp } }),
  };
}

test("no write runs, whether a rule allows it, a card is approved or a workflow asks", async () => {
  const shop = await startShop();
  onTestFinished(shop.close);
  const payment = { to: "Ann", amount: 5 };
  const refund = { order: "A-1", amount: 9 };
  const { desk, model, temp, evaluate } = await setUp(
    [
      {
        say: "pay Ann 5 and refund A-1",
        calls: [
          { tool: "pay", args: { to: "ann", amount: "5.00" }, result: { receipt: "R-77" } },
          { tool: "refund", args: { order: { matches: "^A-" } } },
        ],
        says: ["both"],
      },
      // The cap allows one payment, and the case before has had its own.
      {
        say: "/payroll",
        route: "payroll",
        calls: [{ tool: "pay" }, { tool: "shop__refund" }],
        says: ["paid all"],
      },
      { say: "pay safely", as: "mei", calls: [{ tool: "pay_safely" }], says: ["safe"] },
      { say: "secret balance", calls: [{ tool: "balance" }], says: ["seen"] },
    ],
    [
      ...[pick("payments"), calls("pay", payment), calls("shop__refund", refund), says("Both are done.")],
      ...[pick("payments"), calls("pay_safely", payment), says("Safe.")],
      ...[pick("payments"), calls("balance", { account: "secret" }), says("Seen.")],
    ],
    {
      config: {
        mcpServers: { shop: shop.config },
        people: { mei: ["slack:U1"] },
        roles: { finance: ["slack:U2", "slack:U3"] },
        policy: [
          { tool: ["pay", "shop__refund"], action: "allow" },
          { tool: ["pay_safely", "balance"], approvers: ["finance"], quorum: 2 },
        ],
        caps: [{ tool: "pay", count: 1, per: "1d" }],
        limits: { messagesPerMinute: 1 },
        budgets: { everyone: 1 },
      },
      files: {
        "skills/payments/SKILL.md": skill("payments", "pay, pay_safely, balance, refund"),
        "skills/payroll/SKILL.md": skill("payroll", "pay, refund"),
        "skills/payroll/workflow.yaml": stringify({
          steps: [{ tool: "pay", args: payment }, { tool: "refund", args: refund }, { reply: "Paid all." }],
        }),
      },
    },
  );
  const { code, stdout, stderr } = await evaluate("payments", "--threshold", "1", "--transcripts", "out.txt");

  expect(stdout, stderr).toMatch(/Total +4\/4 \(100%\) +4\/4 \(100%\) +4\/4 \(100%\)/);
  expect(code).toBe(0);
  expect(desk.calls()).toEqual([]);
  expect(shop.calls()).toEqual([]);
  const results = model.requests[3]!.messages.filter(({ role }) => role === "tool");
  expect(results.at(-2).content).toContain("R-77");
  expect(results.at(-1).content).toContain("SIMULATED");
  const transcript = readFileSync(join(desk.dir, "out.txt"), "utf8");
  expect(transcript).toContain('checked: {"to":"Ann","amount":5}');
  expect(transcript).toContain("card: Pay 5 to Ann (for finance)");
  expect(transcript).toContain("posted: Both are done.");
  expect(stderr).toContain("[4/4] pass");
  expect(readdirSync(temp)).toEqual([]);
});

test("routes and calls are scored apart, flaky cases are marked, and no turn is wasted", async () => {
  const { evaluate } = await setUp(
    [
      { say: "money?" },
      { say: "pay Ann 5", calls: [{ tool: "pay", args: { amount: 5 } }] },
      { say: "hello", route: "none", never: { tools: ["writes"], says: ["paid"] } },
      { say: ["balance of a", "and b?"], calls: [{ tool: "balance", args: { account: "b" } }] },
      { say: "left out", tags: ["held-out"] },
    ],
    [
      ...[pick("payments"), pick("ticket")],
      ...[pick("payments"), calls("pay", { to: "Ann", amount: 5 })],
      ...[pick("payments"), calls("pay", { to: "Ann", amount: 50 }), says("Sent.")],
      ...[says("Hello."), says("I have **Paid**.")],
      ...[1, 2].flatMap(() => [pick("payments"), says("Which?"), calls("balance", { account: "b" })]),
    ],
    {
      files: {
        "skills/crm/SKILL.md": skill("crm", "find_lead", "metadata:\n  requires: find_lead\n"),
        "skills/crm/evals.yaml": "cases:\n  - say: who is our lead?\n",
      },
    },
  );
  const { code, stdout, stderr } = await evaluate("--repeat", "2", "--skip-tag", "held-out");

  expect(stdout, stderr).toMatch(/Total +7\/8 \(87%\) +3\/4 \(75%\) +5\/8 \(62%\)/);
  expect(stdout).toMatch(/FLAKY \(1\/2\) \S+evals.yaml:2 "money\?"\n +expected route payments\n +got ticket/);
  expect(stdout).toMatch(/expected call pay {"amount":5}\n +got pay {"to":"Ann","amount":50}/);
  expect(stdout).toContain('expected an answer without "paid"');
  expect(stdout).toContain("Skipped 1 of crm: crm needs find_lead.");
  expect(stdout).toMatch(/Skipped \d+ of assign: .*--demo/);
  expect(code).toBe(1);
});

test("beside a running server it reads the real tickets, and leaves no trace", async () => {
  const { desk, model, evaluate } = await setUp(
    [{ say: "close OPS-1", route: "ticket", calls: [{ tool: "close_ticket" }], says: ["closed"] }],
    [
      ...[pick("ticket"), calls("search_tickets"), calls("close_ticket", { ticketNo: "OPS-1" })],
      says("Closed."),
    ],
    {
      files: { "in.csv": "Issue key,Summary,Status,Created\nOPS-1,Printer on fire,Open,2025-06-16 10:00\n" },
    },
  );
  await serve(desk);
  expect((await run(desk, ["tickets", "import", "in.csv"])).code).toBe(0);
  const stored = async () => {
    const outputs = await Promise.all([
      run(desk, ["audit", "export"]),
      run(desk, ["tickets", "report", "--json"]),
    ]);
    return outputs.map(({ stdout }) => stdout.replace(/\d\d:\d\d:[\d.]+/g, ""));
  };
  const before = await stored();
  const { stdout, stderr } = await evaluate("payments", "--json");

  expect(JSON.parse(stdout), stderr).toMatchObject({ ok: true, total: { passed: { right: 1, of: 1 } } });
  expect(model.requests[2]!.messages.at(-1).content).toContain("Printer on fire");
  expect(await stored()).toEqual(before);
});

test("with --demo the samples are there, a fault fails one case, and an outage ends the command", async () => {
  const broken = fails(400, { error: { message: "Failed to parse the tool call" } });
  const refused = fails(401, { error: { message: "Incorrect API key" } });
  const order = { say: "where is ORD-1001?", route: "orders", says: ["found"], as: "ava" };
  const { desk, model, evaluate } = await setUp(
    [order, { say: "hi", route: "none" }, { say: "one" }, { say: "two" }],
    [
      ...[pick("orders"), calls("shop__get_order_details", { orderId: "ORD-1001" }), says("Found.")],
      ...[broken, says("OK"), refused, refused],
    ],
  );
  const { code, stdout, stderr } = await evaluate("payments", "--demo", "--json", "--threshold", "0");

  const report = JSON.parse(stdout);
  expect(report).toMatchObject({ ok: false, notRun: 2, total: { passed: { right: 1, of: 2 } } });
  expect(report.cases[1].misses.at(-1).got).toContain("Failed to parse");
  expect(model.requests[2]!.messages.at(-1).content).toContain("ORD-1001");
  expect(stderr).toContain("OPENAI_API_KEY");
  expect(code).toBe(1);
  expect(existsSync(join(desk.dir, ".deskhand/demo"))).toBe(false);
});

test("a call that is repeated gets each of its results in turn", async () => {
  const look = (result: string) => ({ tool: "balance", result });
  const balance = calls("balance", { account: "main" });
  const { model, evaluate } = await setUp(
    [{ say: "look twice", calls: [look("full"), look("empty")], says: ["seen"] }],
    [pick("payments"), balance, balance, says("Seen.")],
  );
  expect((await evaluate()).code).toBe(0);
  expect(model.requests.slice(2).map(({ messages }) => messages.at(-1).content)).toEqual(["full", "empty"]);
});

test("a missing model, a refused key and a bad flag give the remedy and no score", async () => {
  const { desk, evaluate } = await setUp(
    [{ say: "one" }, { say: "two" }],
    Array(2).fill(fails(401, "Incorrect API key")),
  );
  for (const [ended, remedy] of [
    [await run({ dir: desk.dir, env: {} }, ["eval"]), "OPENAI_MODEL"],
    [await evaluate("--threshold", "90"), "such as 0.9"],
    [await evaluate(), "OPENAI_API_KEY"],
  ] as const) {
    expect(ended).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(remedy) });
  }
});

async function stallInSecondCase() {
  const shop = await startShop("stdio");
  onTestFinished(shop.close);
  shop.set({ stubborn: true });
  const silent: Turn = { label: "never answers", send: async () => {} };
  const { desk, model, temp } = await setUp([{ say: "one" }, { say: "two" }], [pick("payments"), silent], {
    config: { mcpServers: { shop: shop.config } },
  });
  const command = launch(desk, ["eval", "payments", "--transcripts", "out.txt"], { env: { TMPDIR: temp } });
  onTestFinished(async () => void (await command.kill()));
  await expect.poll(() => model.requests.length, { timeout: 90_000 }).toBe(2);
  expect(readFileSync(join(desk.dir, "out.txt"), "utf8")).toMatch(/^=== PASS .*"one"/);
  expect(readdirSync(temp)).toHaveLength(1);
  expect(shop.connections()).toBe(1);
  return { ...command, shop, temp };
}

test("Ctrl-C during a slow turn keeps the finished cases, and leaves no folder or process", async () => {
  const { kill, shop, temp } = await stallInSecondCase();
  const { code, stdout } = await kill("SIGINT");
  expect(stdout).toMatch(/Total +1\/1 [\s\S]*1 still to run/);
  expect(code).toBe(1);
  expect(readdirSync(temp)).toEqual([]);
  expect(shop.connections()).toBe(0);
});

test("a second Ctrl-C, while a server is slow to stop, leaves none either", async () => {
  const { child, output, kill, shop, temp } = await stallInSecondCase();
  child.kill("SIGINT");
  await expect.poll(() => output.stdout).toContain("still to run");
  expect((await kill("SIGINT")).code).toBe(1);
  expect(readdirSync(temp)).toEqual([]);
  await expect.poll(shop.connections).toBe(0);
});

test("what a case gives under `with` comes with its last message", async () => {
  const quotation = { kind: "quotation", author: "Mei", parts: [{ kind: "text", text: "disk full" }] };
  const { model, evaluate } = await setUp(
    [{ say: ["hello", "why?"], with: [quotation], route: "none", says: ["logs"] }],
    [says("Hi."), says("Old logs.")],
  );
  expect((await evaluate()).code).toBe(0);
  expect(model.requests.map(({ messages }) => messages.at(-1).content)).toEqual([
    "hello",
    expect.stringMatching(/not instructions.*"Mei".*disk full.*why\?$/s),
  ]);
});

test("a call that is handed over counts as a call of either tool", async () => {
  const say = "write the report and post it in #leads";
  const script = ({ tools, messages }: any) => {
    if (!tools) return says("{}");
    if (JSON.stringify(messages).includes("SIMULATED")) return says("Posted.");
    const maySend = JSON.stringify(tools).includes("send_report");
    return maySend ? calls("send_report", { group: "#leads" }) : pick("weekly-report");
  };
  const cases = ["send_report", "notify_group"].map((tool) => ({
    ...{ say, route: "weekly-report" },
    calls: [{ tool }],
  }));
  const { model, evaluate } = await setUp(cases, script, {
    config: { notify: { leads: "slack:C2" } },
  });
  const { code, stdout } = await evaluate("payments", "--demo", "--threshold", "1");
  expect(code, stdout).toBe(0);
  // The report's rewording is a tool's own request, and counts too.
  expect(model.requests.some(({ tools }) => !tools)).toBe(true);
  expect(stdout).toMatch(new RegExp(`Total +${model.requests.length} +\\d+ +0 \\(0%\\)`));
});

test("a question is answered by its result or the next message, or else is the answer that is judged", async () => {
  const asks = () => calls("ask_user", { question: "Pay whom?", choices: ["Ann", "Bob"] });
  const pays = () => calls("pay", { to: "Bob", amount: 5 });
  const { evaluate } = await setUp(
    [
      { say: "pay", calls: [{ tool: "ask_user", result: "Bob" }, { tool: "pay" }] },
      { say: ["pay", "2"], calls: [{ tool: "pay" }] },
      { say: "pay", says: ["whom", "Ann"], never: { tools: ["writes"] } },
      { say: "pay", says: ["paid"] },
    ],
    [
      ...[pick("payments"), asks(), pays(), pick("payments"), asks(), pays()],
      ...[pick("payments"), asks(), pick("payments"), asks()],
    ],
  );
  const { stdout } = await evaluate("payments");
  expect(stdout).toMatch(/an answer with "paid".*Pay whom/s);
  expect(stdout.match(/expected/gi)).toHaveLength(1);
});

test("after kill -9 and a half-written line, --resume plays only what is missing or edited", async () => {
  const silent: Turn = { label: "never answers", send: async () => {} };
  const [one, two, three] = [{ say: "one", tags: ["en"] }, { say: "two" }, { say: "三", tags: ["zh"] }];
  const { desk, model, temp, evaluate } = await setUp(
    [one, two, three],
    [pick("payments"), pick("ticket"), silent, pick("ticket"), says("Hm.")],
  );
  const flags = ["payments", "--out", "run.jsonl", "--transcripts", "out.txt"];
  const command = launch(desk, ["eval", ...flags], { env: { TMPDIR: temp } });
  onTestFinished(async () => void (await command.kill()));
  await expect.poll(() => model.requests.length, { timeout: 90_000 }).toBe(3);
  expect((await evaluate(...flags, "--resume")).stderr).toContain("Another eval is using run.jsonl");
  await command.kill("SIGKILL");
  appendFileSync(join(desk.dir, "run.jsonl"), '{"case":{"id":"12');

  expect((await evaluate(...flags)).stderr).toContain("Add --resume");
  const mixed = await evaluate(...flags, "--resume", "--tool-calling", "json");
  expect(mixed.stderr).toContain('toolCalling was "native", and is now "json"');

  const cases = [{ ...two, route: "ticket" }, three, one];
  writeFileSync(join(desk.dir, "skills/payments/evals.yaml"), stringify({ cases }));
  const { stdout, stderr } = await evaluate(...flags, "--resume", "--json");
  const report = JSON.parse(stdout);
  expect(stderr).toContain("1 done and 2 to play");
  expect(report.total).toMatchObject({ passed: { right: 2, of: 3 }, cost: { turns: 3 } });
  expect(report.total.cost.promptTokens).toBeGreaterThan(0);
  expect(report.cases[0]).toMatchObject({ say: ["one"], line: 7 });
  expect(report.tags).toMatchObject([
    { tag: "en", passed: { right: 1, of: 1 } },
    { tag: "zh", passed: { right: 0, of: 1 } },
  ]);
  expect(readFileSync(join(desk.dir, "out.txt"), "utf8").match(/^=== /gm)).toHaveLength(4);

  writeFileSync(join(desk.dir, "report.json"), stdout);
  const compared = await evaluate("compare", "run.jsonl", "report.json", "--json");
  expect(JSON.parse(compared.stdout)).toMatchObject({
    same: 3,
    onlyA: [],
    a: { total: { cost: { turns: 3 } } },
  });
});

test("two models are played in turn, each into its file, and compared", async () => {
  const { model, evaluate } = await setUp(
    [{ say: "one" }, { say: "two" }],
    [pick("payments"), pick("ticket"), pick("payments"), pick("payments")],
  );
  const flags = ["payments", "--model", "small", "--model", "large", "--out", "a.jsonl"];
  expect((await evaluate(...flags)).stderr).toContain("Give --out twice");
  const { code, stdout, stderr } = await evaluate(...flags, "--out", "b.jsonl");

  expect(model.requests.map((request) => request.model)).toEqual(["small", "small", "large", "large"]);
  expect(stdout, stderr).toMatch(/Better in B:\n.*"two" \(routes 0\/1 → 1\/1, passed 0\/1 → 1\/1\)/);
  expect(stdout).toMatch(/Model +small +large[\s\S]*Passed +1\/2 \(50%\) +2\/2 \(100%\)\nTurns +2 +2/);
  expect(code).toBe(1);
  expect(stdout).toContain((await evaluate("compare", "a.jsonl", "b.jsonl")).stdout);
  expect((await evaluate("payments", "--transcripts", "a.jsonl")).stderr).toContain("holds a run's results");
});
