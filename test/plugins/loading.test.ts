import { join } from "node:path";
import { expect, test } from "vitest";
import { withPlugins } from "../../src/app/toolbox.ts";
import { loadConfig } from "../../src/config/load.ts";
import { examine } from "../../src/doctor/examine.ts";
import { describeFindings } from "../../src/doctor/findings.ts";
import { createDeskhand, definePlugin, defineTool, z } from "../../src/index.ts";
import { folderWith } from "../skills/folder.ts";
import { silentLog } from "../support/log.ts";

const ENTRY = new URL("../../src/index.ts", import.meta.url).href;
const moduleOf = (definition: string) =>
  `import { definePlugin, z } from "${ENTRY}"; export default definePlugin(${definition});`;
const CRM = moduleOf(`{ name: "crm", options: z.strictObject({ url: z.url() }), setup() {} }`);
const LISTED = "language: en\nplugins:\n  - module: ./crm.mjs\n";
const URL_GIVEN = "    options:\n      url: http://127.0.0.1:1\n";

const tool = (name: string) =>
  defineTool({ name, description: "Mine.", input: z.object({}), effect: "read", run: () => 1 });
const channel = (name: string) => ({ name, start() {}, stop() {}, health() {}, send() {} });
const route = (path: string) => ({ method: "POST", path, handle() {} });
const giving = (name: string, parts: any) => definePlugin({ name, setup: () => parts });

async function setUp(plugins: any[], yaml = "", env = {}) {
  const cwd = await folderWith({ "deskhand.yaml": yaml });
  return withPlugins(await loadConfig({ cwd, env, plugins }), silentLog, async (registry) => registry.all());
}

test.for([
  [undefined, "", /:3: plugins.0.module: there is no file .*crm.mjs. Paths are relative/],
  ["export const crm = 1;", "", /:3: .*has no default export. Write export default definePlugin/],
  ["export default { name: 'crm' };", "", /:3: .*a default export that is no plugin/],
  ["throw new Error('no licence');", "", /:3: .*crm.mjs could not be loaded: no licence/],
  [moduleOf(`{ name: "crm", tools: [] }`), "", /:3: .*setup: give a function; remove tools/],
  [CRM, "", /:3: plugins.0.options.url: this is missing/],
  [CRM, "    options:\n      url: nowhere\n", /:5: plugins.0.options.url: Invalid URL/],
  [CRM, `${URL_GIVEN}      ulr: a\n`, /:6: plugins.0.options.ulr: unknown key. Did you mean "url"/],
  [CRM, "    option: {}\n", /:4: plugins.0.option: unknown key. Did you mean "options"/],
  [CRM, `${URL_GIVEN}  - module: crm.mjs\n`, /:6: plugins.1.module: Two plugins are named "crm"/],
  [CRM, `${URL_GIVEN}  - module: "@sample/crm"\n`, /:6: .*Run `npm install @sample\/crm` in /],
  [CRM, `${URL_GIVEN}  - module: plugins/notes\n`, /:6: .*there is no file .*plugins.notes/],
  [CRM, "languge: en\n", /:4: languge: unknown key.*\n.*:3: plugins.0.options.url/],
] as const)("a listed plugin's fault is named with its line: %#", async ([source, more, message]) => {
  const cwd = await folderWith({ "deskhand.yaml": LISTED + more, ...(source && { "crm.mjs": source }) });
  await expect(loadConfig({ cwd, env: {} })).rejects.toThrow(message);
});

const source = (name: string) => ({
  name,
  tools: () => [],
  connect() {},
  health() {},
  onChange() {},
  close() {},
});

test.for([
  [{ tool: [] }, /Plugin "b": setup returns tool; return an object with any of tools/],
  [[tool("t")], /Plugin "b": setup returns no object/],
  [{ tools: [{ name: "t", run() {} }] }, /Plugin "b": tools.0: give what defineTool/],
  [{ tools: [tool("mine")] }, /Plugin "b" has the tool "mine", and so does the plugin "a"/],
  [{ tools: [tool("t"), tool("t")] }, /Plugin "b" has the tool "t" twice/],
  [{ sources: [source("crm")] }, /Plugin "b" has the tool source "crm", and so does the plugin "a"/],
  [{ sources: [source("s"), source("s")] }, /Plugin "b" has the tool source "s" twice/],
  [{ tools: [tool("task_status")] }, /"task_status" is taken/],
  [{ channels: [channel("acme")] }, /Plugin "b" has the channel "acme", and so does the plugin "a"/],
  [{ channels: [channel("terminal")] }, /channels.0.name: Deskhand has a channel of this name/],
  [{ channels: [channel("My Chat")] }, /channels.0.name: use up to 32 small letters/],
  [{ channels: [{ name: "b" }] }, /channels.0.start: give a function/],
  [{ routes: [route("/hook")] }, /the route POST \/hook, and so does the plugin "a"/],
  [{ routes: [route("/api/runs")] }, /routes.0.path: Deskhand serves this path itself/],
] as const)(
  "parts that do not fit are refused, and the other plugins are stopped: %#",
  async ([parts, message]) => {
    let stops = 0;
    const first = {
      tools: [tool("mine")],
      sources: [source("crm")],
      channels: [channel("acme")],
      routes: [route("/hook")],
    };
    const plugins = [giving("a", { ...first, stop: () => stops++ }), giving("b", parts)];
    await expect(setUp(plugins)).rejects.toThrow(message);
    expect(stops).toBe(1);
  },
);

test("a program's plugin needs no schema and no parts, and its tool replaces a shipped one", async () => {
  const seen: unknown[] = [];
  const noting = (name: string, more = {}) =>
    definePlugin({
      name,
      ...more,
      setup: async (options, { variables }) => void seen.push([options, variables]),
    });
  const tools = await setUp(
    [
      noting("bare"),
      { plugin: noting("loose"), options: { any: 1 } },
      noting("defaults", { options: z.object({ size: z.int().default(5) }) }),
      noting("env", { variables: z.object({ REGION: z.string(), ZONE: z.string().optional() }) }),
      giving("time", { tools: [tool("get_current_time")] }),
    ],
    "",
    { REGION: " eu ", ZONE: "" },
  );
  expect(seen).toEqual([
    [{}, {}],
    [{ any: 1 }, {}],
    [{ size: 5 }, {}],
    [{}, { REGION: "eu" }],
  ]);
  expect(tools.filter(({ name }) => name === "get_current_time")).toMatchObject([{ description: "Mine." }]);
});

test("createDeskhand refuses what it cannot use, before it opens anything", async () => {
  const config = join(await folderWith({ "deskhand.yaml": "" }), "deskhand.yaml");
  const create = (options: any) => createDeskhand({ config, env: {}, ...options });
  const needy = definePlugin({ name: "crm", options: z.object({ url: z.url() }), setup() {} });
  const keyed = definePlugin({ name: "crm", variables: z.object({ CRM_KEY: z.string() }), setup() {} });
  await expect(create({ config: `${config}.old` })).rejects.toThrow(/old does not exist/);
  await expect(create({ config: {} })).rejects.toThrow(/Give the config as a path/);
  await expect(create({ plugin: [] })).rejects.toThrow(/Remove "plugin"/);
  await expect(create({ plugins: [null] })).rejects.toThrow(/plugins\[0\] is no plugin/);
  await expect(create({ plugins: [needy] })).rejects.toThrow(
    /"crm": options.url: .*\n.*\{ plugin, options \}/,
  );
  await expect(create({ plugins: [keyed] })).rejects.toThrow("CRM_KEY: set it, or add it to .env.");
  await expect(create({ plugins: [giving("a", {}), giving("a", {})] })).rejects.toThrow(/Two plugins/);
  const half = await create({
    plugins: [definePlugin({ name: "a", incomplete: () => "Add B to key-0123456789.", setup() {} })],
    env: { A_TOKEN: "key-0123456789" },
  });
  await expect(half.start()).rejects.toThrow("Add B to [secret].");
  await half.stop();
});

test("a program that gives its own variables gets none from .env", async () => {
  const dir = await folderWith({ "deskhand.yaml": "", ".env": "DATABASE_URL=postgres://127.0.0.1:1/real\n" });
  const env = {};
  await createDeskhand({ config: join(dir, "deskhand.yaml"), env });
  expect(env).toEqual({});
  expect((await loadConfig({ cwd: dir, env })).databaseUrl).toMatch(/real$/);
});

test.for([
  { type: "module", exports: { ".": { types: "./crm.d.ts", import: "./crm.mjs" } } },
  { exports: { require: "./crm.mjs" } },
  { main: "crm.mjs" },
])("a package is found by its name: %j", async (manifest) => {
  const cwd = await folderWith({
    "deskhand.yaml": `plugins:\n  - module: crm\n${URL_GIVEN}`,
    "node_modules/crm/package.json": JSON.stringify({ name: "crm", ...manifest }),
    "node_modules/crm/crm.mjs": CRM.replace(ENTRY, "deskhand"),
  });
  expect((await loadConfig({ cwd, env: {} })).plugins.at(-1)?.plugin.name).toBe("crm");
});

test("a setup that queries is told that a listing has no database", async () => {
  const eager = definePlugin({ name: "eager", setup: (_, { db }: any) => db.execute("select 1") });
  await expect(setUp([eager])).rejects.toThrow(/"eager" .*select 1: This command has no database/);
});

test("identities and conversations are checked against the channels that plugins bring", async () => {
  const plugins = [giving("chat", { channels: [channel("acme")] })];
  await setUp(plugins, "roles: { ops: [acme:1, slack:U1] }\nnotify: { ops: acme:lobby }");
  await expect(setUp(plugins, "roles:\n  ops: [acne:1]")).rejects.toThrow(/:2: .*starts with .*acme:/);
  await expect(setUp([], "notify:\n  ops: acme:lobby")).rejects.toThrow(/:2: notify.ops: .*slack:C0/);
});

test("doctor shows a failed setup beside the other plugins' checks, with no secret", async () => {
  const broken = definePlugin({
    name: "broken",
    secrets: ({ dsn }: any) => [dsn],
    setup: ({ dsn, auth }) => Promise.reject(new Error(`refused ${dsn} and ${auth.apiKey}`)),
  });
  const checks = [
    () => ({ status: "warning", message: "Nearly full.", remedy: "Empty it." }),
    () => Promise.reject(new Error("It hung up.")),
    () => Promise.reject(new TypeError("fetch failed", { cause: new Error("connect ECONNREFUSED") })),
    () => "fine",
  ];
  const plugins = [
    { plugin: broken, options: { dsn: "dsn-0123456789", auth: { apiKey: "key-0123456789" } } },
    giving("crm", { checks: checks.map((run) => ({ run })) }),
  ];
  const text = describeFindings(await examine({ cwd: await folderWith({}), env: {}, plugins }));
  expect(text).toMatch(/✗ broken +Plugin "broken" could not be set up: refused \[secret\] and \[secret\]/);
  expect(text).toMatch(
    /! crm +Nearly full.*✗ crm +It hung up.*fetch failed: connect ECONNREFUSED.*✗ crm .*no finding.*✓ skills/s,
  );
  await expect(setUp(plugins)).rejects.toThrow(/^Plugin "broken" .*\[secret\] and \[secret\]/);
});
