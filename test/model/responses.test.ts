import fc from "fast-check";
import { expect, test } from "vitest";
import { createModel, type ModelConfig } from "../../src/model/client.ts";
import { modelOptionsConfig } from "../../src/model/config.ts";
import { probeToolCalling } from "../../src/model/diagnose.ts";
import { responses } from "../../src/model/formats/responses.ts";
import type { ModelRequest, Usage } from "../../src/model/model.ts";
import { silentLog } from "../support/log.ts";
import { calls, fails, says, type Turn } from "../support/model-stand-in.ts";
import {
  call,
  eventsOf,
  gives,
  message,
  refusal,
  startResponses,
  streams,
  thought,
  USE_RESPONSES,
} from "../support/responses-stand-in.ts";

const CHAT = "chat/completions";
const HI = gives(message("Hi"));
const user = { role: "user", content: "Where is A1?" } as const;
const result = (callId: string) => ({ role: "tool", callId, content: "shipped" }) as const;
const tools = [{ name: "find", description: "Find.", parameters: { type: "object" } }];
const kinds = ({ input }: any) => input.map(({ type, role }) => role ?? type);

async function connect(turns: Turn[], config: Partial<ModelConfig> = { api: "responses" }) {
  const server = await startResponses(turns);
  const place = { baseUrl: server.env.OPENAI_BASE_URL, apiKey: server.env.OPENAI_API_KEY };
  const restart = (changes: Partial<ModelConfig> = {}) => {
    const model = createModel(
      { ...place, name: "m", silenceMs: 30_000, replyMs: 60_000, ...config, ...changes },
      silentLog,
    );
    return async (request: Partial<ModelRequest> = {}) => ({
      role: "assistant" as const,
      ...(await model.reply({ messages: [user], tools, signal: new AbortController().signal, ...request })),
    });
  };
  return { ...server, ask: restart(), restart };
}

test("a request keeps no state, leaves tools lenient, and carries pictures", async () => {
  const { ask, requests } = await connect([HI]);
  const pictures = [{ mediaType: "image/png", base64: "iVBORw0KGgo=" }];
  const reply = await ask({
    messages: [
      { role: "system", content: "Be brief." },
      { ...user, pictures },
    ],
  });
  expect(reply).toMatchObject({
    content: "Hi",
    cutShort: false,
    usage: { input: 90, output: 7, cached: 64 },
  });
  const picture = { type: "input_image", image_url: "data:image/png;base64,iVBORw0KGgo=", detail: "auto" };
  expect(requests[0]).toEqual({
    ...{ model: "m", stream: true, store: false, include: ["reasoning.encrypted_content"] },
    instructions: "Be brief.",
    input: [{ role: "user", content: [{ type: "input_text", text: user.content }, picture] }],
    tools: [{ type: "function", ...tools[0], parameters: { type: "object", properties: {} }, strict: false }],
  });
});

test("options take their own names, also those of an extra body that was written for chat", async () => {
  const noTemperature = refusal("Unsupported parameter: 'temperature' is not supported with this model.");
  const extraBody = { reasoning_effort: "high", verbosity: "low", service_tier: "flex" };
  const { ask, requests } = await connect([noTemperature, HI, HI], {
    api: "responses",
    temperature: 0,
    maxTokens: 50,
    extraBody,
  });
  await ask();
  await ask();
  expect(requests.map(({ temperature }) => temperature)).toEqual([0, undefined, undefined]);
  expect(requests[2]).toMatchObject({
    max_output_tokens: 50,
    reasoning: { effort: "high" },
    text: { verbosity: "low" },
    service_tier: "flex",
  });
});

test("a turn returns in its order, with its reasoning and the phase of each message", async () => {
  const first = gives(
    thought("1"),
    message("Looking.", "commentary"),
    call("a", "find", { id: "A1" }),
    thought("2"),
    call("b", "find"),
  );
  const { ask, requests } = await connect([
    first,
    gives(message("Well.", "commentary"), message("Shipped.")),
    HI,
  ]);
  const messages: any[] = [user, await ask(), result("a"), result("b")];
  const answer = await ask({ messages });
  expect(answer.content).toBe("Well.\n\nShipped.");
  await ask({ messages: [...messages, answer, user] });
  const said = (content: string, phase: string) => ({ type: "message", role: "assistant", content, phase });
  expect(requests[2].input).toEqual([
    user,
    { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "sealed-rs_1" },
    said("Looking.", "commentary"),
    { type: "function_call", call_id: "a", name: "find", arguments: '{"id":"A1"}' },
    { type: "reasoning", id: "rs_2", summary: [], encrypted_content: "sealed-rs_2" },
    { type: "function_call", call_id: "b", name: "find", arguments: "{}" },
    ...["a", "b"].map((call_id) => ({ type: "function_call_output", call_id, output: "shipped" })),
    said("Well.", "commentary"),
    said("Shipped.", "final_answer"),
    user,
  ]);
});

test("what the engine has changed in a turn stands, and reasoning that led to nothing is left out", async () => {
  const first = gives(message("One.", "commentary"), message("Two."), thought("1"), call("a", "find"));
  const { ask, requests } = await connect([first, HI]);
  await ask({ messages: [user, { ...(await ask()), content: "Changed.", calls: [] }, user] });
  expect(requests[1].input).toMatchObject([user, { content: "Changed.", phase: "final_answer" }, user]);
});

test("reasoning goes to no other model, and is not sent back unless it came with its content", async () => {
  const bare = { ...thought("2"), encrypted_content: null };
  const { ask, restart, requests } = await connect([gives(thought("1"), bare, call("a", "find")), HI, HI]);
  const messages = [user, await ask(), result("a")];
  await ask({ messages });
  await restart({ name: "other" })({ messages });
  expect(requests.slice(1).map(kinds)).toEqual([
    ["user", "reasoning", "function_call", "function_call_output"],
    ["user", "function_call", "function_call_output"],
  ]);
});

test("reasoning that cannot be unsealed is dropped from that request alone", async () => {
  const sealed = refusal("The encrypted content for item rs_1 could not be verified.", {
    code: "invalid_encrypted_content",
  });
  const { ask, requests } = await connect([gives(thought("1"), call("a", "find")), sealed, HI, HI]);
  const messages = [user, await ask(), result("a")];
  await ask({ messages });
  await ask({ messages });
  expect(requests.slice(1).map((each) => kinds(each).includes("reasoning"))).toEqual([true, false, true]);
  expect(requests.every(({ include }) => include)).toBe(true);
});

test("a server that cannot seal reasoning is no longer asked to", async () => {
  const { ask, requests } = await connect([refusal("Encrypted content is not supported."), HI, HI]);
  await ask();
  await ask();
  expect(requests.map(({ include }) => Boolean(include))).toEqual([true, false, false]);
});

const paying = [call("a", "find")];
const failed = (code: string, text = "No") =>
  streams(eventsOf(paying, "failed", { error: { code, message: text } }));

test.each([
  ["a cut stream", streams(eventsOf(paying, null))],
  ["a failed response", failed("server_error")],
  ["a rate limit", failed("rate_limit_exceeded")],
  [
    "a flat error",
    streams([...eventsOf(paying, null), { type: "error", code: "server_error", message: "No" }]),
  ],
  ["a nested error", streams([...eventsOf(paying, null), { type: "error", error: { message: "No" } }])],
])("after %s no call runs, the request is repeated, and both are counted", async (_, turn) => {
  const { ask } = await connect([turn, HI]);
  const reported: Usage[] = [];
  expect(await ask({ onUsage: (usage) => reported.push(usage) })).toMatchObject({ content: "Hi", calls: [] });
  expect(reported).toHaveLength(2);
});

test.each([
  ["context_length_exceeded", "model_overflow", "this long"],
  ["insufficient_quota", "model_failed", "no credit"],
  ["invalid_prompt", "model_failed", "refused the request"],
])("the code %s in a stream is explained, without the key, and not repeated", async (code, ours, words) => {
  const turns: Turn[] = [];
  const { ask, env } = await connect(turns);
  const echo = `For ${env.OPENAI_API_KEY}`;
  turns.push(failed(code, echo), streams([{ type: "error", code, message: echo }]));
  const explained = { code: ours, message: expect.stringMatching(new RegExp(`${words}.*For \\[secret\\]`)) };
  await expect(ask()).rejects.toMatchObject(explained);
  await expect(ask()).rejects.toMatchObject(explained);
});

test("an incomplete reply is cut short, and so is one that has spent maxTokens, whatever its status", async () => {
  const output = [message("Half"), ...paying];
  const incomplete = eventsOf(output, "incomplete", { incomplete_details: { reason: "max_output_tokens" } });
  const spent = eventsOf(output, "completed", { usage: { output_tokens: 16 } });
  const { ask } = await connect([streams(incomplete), streams(spent)], { api: "responses", maxTokens: 16 });
  for (const reply of [await ask(), await ask()])
    expect(reply).toMatchObject({ content: "Half", calls: [], cutShort: true });
});

test("a reply that comes only in the last event is read, and a refusal is text", async () => {
  const refusing = { ...message(""), content: [{ type: "refusal", refusal: "No." }] };
  const { ask } = await connect([
    streams([{ type: "response.completed", response: { output: [refusing, ...paying] } }]),
  ]);
  expect(await ask()).toMatchObject({ content: "No.", calls: [{ id: "a", name: "find" }] });
});

test("a grammar goes in text.format", async () => {
  const written = gives(message('{"tool": "find", "args": {}}'));
  const { ask, requests } = await connect([written], {
    api: "responses",
    toolCalling: "grammar",
    extraBody: { text: { verbosity: "low" } },
  });
  expect((await ask()).calls).toMatchObject([{ name: "find" }]);
  expect(requests[0].text).toMatchObject({
    verbosity: "low",
    format: { type: "json_schema", strict: false },
  });
  expect(requests[0].tools).toBeUndefined();
});

test("events of any shape are read, and what is kept of them can be sent back", () => {
  const part = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.record({ text: fc.jsonValue({ maxDepth: 0 }) }));
  const odd = fc.oneof(part, fc.array(part, { maxLength: 2 }));
  const type = fc.constantFrom("message", "reasoning", "function_call", "other");
  const item = fc.oneof(
    odd,
    fc.record({ type, content: odd, summary: odd, arguments: odd, call_id: odd, phase: odd }),
  );
  const name = fc.constantFrom(
    "output_item.done",
    "output_text.delta",
    "completed",
    "incomplete",
    "failed",
    "new",
  );
  const response = fc.oneof(odd, fc.record({ output: fc.array(item), usage: odd }));
  const event = fc.oneof(
    odd,
    fc.record({ type: name.map((each) => `response.${each}`), item, delta: odd, response }),
  );
  const request = { model: "m", messages: [], tools: [] };
  const property = fc.property(fc.array(event), (events) => {
    const reader = responses.reader(request);
    const content = events.map((each) => reader.add(each as any).text ?? "").join("");
    const { input }: any = responses.body(
      { ...request, messages: [{ role: "assistant", content, ...reader.finish() }] },
      new Set(),
    );
    const said = input.filter(({ role }) => role).map((each) => each.content);
    expect(said.join("").replace(/\s/g, "")).toBe(content.replace(/\s/g, ""));
    expect(input.at(-1)?.type).not.toBe("reasoning");
  });
  fc.assert(property, { seed: 17, numRuns: 200 });
});

test("unasked, it is used once a refusal names it, in preference to going without reasoning", async () => {
  const busy = fails(503, "", { "retry-after-ms": "1" });
  const { ask, paths } = await connect([says("Hi"), USE_RESPONSES, busy, HI, HI], {});
  for (const offered of [[], tools, []]) await ask({ tools: offered });
  expect(paths).toEqual([CHAT, CHAT, "responses", "responses", "responses"]);
});

test("after a restart, a conversation goes on in it, even with a request that chat would take", async () => {
  const turns = [USE_RESPONSES, gives(thought("1"), call("a", "find")), HI, says("Hi")];
  const { ask, restart, paths, requests } = await connect(turns, {});
  const messages = [user, await ask(), result("a")];
  const again = restart();
  await again({ messages, tools: [] });
  await again({ tools: [] });
  expect(paths).toEqual([CHAT, "responses", "responses", CHAT]);
  expect(kinds(requests[2])).toContain("reasoning");
});

test("behind a proxy that lacks it, a model goes without reasoning, and that is remembered", async () => {
  const turns = [
    USE_RESPONSES,
    fails(404, "Cannot POST /v1/responses"),
    USE_RESPONSES,
    calls("find"),
    says("Hi"),
  ];
  const { ask, paths, requests } = await connect(turns, {});
  await ask();
  await ask();
  expect(paths).toEqual([CHAT, "responses", CHAT, CHAT, CHAT]);
  expect(requests.at(-1).reasoning_effort).toBe("none");
});

test("an API that is set is never left, and the remedy is named", async () => {
  const { ask, restart, paths } = await connect(
    [USE_RESPONSES, USE_RESPONSES, fails(404, "Cannot POST /v1/responses")],
    { api: "chat", role: "fallback" },
  );
  await expect(ask()).rejects.toThrow("Set model.fallback.api to responses");
  await expect(restart({ api: "responses" })()).rejects.toThrow("was not found");
  expect(paths).toEqual([CHAT, CHAT, "responses"]);
});

test("the doctor's probe says which API has answered", async () => {
  const seven = { number: 7 };
  const { env } = await startResponses([
    calls("report_number", seven),
    USE_RESPONSES,
    gives(call("a", "report_number", seven)),
  ]);
  const config = {
    baseUrl: env.OPENAI_BASE_URL,
    apiKey: env.OPENAI_API_KEY,
    name: "m",
    silenceMs: 30_000,
    replyMs: 60_000,
  };
  for (const api of ["Chat Completions", "the Responses API"])
    expect(await probeToolCalling(config, new AbortController().signal, silentLog)).toEqual({
      outcome: "called",
      api,
    });
});

test("the config takes an API for each model", () => {
  const given = { api: "Responses", fallback: { name: "m", api: "chat" } };
  expect(modelOptionsConfig.parse(given)).toMatchObject({ api: "responses", fallback: { api: "chat" } });
  expect(modelOptionsConfig.safeParse({ api: "soap" }).error?.message).toMatch(/chat.*responses/s);
});
