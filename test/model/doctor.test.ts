import { expect, test } from "vitest";
import { examine } from "../../src/doctor/examine.ts";
import { describeFindings } from "../../src/doctor/findings.ts";
import { compareWays } from "../../src/doctor/tool-calling.ts";
import { calls, fails, says, stalls } from "../support/model-stand-in.ts";
import { probed } from "../support/probed-model.ts";
import { folderWith, provider } from "./configured.ts";

const CALLED = calls("report_number", { number: 7 });
const report = async (keys: object, env: object) =>
  describeFindings(await examine({ cwd: folderWith(keys), env: { ...env } }));

const NO_TOOLS = fails(400, { error: { message: "tiny does not support tools" } });
const NO_SCHEMAS = fails(400, { error: { message: "response_format is not supported" } });

test.each(["en", "zh"])(
  "a model that is good at every way keeps its own, for few tokens (%s)",
  async (language) => {
    const { env, requests } = await provider(probed());
    const text = await report({ language }, env);
    expect(text).toMatch(
      /✓ model .* is native, which is in use\.(\n +(native|grammar|json): passed 4 of 4 probes\.){3}/,
    );
    expect(requests).toHaveLength(11);
    expect(JSON.stringify(requests).length).toBeLessThan(12_000);
    expect(await report({ model: { toolCalling: "json" } }, env)).toMatch(
      /in JSON mode.*\n✓.* is json, which is in use/,
    );
  },
);

test.each([
  ["refuses tools", NO_TOOLS],
  ["writes its call as text", says('<tool_call>{"name":"report_number"}</tool_call>')],
  ["garbles its call", calls("report_number", '{"number":')],
])("a model that %s is given the line of config for the way that works", async (_, native) => {
  const { env } = await provider(probed({ native }));
  expect(await report({}, env)).toMatch(
    /✗ model .*\n +→ .*model: { toolCalling: grammar }\n! model .* is grammar, and native is in use/,
  );
});

test.each([
  ["refuses", NO_SCHEMAS, /grammar: .*cannot hold a reply to a grammar/],
  ["ignores", says('{"colour": "red"}'), /grammar: the server ignores the schema/],
])("grammar is not named where the server %s a schema", async (_, grammar, account) => {
  const { env } = await provider(probed({ native: NO_TOOLS, grammar }));
  const text = await report({}, env);
  expect(text).toMatch(account);
  expect(text).toContain("model: { toolCalling: json }");
});

test("a way that works and misses probes is a warning, which says what it missed", async () => {
  const { env, push } = await provider(probed({ native: calls("get_stock", { part: "417" }) }));
  push(CALLED);
  const text = await report({}, env);
  expect(text).toContain(
    "native: passed 1 of 4 probes (wrong arguments, result not used, a call for small talk).",
  );
  expect(text).toMatch(/✓ model .*\n! model .* is grammar.*0 errors/s);
});

test.each([
  ["never calls", says("Seven."), "Set OPENAI_MODEL to a stronger model"],
  ["refuses the key", fails(401, "Incorrect API key"), "Set OPENAI_API_KEY"],
])("no way is named for a model that %s", async (_, turn, remedy) => {
  const { env } = await provider(() => turn);
  const text = await report({ model: { toolCalling: "json" } }, env);
  expect(text).toMatch(new RegExp(`✗ model .*\\n +→ ${remedy}`));
  expect(text).not.toContain("way of calling");
});

test("a way that runs out of time is not judged", async () => {
  const { url: baseUrl, env } = await provider(probed({ native: stalls() }));
  const model = { name: "slow", baseUrl, apiKey: env.OPENAI_API_KEY, silenceMs: 60_000, replyMs: 60_000 };
  expect(await compareWays(model, { language: "en", works: true, wayMs: 300 })).toMatchObject({
    status: "off",
    message: expect.stringContaining("native: did not finish within 0.3 s."),
  });
});

test("the fallback and the embeddings are each asked, and a fault names their own settings", async () => {
  const { env } = await provider(probed());
  const apiKey = "own-0123456789";
  const other = await provider([CALLED, says("Seven.")], { apiKey, embed: () => [1, 2, 3] });
  const place = { baseUrl: other.url, apiKey };
  const keys = { model: { fallback: { name: "spare", ...place } }, embeddings: { model: "e", ...place } };
  expect(await report(keys, env)).toMatch(/json: .*\n✓ fallback +spare.*\n✓ embeddings +e .* 3 numbers/);

  other.embeddings.embed = () => fails(401, `Wrong key ${apiKey}`);
  const text = await report(keys, env);
  expect(text).toMatch(/json: .*\n✗ fallback .*\n +→ Set model\.fallback\.toolCalling to json/);
  expect(text).toMatch(/✗ embeddings .*\n +→ Set embeddings\.apiKey/);
  expect(text).not.toContain(apiKey);
});

test("a fallback with no main model is pointed out", async () => {
  expect(await report({ model: { fallback: { name: "spare" } } }, {})).toMatch(/! fallback .*never asked/);
});
