import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Ajv } from "ajv";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { configJsonSchema } from "../../src/config/json-schema.ts";
import { loadConfig } from "../../src/config/load.ts";

function load(files: Record<string, string>, env = {}, demo = false) {
  const cwd = mkdtempSync(join(tmpdir(), "deskhand-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  return loadConfig({ cwd, env, demo });
}

test("the documented config loads, also as Windows saves it", async () => {
  const page = readFileSync(new URL("../../docs/running.md", import.meta.url), "utf8");
  const yaml = `\uFEFF${/```yaml\n(.*?)```/s.exec(page)![1]!.replaceAll("\n", "\r\n")}`;
  const config = await load({ "deskhand.yaml": yaml });
  expect(config).toMatchObject({ timezone: "Asia/Shanghai", limits: { approval: 86_400_000, rounds: 5 } });
  expect(config.tools).toEqual([join(config.baseDir, "tools/crm.mjs")]);
});

test("variables come from .env unless they are set, stay text, and count as secrets in headers", async () => {
  const config = await load(
    {
      ".env": '\uFEFFSHOP="a: b, #c"\r\nPORT=1\r\nSLACK_BOT_TOKEN=\r\n',
      "deskhand.yaml":
        'mcpServers:\n  shop:\n    url: ${URL:-http://127.0.0.1:1/mcp}\n    headers: { X-Shop: "${SHOP}" }',
    },
    { PORT: "2" },
  );
  expect(config).toMatchObject({
    port: 2,
    incomplete: [],
    mcpServers: { shop: { headers: { "X-Shop": "a: b, #c" } } },
  });
  expect(config.secrets).toContain("a: b, #c");
});

test("the demo never touches the real database", async () => {
  const config = await load({}, { DATABASE_URL: "postgres://127.0.0.1:1/real" }, true);
  expect(config.databaseUrl).toBeUndefined();
  expect(config.dataDir).toBe(join(config.baseDir, ".deskhand/demo"));
});

test.for([
  ["language: en\nlanguge: zh", /deskhand.yaml:2: languge: unknown key/],
  ["limits:\n  rounds: 3\n  approval: 72", /:3: limits.approval: write a duration with its unit/],
  [
    "roles: { finance: [slack:U1] }\npolicy:\n  - { tool: a, approvers: [finanse] }",
    /:3: policy.0.approvers.0: "finanse" is not a role or a person \(finance/,
  ],
  ["roles:\n  finance: [U123]", /:2: roles.finance.0: "U123" is not a person/],
  ['policy:\n  - { tool: a, when: "arg.amount > 5" }', /:2: policy.0.when: this expression is broken/],
  ['policy:\n  - { tool: a, when: "1 + 1" }', /where bool is needed/],
  ["policy:\n  - { tool: a, quorum: 2 }", /a quorum needs approvers/],
  ["people:\n  a: [slack:U1]\n  b: [slack:U1]", /:3: people.b.0: slack:U1 already belongs to a/],
  ["policy:\n  - { tool: a, when: \"'finanse' in user.roles\" }", /"finanse" is not a role/],
  ["roles: { finance: [slack:groups:S1] }", /"slack:groups:S1" is not a person/],
  ["timezone: Beijing", /:1: timezone: name a time zone/],
  ["tools:\n  - ${NOPE}/a.mjs", /:2: tools.0: the variable NOPE is not set/],
  ["language: en\n\tdemo: true", /:2: this is not valid YAML. This line has a tab/],
  ["mcpServers:\n  my__shop: { command: x }", /:2: mcpServers.my__shop: name the server/],
  [
    "mcpServers:\n  shop: { command: x }\napis:\n  shop: { openapi: a.yaml, operations: [a] }",
    /:4: apis.shop: mcpServers has this name too/,
  ],
  ["apis:\n  shop:\n    openapi: a.yaml", /:2: apis.shop.operations: write a list of operations/],
  ["apis:\n  shop:\n    opnapi: a.yaml", /:3: apis.shop.opnapi: unknown key. Did you mean "openapi"/],
  ...["#ops", "slack:#ops", "slack:general", "C123"].map(
    (room) => [`mcp:\n  approvalsIn: "${room}"`, /:2: mcp.approvalsIn: .*by its id/] as const,
  ),
] as const)("%j is refused with its line and remedy", async ([yaml, message]) => {
  await expect(load({ "deskhand.yaml": yaml })).rejects.toThrow(message);
});

test("a bad variable is named, and its value is not shown", async () => {
  await expect(load({}, { DATABASE_URL: "mysql://u:hunter2@h/d" })).rejects.toThrow(
    /^DATABASE_URL: write it as postgres:\/\/user:password@host\/database\.$/,
  );
  await expect(load({}, { DESKHAND_CONFIG: "missing.yaml" })).rejects.toThrow(/does not exist/);
});

test("a line of .env that sets nothing is named, and a value may span lines", async () => {
  await expect(load({ ".env": "# note\nPORT: 4000\nOPENAI_MODEL=m" })).rejects.toThrow(
    /\.env:2: write it as NAME=value/,
  );
  expect((await load({ ".env": 'PEM="one\ntwo three"\nexport PORT=4000' })).port).toBe(4000);
});

test.for([
  ["languge: zh", /:1: languge: unknown key. Did you mean "language"\?$/],
  ["public_url: https://a.example", /Did you mean "publicUrl"/],
  ["limits:\n  ruonds: 3", /:2: limits.ruonds: .* "rounds"/],
  ["limits:\n  banana: 3", /unknown key; remove it, or use one of rounds, callsPerTurn/],
  ["policy:\n  - tool: a\n    aprovers: [b]", /:3: policy.0.aprovers: .* "approvers"/],
  [
    "policy:\n  - tool: a\n    action: alow",
    /:3: policy.0.action: use ask, allow or refuse. Did you mean "allow"/,
  ],
  ["access:\n  skills:\n    a: { role: b }", /:3: access.skills.a.role: .* "roles"/],
  ["weather:\n  apikey: x", /:2: weather.apikey: .* "apiKey"/],
  ["notify:\n  ops:\n    webhok: x", /:3: notify.ops.webhok: .* "webhook"/],
  ["roles: { finance: [] }\npolicy:\n  - { tool: a, approvers: finanse }", /:3: .* Did you mean "finance"/],
  ["people: { mei: slack:U1 }\nroles:\n  a: [Mei]", /:3: .* Did you mean "mei"/],
  ["demo: true\nservers:\n  My Shop:\n    command: x\n    arg: [a]", /:5: servers.My Shop.arg: .* "args"/],
  ["mcp:\n  servers:\n    a:\n      command: x\n      type: stido", /:5: mcp.servers.a.type: .* "stdio"/],
  ["publicUrl: https://a.example/console", /:1: publicUrl: write an address with no path/],
] as const)("%j is refused with its line and the likely spelling", async ([yaml, message]) => {
  await expect(load({ "deskhand.yaml": yaml })).rejects.toThrow(message);
});

test("the committed JSON Schema is the current one (RENEW_SCHEMA=1 writes it)", () => {
  const schema = configJsonSchema();
  const file = new URL("../../deskhand.schema.json", import.meta.url);
  if (process.env.RENEW_SCHEMA) writeFileSync(file, JSON.stringify(schema, null, 2));
  expect(JSON.parse(readFileSync(file, "utf8"))).toEqual(schema);
  expect(Object.values(schema.properties!).filter((key: any) => !key.description)).toEqual([]);
});

test("the JSON Schema takes what loads, and refuses a misspelt key", async () => {
  const fits = new Ajv({ strict: false }).compile(configJsonSchema());
  const yaml = `
    roles: { finance: slack:U1 }
    policy: [{ tool: a, approvers: finance, action: Ask, expiresIn: 2H }]
    notify: { ops: slack:C1 }
    servers: { a: { url: "\${URL:-http://127.0.0.1:1}", timeout: 30, autoApprove: [] } }`;
  expect((await load({ "deskhand.yaml": yaml })).policy).toHaveLength(1);
  expect(fits(parse(yaml)) || fits.errors).toBe(true);
  expect(fits({ limits: { ruonds: 1 } })).toBe(false);
});
