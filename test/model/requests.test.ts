import { expect, test } from "vitest";
import { portableSchema } from "../../src/model/schema.ts";
import { calls, chunk, fails, raw, says, startModel } from "../support/model-stand-in.ts";
import { connect } from "./connect.ts";

const user = { role: "user", content: "Hi" } as const;
const result = { role: "tool", callId: "a", content: "Done" } as const;
const calling = (name: string, args: string) =>
  ({ role: "assistant", content: "", calls: [{ id: "a", name, arguments: args }] }) as const;
const tool = (name: string, parameters = {}) => ({ name, description: "Does it.", parameters });
const text = { type: "string" };

test("only the portable fields and the extra body are sent", async () => {
  const { ask, server } = await connect([says("Hi")], {
    extraBody: { enable_thinking: false, stream: false, tools: [] },
  });
  await ask();
  expect(server.requests).toEqual([
    {
      model: "m",
      messages: [user],
      stream: true,
      stream_options: { include_usage: true },
      temperature: 0.2,
      enable_thinking: false,
    },
  ]);
});

test("no call is forced, and no schema is strict", async () => {
  const { ask, server } = await connect([says("Hi")]);
  await ask({ tools: [tool("f")] });
  expect(JSON.stringify(server.requests)).not.toMatch(/tool_choice|response_format|strict/);
});

test("a history that providers would refuse is made valid", async () => {
  const { ask, server } = await connect([says("Hi")]);
  await ask({
    messages: [
      { role: "system", content: "One" },
      { role: "user", content: "😀".slice(0, 1) },
      { role: "assistant", content: " ", calls: [] },
      { role: "system", content: "Two" },
      calling("multi.parallel", '{"n":'),
      result,
    ],
  });
  expect(server.requests[0]?.messages).toMatchObject([
    { content: "One\n\nTwo" },
    { content: "\uFFFD" },
    { tool_calls: [{ function: { arguments: "{}" } }] },
    { tool_call_id: "a" },
  ]);
});

test("tools are sorted, and one with an unacceptable name is still callable", async () => {
  const { ask } = await connect((request) => calls(request.tools![0]!.function.name));
  const name = `docs__search.${"x".repeat(70)}`;
  expect((await ask({ tools: [tool("z"), tool(name)] })).calls[0]?.name).toBe(name);
});

test.each(["google", "vertex"])("stored vendor fields go back only to their own model: %s", async (key) => {
  const extra_content = { [key]: { thought_signature: "opaque" } };
  const detail = { type: "reasoning.text", index: 0 };
  const { ask, client, server, shown } = await connect([
    raw([
      chunk({ reasoning_content: "Need ", reasoning_details: [{ ...detail, text: "a" }] }),
      chunk({ reasoning_content: "it.", reasoning_details: [{ ...detail, text: "b", signature: "s" }] }),
      chunk({ tool_calls: [{ id: "a", function: { name: "f", arguments: "{}" }, extra_content }] }, "stop"),
    ]),
    says(""),
    says(""),
  ]);
  const stored = JSON.parse(JSON.stringify(await ask()));
  const messages = [user, { role: "assistant", ...stored }, result];
  await client()({ messages });
  await client({ name: "other" })({ messages });

  const call = { id: "a", type: "function", function: { name: "f", arguments: "{}" } };
  const plain = { role: "assistant", content: "", tool_calls: [call] };
  expect(server.requests[1]?.messages[1]).toEqual({
    ...plain,
    reasoning_content: "Need it.",
    reasoning_details: [{ ...detail, text: "ab", signature: "s" }],
    tool_calls: [{ ...call, extra_content }],
  });
  expect(server.requests[2]?.messages[1]).toEqual(plain);
  expect(shown).toEqual([]);
});

test.each([
  ["Function tools with reasoning_effort are not supported", (body) => body.reasoning_effort === "none"],
  ["reasoning_content must be passed back", (body) => body.messages[1].reasoning_content],
  [
    "Function call is missing a thought_signature",
    (body) =>
      body.messages[1].tool_calls[0].extra_content?.google.thought_signature ===
      "skip_thought_signature_validator",
  ],
])("the refusal %j is met, and remembered", async (message, isMet) => {
  const { ask, server } = await connect((body) =>
    isMet(body) ? says("Hi") : fails(400, { error: { message } }),
  );
  const request = { messages: [user, calling("f", "{}"), result] };
  await ask(request);
  await ask(request);
  expect(server.requests).toHaveLength(3);
});

test("where reasoning is required, a turn that came with empty reasoning is filled in too", async () => {
  const call = { id: "a", function: { name: "f", arguments: "{}" } };
  const { ask, server } = await connect([
    raw([chunk({ reasoning_content: "", tool_calls: [call] }, "tool_calls")]),
    fails(400, { error: { message: "reasoning_content is missing in assistant tool call message" } }),
    says("Hi"),
  ]);
  await ask({ messages: [user, { role: "assistant", ...(await ask()) }, result] });
  expect(server.requests.slice(1).map((body) => body.messages[1].reasoning_content)).toEqual(["", " "]);
});

test("a model that refuses every reasoning effort has its limit named", async () => {
  const refusal = fails(400, { error: { param: "reasoning_effort", message: "Not supported" } });
  const { ask } = await connect([refusal, refusal]);
  await expect(ask()).rejects.toThrow("Responses API");
});

test("the system messages become one, the first, with the later text last", async () => {
  const { ask, server } = await connect([says("Hi"), says("Hi")]);
  const on = (day: string) => [
    { role: "system", content: "Rules" } as const,
    user,
    { role: "system", content: day } as const,
  ];
  await ask({ messages: on("Monday"), tools: [tool("b"), tool("a")] });
  await ask({ messages: on("Friday"), tools: [tool("a"), tool("b")] });
  expect(server.requests[0]?.messages).toEqual([{ role: "system", content: "Rules\n\nMonday" }, user]);
  const [monday, friday] = server.requests.map((body) => JSON.stringify(body));
  expect(monday?.replace("Monday", "Friday")).toBe(friday);
});

test("schemas that a provider would refuse are repaired on their way", async () => {
  const { ask, server } = await connect([says("Hi")]);
  const schemas = [
    { type: "object" },
    { type: "object", properties: { list: { type: "array" } } },
    ...["anyOf", "oneOf", "allOf"].map((keyword) => ({ [keyword]: [{ properties: { id: text } }] })),
    { $schema: "draft", $defs: { id: text }, properties: { id: { $ref: "#/$defs/id" } } },
  ];
  await ask({ tools: schemas.map((schema, index) => tool(`t${index}`, schema)) });
  expect(server.requests[0]?.tools?.map((each) => each.function.parameters.properties)).toEqual([
    {},
    { list: { type: "array", items: {} } },
    ...Array(4).fill({ id: text }),
  ]);
});

test("128 tools are sent, and more are refused rather than hidden", async () => {
  const { ask, server } = await connect([says("Hi")]);
  const tools = Array.from({ length: 129 }, (_, index) => tool(`t${index}`));
  await ask({ tools: tools.slice(1) });
  await expect(ask({ tools })).rejects.toThrow(/129 tools.*List fewer/);
  expect(server.requests.map((body) => body.tools?.length)).toEqual([128]);
});

test("schemas are completed and inlined, without touching names or data", () => {
  const node = { type: "object", properties: { next: { $ref: "#/$defs/a~1node" } } };
  const schema = {
    $schema: "draft",
    $defs: { "a/node": node },
    properties: {
      definitions: { type: ["array", "null"] },
      free: { type: "object", default: { type: "array" } },
      pair: { type: "array", items: [text, text] },
      tree: { $ref: "#/$defs/a~1node", description: "A tree" },
    },
  };
  expect(portableSchema(schema)).toEqual({
    type: "object",
    properties: {
      definitions: { type: ["array", "null"], items: {} },
      free: { type: "object", default: { type: "array" }, properties: {} },
      pair: { type: "array", items: text },
      tree: { type: "object", description: "A tree", properties: { next: {} } },
    },
  });
});

test("alternatives at the top become one object that requires what all of them do", () => {
  const by = (key: string) => ({ properties: { by: { const: key }, [key]: text }, required: ["by", key] });
  expect(
    portableSchema({
      oneOf: [by("id"), by("name")],
      allOf: [{ properties: { why: text }, required: ["why"] }],
    }),
  ).toEqual({
    type: "object",
    properties: { why: text, by: { anyOf: [{ const: "id" }, { const: "name" }] }, id: text, name: text },
    required: ["why", "by"],
  });
});

const wireCall = { role: "assistant", tool_calls: [{ id: "a", function: { name: "f", arguments: "{}" } }] };
test.each([
  [{ messages: [user, { role: "tool", tool_call_id: "a", content: "" }] }, "without its call"],
  [{ messages: [user, wireCall] }, "without its result"],
  [{ messages: [user, wireCall, user] }, "before the result"],
  [{ messages: [user, { role: "assistant", content: "" }] }, "empty assistant turn"],
  [{ messages: [user, { role: "system", content: "" }] }, "system message"],
  [{ tools: [] }, "empty array"],
  [{ tools: [{ type: "function", function: tool("a.b") }] }, "Bad tool name"],
  [{ tools: [{ type: "function", function: tool("a", { type: "object" }) }] }, "without properties"],
])("the stand-in refuses %j", async (fields, words) => {
  const server = await startModel([says("Hi")], { apiKey: null });
  const body = JSON.stringify({ model: "m", stream: true, messages: [user], ...fields });
  const response = await fetch(`${server.url}/chat/completions`, { method: "POST", body });
  await server.close();
  expect(response.status).toBe(400);
  expect(server.violations).toEqual([expect.stringContaining(words), "Unused turn: says Hi"]);
});

test("what tells a model nothing is left out of a schema", () => {
  const properties = {
    due: { type: "string", format: "date", pattern: "^\\d{4}" },
    code: { type: "string", pattern: "^P-", minLength: 1, maxLength: 9 },
    page: { type: "integer", minimum: 1, maximum: Number.MAX_SAFE_INTEGER },
    site: { type: "string", readOnly: true },
    id: { type: "string", readOnly: true },
  };
  expect(portableSchema({ type: "object", properties, required: ["id"] }).properties).toEqual({
    due: { type: "string", format: "date" },
    code: { type: "string", pattern: "^P-", maxLength: 9 },
    page: { type: "integer", minimum: 1 },
    id: properties.id,
  });
});
