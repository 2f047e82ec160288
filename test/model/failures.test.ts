import { inspect } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { chunk, fails, raw, says, stalls } from "../support/model-stand-in.ts";
import { connect, connectStreaming } from "./connect.ts";

const AT_ONCE = { "retry-after-ms": "1" };

test.each([
  [400, { error: { code: "context_length_exceeded", message: "No" } }, "model_overflow", "larger context"],
  [400, [{ error: { message: "The input token count is too high" } }], "model_overflow", "input token count"],
  [500, { message: "Unsupported param: tools" }, "model_failed", "cannot call tools"],
  [400, { error: { message: "tiny does not support tools" } }, "model_failed", "model.toolCalling to json"],
  [
    400,
    { message: '"auto" tool choice requires --enable-auto-tool-choice' },
    "model_failed",
    "cannot call tools",
  ],
  [429, { error: { code: "insufficient_quota", message: "No" } }, "model_failed", "Top up"],
  [429, { error: { code: "1113", message: "No" } }, "model_failed", "Top up"],
  [402, "", "model_failed", "Top up"],
  [401, { error: "No" }, "model_failed", "OPENAI_API_KEY"],
  [404, "404 page not found", "model_failed", "OPENAI_BASE_URL"],
  [422, { detail: [{ msg: "odd field" }] }, "model_failed", "odd field"],
  [200, "<html></html>", "model_failed", "did not answer with a stream"],
  [200, { choices: [{ message: { content: "Hi" } }] }, "model_failed", "did not answer with a stream"],
])("HTTP %i with %j is explained and not repeated", async (status, body, code, words) => {
  const { ask } = await connect([fails(status, body)]);
  await expect(ask()).rejects.toMatchObject({
    code,
    retryable: false,
    message: expect.stringContaining(words),
  });
});

test.each([
  "This model's Maximum Context Length is 8192 tokens. Lower max_completion_tokens.",
  "Your input exceeds the context window of this model",
  "prompt is too long: 201000 tokens",
  "Range of input length should be [1, 30720]",
  "Your request exceeded model token limit",
  "the request exceeds the available context size",
])("%j is an overflow, whatever the status", async (message) => {
  const { ask } = await connect([fails(500, { error: { message } })], { maxTokens: 100 });
  await expect(ask()).rejects.toMatchObject({ code: "model_overflow", retryable: false });
});

test.each([408, 409, 429, 502])("HTTP %i is tried again", async (status) => {
  const { ask } = await connect([fails(status, "", AT_ONCE), says("Hi")]);
  expect((await ask()).content).toBe("Hi");
});

test("a call that an error interrupts is discarded", async () => {
  const call = { index: 0, id: "a", function: { name: "pay", arguments: "{}" } };
  const { ask } = await connect([
    raw([chunk({ tool_calls: [call] }), { error: { message: "No" } }]),
    says("Hi"),
  ]);
  expect(await ask()).toMatchObject({ content: "Hi", calls: [] });
});

test.each([
  ["an error event", raw([chunk({ content: "Half" }), { error: { message: "Overloaded" } }])],
  ["no finish reason", raw([chunk({ content: "Half" })])],
  ["a failing finish reason", raw([chunk({ content: "Half" }, "error")])],
  ["a dropped connection", raw([chunk({ content: "Half" })], { end: "drop" })],
  ["a chunk that is not JSON", raw([chunk({ content: "Half" }), "data: {oops\n\n"])],
  ["a call written as text", says("", { chunks: ["Half <tool_", 'call>{"name":"f"}</tool_call>'] })],
])("after %s the reply starts afresh", async (_, turn) => {
  const { ask, shown } = await connectStreaming([turn, says("Whole", { chunks: 1 })]);
  expect(await ask()).toMatchObject({ content: "Whole", calls: [] });
  expect(shown).toEqual(["Half", "", "Whole"]);
});

test("a call written as text twice is a failure", async () => {
  const leak = says('<｜DSML｜tool_calls><｜DSML｜invoke name="f">');
  const { ask, shown } = await connectStreaming([leak, leak]);
  await expect(ask()).rejects.toThrow("wrote a tool call as text");
  expect(shown).toEqual([]);
});

test("three attempts are made, and an echoed key reaches neither error nor log", async () => {
  const { ask, server, logged } = await connect([]);
  const key = server.env.OPENAI_API_KEY;
  server.push(
    ...[429, 500, 503].map((status) => fails(status, { error: { message: `For ${key}` } }, AT_ONCE)),
  );
  const error = await ask().catch((thrown) => thrown);
  expect(error).toMatchObject({
    code: "model_failed",
    retryable: true,
    message: expect.stringContaining("For [secret]"),
  });
  expect(inspect([error, logged], { depth: null })).not.toContain(key);
});

test("Retry-After is waited out", async () => {
  const { ask } = await connect([fails(429, "", { "retry-after": "1" }), says("Hi")]);
  const began = performance.now();
  await ask();
  expect(performance.now() - began).toBeGreaterThan(990);
});

test("a Retry-After beyond the deadline ends the turn", async () => {
  const { ask } = await connect([fails(429, "", { "retry-after": "3600" })]);
  await expect(ask()).rejects.toMatchObject({ code: "model_failed", retryAfterMs: 3_600_000 });
});

test("a server that is down is named", async () => {
  const { ask, server } = await connect([]);
  await server.close();
  await expect(ask()).rejects.toThrow(`${server.url} cannot be reached [connect ECONNREFUSED`);
});

test.each([
  ["before the headers", () => new Promise<never>(() => {})],
  ["after some text", () => stalls("Half")],
])("silence %s ends the turn", async (_, script) => {
  const { ask } = await connect(script, { silenceMs: 100 });
  await expect(ask()).rejects.toMatchObject({ code: "model_silent" });
});

test("a reply that trickles on is too slow", async () => {
  const { ask } = await connect(() => says("x".repeat(500), { chunks: 500, delayMs: 10 }), { replyMs: 150 });
  await expect(ask()).rejects.toMatchObject({ code: "model_slow" });
});

test.each(["stall", "drop"] as const)("a %s after the finish reason loses nothing", async (end) => {
  const { ask } = await connect([raw([chunk({ content: "Hi" }, "stop")], { end })]);
  expect((await ask()).content).toBe("Hi");
});

test("an abort gives its own reason: in a stream, in a wait and beforehand", async () => {
  const { ask, logged } = await connect([stalls("Half"), fails(429, "", { "retry-after": "50" })]);
  const reason = new Error("Stopping");
  const [streaming, waiting] = [new AbortController(), new AbortController()];
  await expect(ask({ signal: streaming.signal, onText: () => streaming.abort(reason) })).rejects.toBe(reason);

  const reply = ask({ signal: waiting.signal });
  await expect.poll(() => logged).toHaveLength(1);
  waiting.abort(reason);
  await expect(reply).rejects.toBe(reason);
  await expect(ask({ signal: waiting.signal })).rejects.toBe(reason);
});

test("a local server gets no key, and nothing from the environment", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of ["API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"])
    vi.stubEnv(`OPENAI_${name}`, "ambient");
  vi.stubEnv("OPENAI_CUSTOM_HEADERS", "x-extra: ambient");
  const { ask, server } = await connect([says("Hi")], { apiKey: undefined }, true);
  await ask();
  expect(JSON.stringify(server.headers)).not.toContain("ambient");
});

test("a pasted address or key is tidied, or refused without being shown", async () => {
  const { client, server } = await connect([says("Hi")]);
  const ask = client({
    baseUrl: `${server.url}/chat/completions/`,
    apiKey: `${server.env.OPENAI_API_KEY}\n`,
  });
  expect((await ask()).content).toBe("Hi");
  expect(() => client({ baseUrl: "localhost:11434" })).toThrow("OPENAI_BASE_URL must be");
  expect(() => client({ apiKey: "sk-one two" })).toThrow(/^OPENAI_API_KEY holds a space(?!.*sk-one)/);
});
