import fc from "fast-check";
import { expect, test } from "vitest";
import { grammarFor } from "../../src/model/json-mode/grammar.ts";
import type { ModelMessage } from "../../src/model/model.ts";
import { chunk, fails, raw, says } from "../support/model-stand-in.ts";
import { connect, connectStreaming, exchange, useSkill } from "./connect.ts";

const GRAMMAR = { toolCalling: "grammar" } as const;
const CALL = '{"tool": "find_order", "args": {"id": "A1"}}';
const FOUND = [{ name: "find_order", arguments: '{"id":"A1"}' }];
const HELLO = says('{"tool": "reply_to_person", "args": {"text": "Hello"}}');
const tool = (name: string, parameters = {}) => ({ name, description: "Does it.", parameters });
const tools = [tool("find_order")];
const asked: ModelMessage = { role: "user", content: "Where is A1?" };
const admittedBy = (request) =>
  request.response_format.json_schema.schema.anyOf.map((call) => call.properties.tool.const);

test("every turn is a call or a reply, and a repeated call cannot be made a third time", async () => {
  const answer = says(JSON.stringify({ tool: "reply_to_person", args: { text: 'It "shipped".' } }));
  const { ask, server } = await connect([answer, says(CALL), answer, answer, answer], {
    toolCalling: "grammar",
  });
  const read = exchange("find_order", "shipped");
  const once: ModelMessage[] = [{ role: "user", content: "Where is A1?" }, ...read];
  expect(await ask({ tools: [useSkill] })).toMatchObject({ content: 'It "shipped".', calls: [] });
  expect(await ask({ tools: [useSkill, ...tools], messages: once })).toMatchObject({ calls: FOUND });
  await ask({ tools: [useSkill, ...tools], messages: [...once, ...read] });
  expect(await ask({ messages: once })).toMatchObject({ content: 'It "shipped".', calls: [] });
  await ask({ tools, messages: [...once, ...exchange("find_order", "lost")] });
  const admitted = server.requests.map((request) =>
    request.response_format.json_schema.schema.anyOf.map((call) => call.properties.tool.const),
  );
  expect(admitted).toEqual([
    ["reply_to_person", "use_skill"],
    ["find_order", "reply_to_person", "use_skill"],
    ["reply_to_person", "use_skill"],
    ["reply_to_person"],
    ["find_order", "reply_to_person"],
  ]);
});

test("a skill whose examples all make a call cannot answer before it has made one", async () => {
  const { ask, server } = await connect(Array(3).fill(says(CALL)), { toolCalling: "grammar" });
  const examples = [
    { message: "A2?", before: [{ tool: "find_order", args: {}, result: "lost" }], reply: "Lost." },
  ];
  const chosen: ModelMessage[] = [
    { role: "user", content: "Where is A1?" },
    ...exchange("use_skill", "Active."),
  ];
  const both = [useSkill, ...tools];
  await ask({ tools: both, examples, messages: chosen });
  await ask({ tools: both, examples, messages: [...chosen, ...exchange("find_order", "shipped")] });
  await ask({ tools: both, examples: [...examples, { message: "hi", reply: "Hello" }], messages: chosen });
  const mayAnswer = server.requests.map((it) =>
    JSON.stringify(it.response_format).includes("reply_to_person"),
  );
  expect(mayAnswer).toEqual([false, true, true]);
  expect(server.requests[0]?.messages[3].content).toContain("lost");
});

test("an answer streams, and one that is cut short keeps its start", async () => {
  const start = '{"tool": "reply_to_person", "args": {"text": "One\\nTwo \\u00';
  const turn = raw([...[...start].map((content) => chunk({ content })), chunk({}, "length")]);
  const { ask, shown } = await connectStreaming([turn], { toolCalling: "grammar" });
  expect(await ask({ tools })).toMatchObject({ content: "One\nTwo ", calls: [], cutShort: true });
  expect(shown.slice(0, 3)).toEqual(["O", "On", "One"]);
});

test("a server that knows no grammars is told apart", async () => {
  const refusal = fails(400, { error: { message: "This response_format type is unavailable now" } });
  const { ask } = await connect([refusal], { toolCalling: "grammar" });
  await expect(ask({ tools })).rejects.toThrow("Set model.toolCalling to json");
});

test("any three optional arguments can be written in any order, after the required ones", () => {
  const threeOf = (keys: string[]) => fc.shuffledSubarray(keys, { minLength: 3, maxLength: 3 });
  const keysAndThree = fc
    .integer({ min: 3, max: 12 })
    .map((count) => [..."abcdefghijkl".slice(0, count)])
    .chain((keys) => fc.tuple(fc.constant(keys), threeOf(keys)));
  fc.assert(
    fc.property(keysAndThree, ([keys, written]) => {
      const properties = Object.fromEntries([...keys, "title"].map((key) => [key, { type: "string" }]));
      const [call] = grammarFor([tool("open", { properties, required: ["title"] })], false).anyOf;
      const orders = call.properties.args.anyOf.map((shape) => Object.keys(shape.properties));
      const wanted = ["title", ...written];
      expect(orders.map((order) => order.filter((key) => wanted.includes(key)))).toContainEqual(wanted);
    }),
    { seed: 7, numRuns: 100 },
  );
});

test("an example's arguments are shown in an order that the grammar admits", async () => {
  const { ask, server } = await connect([HELLO], GRAMMAR);
  const open = tool("open", { properties: { order: {}, subject: {} }, required: ["subject"] });
  const reply = { tool: "open", args: { order: "A2", subject: "Late" } };
  await ask({ tools: [open], examples: [{ message: "A2 is late", reply }] });
  expect(server.requests[0].messages[2].content).toContain('{"subject":"Late","order":"A2"}');
});

test("a tool that examples use only after another waits for it, unless the run has left them", async () => {
  const { ask, server } = await connect(Array(3).fill(HELLO), GRAMMAR);
  const example = (message: string) => ({
    message,
    before: [{ tool: "find_order", args: {}, result: "delivered" }],
    reply: { tool: "refund", args: {} },
  });
  const request = {
    tools: [...tools, tool("refund"), tool("withdraw")],
    examples: ["A2", "A3"].map(example),
  };
  await ask({ ...request, messages: [asked] });
  await ask({
    ...request,
    messages: [
      asked,
      ...exchange("find_order", "delivered"),
      { role: "assistant", content: "It came.", calls: [] },
      asked,
    ],
  });
  await ask({ ...request, messages: [asked, ...exchange("withdraw", "done")] });
  expect(server.requests.map((it) => admittedBy(it).includes("refund"))).toEqual([false, true, true]);
});

test("a tool that examples always give a record's number waits until there is a number", async () => {
  const { ask, server } = await connect(Array(3).fill(HELLO), GRAMMAR);
  const examples = ["A-2", "A3"].map((id) => ({ message: id, reply: { tool: "find_order", args: { id } } }));
  const vague: ModelMessage[] = [
    { role: "system", content: "Today is 2024-06-03." },
    { role: "user", content: "Where are my boots?" },
  ];
  for (const messages of [vague, [...vague, ...exchange("list_orders", "A1: boots")], [asked]])
    await ask({ tools: [...tools, tool("list_orders")], examples, messages });
  expect(server.requests.map((it) => admittedBy(it).includes("find_order"))).toEqual([false, true, true]);
});

test("a note is asked for where the examples take one, and nobody sees it", async () => {
  const noted = (call: string) => `{"note": "Its status is \\"lost\\", {so} look", ${call.slice(1)}`;
  const answer = noted('{"tool": "reply_to_person", "args": {"text": "Lost."}}');
  const turns = [HELLO, says(noted(CALL)), says(answer, { chunks: [...answer] })];
  const { ask, server, shown } = await connectStreaming(turns, GRAMMAR);
  const before = [{ tool: "find_order", args: {}, result: "late", note: "It is late." }];
  const request = { tools, examples: [{ message: "A2?", before, reply: "Late." }] };
  const messages = [asked, ...exchange("find_order", "lost")];
  await ask(request);
  expect(await ask({ ...request, messages })).toMatchObject({ calls: FOUND });
  shown.length = 0;
  expect(await ask({ ...request, messages })).toMatchObject({ content: "Lost." });
  expect(shown).toEqual(["L", "Lo", "Los", "Lost", "Lost."]);
  const firstKeys = server.requests.map((it) => it.response_format.json_schema.schema.anyOf[0].required[0]);
  expect(firstKeys).toEqual(["tool", "note", "note"]);
  expect(server.requests[0].messages[4].content).toMatch(/^\{"note": "It is late.", "tool"/);
});

test("a note follows a result's pictures too, and one that is cut short is not shown", async () => {
  const { ask, server } = await connect([raw([chunk({ content: '{"note": "It is l' }, "length")])], GRAMMAR);
  const before = [{ tool: "find_order", args: {}, result: "late", note: "It is late." }];
  const messages = [asked, ...exchange("find_order", "lost"), { role: "user", content: "[Its pictures.]" }];
  const reply = await ask({ tools, messages, examples: [{ message: "A2?", before, reply: "Late." }] });
  expect(reply).toMatchObject({ content: "", calls: [], cutShort: true });
  expect(server.requests[0].response_format.json_schema.schema.anyOf[0].required[0]).toBe("note");
});

test("a tool that comes with a conversation's content leaves the cached start as it was", async () => {
  const { ask, server } = await connect([HELLO, HELLO], GRAMMAR);
  const examples = [{ message: "hi", reply: "Hello" }];
  await ask({ tools, examples });
  await ask({ tools: [...tools, { ...tool("count_rows"), passing: true }], examples });
  const [plain, more] = server.requests;
  expect(more.messages.slice(0, -1)).toEqual(plain.messages.slice(0, -1));
  expect(more.messages.at(-1).content).toContain("- count_rows: Does it.");
  expect(admittedBy(more)).toContain("count_rows");
});

const sorting = (active?: string) => () => ({
  instructions: "Sort it.",
  examples: [{ message: "where is A2?", name: "orders" }],
  message: "Where is A1?",
  names: ["orders", "time"],
  none: "no skill",
  active,
});

test.each([undefined, "time"])("a name alone chooses its skill, after %s", async (active) => {
  const { ask, server, shown } = await connectStreaming([says('"orders"')], GRAMMAR);
  expect(await ask({ tools: [useSkill], sorting: sorting(active) })).toMatchObject({
    content: "",
    calls: [{ name: "use_skill", arguments: '{"name":"orders"}' }],
  });
  expect(shown).toEqual([]);
  const [{ messages, response_format }] = server.requests;
  expect(messages.map(({ content }) => content)).toEqual([
    "Sort it.",
    "where is A2?",
    '"orders"',
    "Where is A1?",
  ]);
  expect(response_format.json_schema.schema.enum).toEqual(["orders", "time", "no skill"]);
});

const TOO_LONG = fails(400, { error: { code: "context_length_exceeded", message: "Too long." } });

test.each([
  ["the active skill", says('"time"'), "time", true],
  ["no skill, under one", says('"no skill"'), "time", true],
  ["no skill", says('"no skill"'), undefined, false],
  ["an unknown name", says('"weather"'), undefined, true],
  ["an overflow", TOO_LONG, undefined, true],
])("after %s the turn goes on", async (_, first, active, mayChoose) => {
  const { ask, server } = await connect([first, HELLO], GRAMMAR);
  expect(await ask({ tools: [useSkill, ...tools], sorting: sorting(active) })).toMatchObject({
    content: "Hello",
  });
  expect(admittedBy(server.requests[1]).includes("use_skill")).toBe(mayChoose);
});

test.each(["json", "grammar"] as const)(
  "in %s, a whole call needs no second request",
  async (toolCalling) => {
    const { ask, server } = await connect([says(CALL)], { toolCalling });
    expect(await ask({ tools: [useSkill, ...tools], sorting: sorting() })).toMatchObject({ calls: FOUND });
    expect(server.requests).toHaveLength(1);
  },
);
