import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { storeOperations } from "../../src/app/workspace.ts";
import { descriptionFindings } from "../../src/doctor/descriptions.ts";
import { examine } from "../../src/doctor/examine.ts";
import { describeFindings } from "../../src/doctor/findings.ts";
import { serveOverSocket } from "../../src/http/local-socket.ts";
import { slackManifest } from "../../src/plugins/slack/manifest.ts";
import { openEmbedded } from "../../src/store/embedded.ts";
import { folderWith, skillFile } from "../skills/folder.ts";
import { createPostgres, POSTGRES_URL, prepareDataDir, queryPostgres } from "../support/database.ts";
import { startDingTalk } from "../support/dingtalk-stand-in.ts";
import { silentLog } from "../support/log.ts";
import { startShop } from "../support/mcp/index.ts";
import { says, startModel } from "../support/model-stand-in.ts";
import { probed } from "../support/probed-model.ts";
import { startSlack } from "../support/slack-stand-in.ts";
import { deskOn } from "../tickets/desk.ts";

function folder(yaml = "") {
  const cwd = mkdtempSync(join(tmpdir(), "deskhand-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, "deskhand.yaml"), yaml);
  return cwd;
}

const report = async (cwd: string, env = {}, deadlineMs?: number) =>
  describeFindings(await examine({ cwd, env }, deadlineMs));

async function serve(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as any).port}/`;
}

async function platforms() {
  const [slack, dingtalk] = [await startSlack({ transport: "socket" }), await startDingTalk()];
  onTestFinished(async () => void (await Promise.all([slack.stop(), dingtalk.stop()])));
  return { slack, dingtalk, env: { ...slack.env, ...dingtalk.env } };
}

test("the shipped skills and tools are clean, what is not set up is only said, and nothing is written", async () => {
  const cwd = folder(`
    weather: true
    notify: { ops: { webhook: "http://127.0.0.1:1/?access_token=a", secret: SECa } }
    email: { smtp: "smtp://127.0.0.1:1", from: bot@example.com }`);
  const findings = await examine({ cwd, env: {}, demo: true });
  expect(findings.filter(({ status }) => status === "warning" || status === "error")).toEqual([]);
  expect(describeFindings(findings)).toMatch(/- slack +Slack is not set up.*✓ mcp +shop offers/s);
  expect(readdirSync(cwd)).toEqual(["deskhand.yaml"]);
});

test("working services pass, with no message, socket or billed call", async () => {
  const { slack, dingtalk, env } = await platforms();
  const model = await startModel(probed());
  onTestFinished(model.close);
  slack.setGroup("S1", ["U1", "U2"]);
  const cwd = folder(`
    policy: [{ tool: assign_ticket, approvers: slack:group:S1 }]
    notify: { ops: slack:C1 }
    schedules: [{ cron: "0 9 * * 1", run: /time, to: "dingtalk:u100", as: "slack:U1" }]`);
  const text = await report(cwd, { ...env, ...model.env });
  expect(text).toMatch(/✓ model.*✓ slack +The app token.*✓ dingtalk.*✓ targets.*✓ targets.*0 errors/s);
  expect(model.requests).toHaveLength(11);
  expect([slack.messages(), slack.violations, dingtalk.billedCalls(), dingtalk.violations].flat()).toEqual(
    [],
  );
  expect([slack.openSockets(), dingtalk.connections()]).toEqual([0, 0]);
});

test("each fault is found beside the others, with its remedy and no secret", async () => {
  const { dingtalk, env } = await platforms();
  dingtalk.refuseKeys();
  const model = await startModel(() => says("Seven."));
  onTestFinished(model.close);
  const cwd = folder(`
    tools: [missing.mjs]
    mcpServers:
      crm: { command: node, args: [-e, "console.error('bad key', process.env.KEY); process.exit(1)"], env: { KEY: "\${CRM_TOKEN}" } }
    roles: { finance: [slack:U1, client:nobody], ops: [slack:group:S9] }
    policy: [{ tool: assign_ticket, approvers: finance, quorum: 2 }, { tool: nothing }]
    notify: { ops: slack:C404 }
    schedules: [{ cron: "0 9 * * 1", run: /time, to: "slack:#ops", as: "slack:U1" }]`);
  const secrets = { CRM_TOKEN: "crm-0123456789", SLACK_APP_TOKEN: "xapp-0123456789" };
  const text = await report(cwd, { ...env, ...model.env, ...secrets });
  for (const expected of [
    /✗ model .*did not call.*\n +→ Set model.toolCalling to json/,
    /✗ slack .*invalid_auth.*\n +→ Set SLACK_APP_TOKEN/,
    /✗ dingtalk .*\n +→ Set DINGTALK_CLIENT_ID/,
    /✗ mcp .*"crm".*\n +Its stderr: bad key/,
    /✗ tools .*missing.mjs/,
    /✗ policy +Rule 1 needs 2 approvals from finance, and 1 could be given/,
    /✗ policy +slack:group:S9 cannot be looked up/,
    /! policy .*names nothing/,
    /✗ targets +Schedule 1 .* is no id/,
    /✗ targets +notify.ops .*\n +→ Invite the bot/,
  ])
    expect(text).toMatch(expected);
  expect(text).not.toContain("0123456789");
});

test("a schedule that could not start, and a rule that could not be evaluated, are errors", async () => {
  const { env } = await platforms();
  const runs = [
    "/weekly-reprot",
    "/assign",
    "/time",
    "/weather Oslo",
    "How are we?",
    "/weekly-report",
    "/approvals",
  ];
  const cwd = folder(`
    access: { skills: { time: { roles: slack:U2 } } }
    policy:
      - { tool: assign_ticket, when: 'args.assignee.matches("*bot")' }
      - { tool: assign_ticket, when: "args.ticketNo > '500'" }
    schedules: ${JSON.stringify(runs.map((run) => ({ cron: "0 9 * * 1", run, to: "slack:C1", as: "slack:U1" })))}`);
  const text = await report(cwd, env);
  for (const expected of [
    /✗ policy +Rule 1 .*can never be evaluated \(Invalid regular expression/,
    /! policy +Rule 2 .*compared as text.*\n +→ Compare numbers/,
    /✗ schedules +Schedule 1 .*no command \/weekly-reprot.\n +→ Did you mean \/weekly-report\?/,
    /✗ schedules +Schedule 2 .*inputs are missing.*\n +→ Write it as \/assign /,
    /✗ schedules +Schedule 3 .*as slack:U1, which is refused/,
    /✗ schedules +Schedule 4 .*which needs get_weather/,
    /! schedules +Schedule 5 .*for a model/,
    /✓ schedules +Schedule 6 .*\n✓ schedules +Schedule 7/,
  ])
    expect(text).toMatch(expected);
});

test("a server's faults and its unclear descriptions make one warning each, which names every tool", async () => {
  const shop = await startShop("http");
  onTestFinished(shop.close);
  const inputSchema = { type: "object", properties: { id: { type: "string" } } };
  const tools = Array.from({ length: 30 }, (_, n) => ({
    name: `item${n}`,
    description: "Gets it, fast.",
    inputSchema,
  }));
  shop.set({ tools });
  const skills = await folderWith({ "all/SKILL.md": skillFile("tools: shop__*") });
  const cwd = folder(
    JSON.stringify({ skills: [skills], mcpServers: { shop: { ...shop.config, readOnly: ["a", "b"] } } }),
  );
  const warnings = (await examine({ cwd, env: {} })).filter(({ status }) => status === "warning");
  expect(warnings.map(({ message }) => message)).toEqual([
    expect.stringMatching(/^MCP server "shop": readOnly names "a", "b", which/),
    expect.stringMatching(
      /30 tools unclearly.\nVague: item0, .*\nNo format given: .*item29 \(id\).*\nEasily confused/,
    ),
  ]);
});

test("Slack's scopes are compared with the manifest's", async () => {
  let scopes: string[] = (slackManifest([], {}).manifest as any).oauth_config.scopes.bot;
  const url = await serve((_, response) => {
    response.setHeader("x-oauth-scopes", scopes.join(",")).end(JSON.stringify({ ok: true, team: "Acme" }));
  });
  const env = { SLACK_BOT_TOKEN: "xoxb-1", SLACK_SIGNING_SECRET: "s", SLACK_API_URL: url };
  expect(await report(folder(), env)).toContain("works in Acme, with every scope");
  scopes = scopes.filter((scope) => scope !== "files:read");
  expect(await report(folder(), env)).toMatch(
    /! slack +The bot token lacks files:read, so files.*reinstall/s,
  );
  scopes = scopes.filter((scope) => scope !== "im:write");
  expect(await report(folder(), env)).toMatch(/✗ slack +The bot token lacks im:write\./);
});

test("a service that hangs meets its deadline, and a config that does not load is the one error", async () => {
  const env = { OPENAI_MODEL: "m", OPENAI_BASE_URL: await serve(() => {}) };
  expect(await report(folder(), env, 300)).toMatch(/✓ config.*✗ model +No answer within 0.3 s/s);
  expect(await report(folder("languge: en"))).toMatch(/Did you mean "language".*1 error/s);
});

test("the embedded database is checked at rest without a write, and through whoever holds it", async () => {
  const cwd = folder();
  const dataDir = join(cwd, ".deskhand");
  await prepareDataDir(dataDir);
  const written = () => statSync(join(dataDir, "database/global/pg_control")).mtimeMs;
  const before = written();
  expect(await report(cwd)).toMatch(/✓ database .* opens/);
  expect(written()).toBe(before);

  const database = (await openEmbedded(dataDir, silentLog))!;
  const stop = await serveOverSocket(dataDir, storeOperations(deskOn(database.db)));
  const text = await report(cwd);
  await stop();
  await database.close();
  expect(text).toMatch(/✓ database .* through the running Deskhand/);
}, 90_000);

test.skipIf(!POSTGRES_URL)("Postgres is checked without being migrated", async () => {
  const { url, drop } = await createPostgres({ empty: true });
  onTestFinished(async () => void (await drop()));
  expect(await report(folder(), { DATABASE_URL: url })).toMatch(/✓ database +Postgres \d/);
  expect(await queryPostgres(url, "select * from pg_stat_user_tables")).toEqual([]);
  expect(await report(folder(), { DATABASE_URL: `${url}_none` })).toMatch(/✗ database .*does not exist/);
});

test("vague descriptions, missing formats and look-alikes are flagged", () => {
  const tool = (name: string, description: string, properties = {}) => ({
    name,
    description,
    parameters: { properties },
  });
  const findings = descriptionFindings([
    [
      tool("get_order", "Gets the order data."),
      tool("stock", "查询某个商品在各仓库的库存数量"),
      tool("book", "Reserve a meeting room.", {
        startDate: { type: "string", description: "The start date" },
        endDate: { type: "string", format: "date" },
        room_id: { anyOf: [{ type: "string" }, { type: "null" }] },
        note: { type: "string" },
      }),
      tool("find_user", "Look up a customer account by email."),
      tool("search_user", "Looks up customer accounts by email."),
    ],
  ]);
  expect(findings.map(({ message }) => message)).toEqual([
    expect.stringContaining("get_order is vague"),
    "book gives no format for startDate, room_id.",
    expect.stringContaining("find_user and search_user"),
  ]);
});
