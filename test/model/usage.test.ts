import { expect, test } from "vitest";
import { withFallback } from "../../src/model/fallback.ts";
import { metered } from "../../src/model/meter.ts";
import type { Usage } from "../../src/model/model.ts";
import { silentLog } from "../support/log.ts";
import { chunk, costing, fails, raw } from "../support/model-stand-in.ts";
import { connect } from "./connect.ts";

const tools = [{ name: "f", description: "F", parameters: {} }];
const TEN = { input: 10, output: 2, cached: 4 };
const LEAK = '<tool_call>{"name":"f","arguments":{}}</tool_call>';

test.each([
  [{ prompt_tokens_details: { cached_tokens: 64 } }, 64],
  [{ prompt_tokens_details: null, prompt_cache_hit_tokens: 64 }, 64],
  [{ cached_tokens: 64 }, 64],
  [{ prompt_tokens_details: { cached_tokens: 0 }, cache_read_input_tokens: 64 }, 64],
  [{ cached_tokens: 500 }, 90],
  [{ cached_tokens: "many" }, 0],
  [{}, 0],
])("%j is %i cached tokens", async (more, cached) => {
  const usage = { prompt_tokens: 90, completion_tokens: 7, ...more };
  const { ask } = await connect([raw([chunk({ content: "Hi" }, "stop"), { choices: [], usage }])]);
  expect((await ask()).usage).toEqual({ input: 90, output: 7, cached });
});

test("a figure that is no count is estimated", async () => {
  const usage = { prompt_tokens: 1e12, completion_tokens: -1 };
  const { ask } = await connect([raw([chunk({ content: "Hi" }, "stop"), { choices: [], usage }])]);
  const { input, output } = (await ask()).usage;
  expect([input < 100, output]).toEqual([true, 1]);
});

test.each([
  { what: "calls leaked as text", toolCalling: "native", text: LEAK, requests: 2 },
  { what: "corrections", toolCalling: "json", text: '{"tool": "f", "args": {', requests: 3 },
] as const)("$what that end in failure are each reported", async ({ toolCalling, text, requests }) => {
  const { ask } = await connect(() => costing(TEN, text), { toolCalling });
  const reported: Usage[] = [];
  await expect(ask({ tools, onUsage: (usage) => reported.push(usage) })).rejects.toThrow();
  expect(reported).toEqual(Array(requests).fill(TEN));
});

test("a reply that breaks off counts, also before the fallback's, and a refusal does not", async () => {
  const broken = raw([chunk({ content: "12345678" })], { end: "drop" });
  const main = await connect([broken, fails(402)]);
  const second = await connect([costing(TEN, "Hi")]);
  const [one, other] = [main, second].map(({ ask }) => ({ name: "m", model: { reply: ask } }));
  const model = metered(withFallback(one!, other!, silentLog));
  await model.reply({
    messages: [{ role: "user", content: "Hi" }],
    tools,
    signal: AbortSignal.timeout(60_000),
  });
  expect(model.spent).toMatchObject({ output: 2 + 2, cached: 4 });
  expect(model.spent.input).toBeGreaterThan(10);
});
