import { expect, test } from "vitest";
import { examine } from "../../src/doctor/examine.ts";
import { describeFindings } from "../../src/doctor/findings.ts";
import { calls, fails, says } from "../support/model-stand-in.ts";
import { folderWith, provider } from "./configured.ts";

const CALLED = calls("report_number", { number: 7 });
const report = async (keys: object, env: object) =>
  describeFindings(await examine({ cwd: folderWith(keys), env: { ...env } }));

test.each([
  ["refuses tools", [fails(400, { error: { message: "tiny does not support tools" } })]],
  ["writes its call as text", Array(2).fill(says('<tool_call>{"name":"report_number"}</tool_call>'))],
  ["garbles its call", [calls("report_number", '{"number":')]],
])("JSON mode is suggested for a model that %s", async (_, turns) => {
  const { env } = await provider(turns);
  expect(await report({}, env)).toMatch(/✗ model .*\n +→ .*Set model\.toolCalling to json/);
});

test("JSON mode is checked as it will be used, and not suggested again", async () => {
  const { env } = await provider([says('{"tool": "report_number", "args": {"number": 7}}'), says("Seven.")]);
  const keys = { model: { toolCalling: "json" } };
  expect(await report(keys, env)).toMatch(/✓ model .*in JSON mode/);
  expect(await report(keys, env)).toMatch(/✗ model .*\n +→ Set OPENAI_MODEL to a stronger model/);
});

test("the fallback and the embeddings are each asked, and a fault names their own settings", async () => {
  const { env } = await provider([CALLED, CALLED]);
  const apiKey = "own-0123456789";
  const other = await provider([CALLED, says("Seven.")], { apiKey, embed: () => [1, 2, 3] });
  const place = { baseUrl: other.url, apiKey };
  const keys = { model: { fallback: { name: "spare", ...place } }, embeddings: { model: "e", ...place } };
  expect(await report(keys, env)).toMatch(/✓ model.*\n✓ fallback +spare.*\n✓ embeddings +e .* 3 numbers/);

  other.embeddings.embed = () => fails(401, `Wrong key ${apiKey}`);
  const text = await report(keys, env);
  expect(text).toMatch(/✓ model.*\n✗ fallback .*\n +→ Set model\.fallback\.toolCalling to json/);
  expect(text).toMatch(/✗ embeddings .*\n +→ Set embeddings\.apiKey/);
  expect(text).not.toContain(apiKey);
});

test("a fallback with no main model is pointed out", async () => {
  expect(await report({ model: { fallback: { name: "spare" } } }, {})).toMatch(/! fallback .*never asked/);
});
