import { createRequire } from "node:module";
import { inputRequired } from "@modelcontextprotocol/server";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { TYPED_ANSWER } from "../../src/channel-api/typed-decision.ts";
import { poseFromRun } from "../../src/engine/calls/dialogue.ts";
import { Attribution } from "../../src/plugins/mcp/attribution.ts";
import { formOf } from "../../src/plugins/mcp/elicit-form.ts";
import { wordingFor } from "../../src/text/wording/wording.ts";
import { type Question, valuesOf } from "../../src/tools/question.ts";
import { readAnswers } from "../../src/waits/kinds/question-answer.ts";
import { concealed } from "../../src/waits/kinds/question-replay.ts";
import { askingModern, askingOld } from "../support/mcp/asking.mjs";
import { modernServer, serveModern } from "../support/mcp/modern.mjs";
import { context, sourceFor } from "./fixture.ts";

const words = wordingFor("en", "UTC");
const hide = (text: string) => text.replaceAll("production", "[hidden]");

/** What a tool is given when someone types this, or what they are told instead. */
function typing(question: Question, text: string): any {
  const posed = poseFromRun({ words, redact: String }, question);
  const read = readAnswers(posed, { [TYPED_ANSWER]: text }, words);
  return "problem" in read ? read.problem : valuesOf(posed, read.answers);
}

async function connect(starting: Promise<any>, entry = {}) {
  const shop = await starting;
  onTestFinished(shop.close);
  const { source, tool } = sourceFor({ ...shop.config, ...entry });
  await source.connect();
  const run = (name: string, more = {}): Promise<any> =>
    tool(name)
      .run({}, { ...context(), ...more })
      .catch((error) => error);
  return { shop, run };
}

function answering({ questions, state }: any, ...texts: string[]) {
  const answers = Object.entries(questions).map(([key, each]: any, at) => [key, typing(each, texts[at]!)]);
  return { answered: JSON.parse(JSON.stringify({ state, answers: Object.fromEntries(answers) })) };
}

const picks = { type: "array", items: { enum: ["a", "b, c", "d"] }, maxItems: 2 };
const titled = [
  { const: "x1", title: "One" },
  { const: "x2", title: "Two" },
];

test.for<[object, string, unknown]>([
  [{ type: "string", minLength: 2, maxLength: 3 }, "长", /at least 2 characters and at most 3/],
  [{ type: "string", format: "email" }, "mei@", /an email address/],
  [{ type: "string", format: "date" }, "2026-02-30", /a date, such as/],
  [{ type: "string", format: "date-time" }, "2026-02-03T09:00:00+08:00", "2026-02-03T09:00:00+08:00"],
  [{ type: "string", format: "uri" }, "example", /a full address/],
  [{ type: "string", pattern: "^A\\d$" }, "B1", /fit the pattern/],
  [{ type: "string", pattern: "(?P<x>a)", format: "hostname" }, "any", "any"],
  [
    { type: "string", pattern: "^([A-Za-z0-9]+ ?)*$" },
    "Please refund the customer for all of it today!",
    /fit the pattern/,
  ],
  [{ type: "string", enum: ["staging", "production"] }, "2", "production"],
  [{ enum: ["production", "pre-production"], default: "pre-production" }, "-", "pre-production"],
  [{ type: "string", default: "production" }, "-", "production"],
  [{ type: "string", default: "" }, "-", ""],
  [{ type: "integer" }, "1.5", /a whole number/],
  [{ type: "number", exclusiveMinimum: 0 }, "0", /above 0/],
  [{ anyOf: [{ type: "number" }, { type: "null" }], default: null }, "1,000", 1000],
  [{ type: "number", default: 0 }, "-", 0],
  [{ type: "boolean" }, "no", false],
  [{ type: ["boolean", "null"], default: false }, "-", false],
  [{ type: "string", oneOf: titled }, "two", "x2"],
  [{ type: "string", enum: ["", " "], enumNames: ["None", "Gap"] }, "none", ""],
  [{ type: "integer", enum: [10, 0] }, "0", 0],
  [{ $ref: "#/$defs/Size" }, "L", "L"],
  [picks, "1+3", ["a", "d"]],
  [picks, "b, c", ["b, c"]],
  [picks, "1 2 3", /number of choices must be at most 2/],
  [{ type: "array", items: { anyOf: titled }, default: ["x2"] }, "-", ["x2"]],
])("a field %j takes %j as %s", ([schema, text, expected]) => {
  for (const name of ["plain", "first name", "__proto__"]) {
    const properties = Object.fromEntries([[name, schema]]);
    const requestedSchema = { properties, required: [name], $defs: { Size: { enum: ["S", "L"] } } };
    const form = formOf({ message: "Which?", requestedSchema } as any, hide);
    const read = typing(form.question, text);
    if (expected instanceof RegExp) expect(read).toMatch(expected);
    else {
      // The gate judges the one, and the server gets the other.
      expect(Object.values(read)).toEqual([expected]);
      expect(Object.entries(form.contentOf(read))).toEqual([[name, expected]]);
    }
    const shown = concealed(poseFromRun({ words, redact: String }, form.question), String);
    expect(JSON.stringify(shown)).not.toContain("production");
  }
});

test("whatever a server sends is a question that can be asked, or is refused with the reason", () => {
  const keys = ["type", "enum", "oneOf", "anyOf", "items", "default", "title", "$ref", "const", "minimum"];
  const types = fc.constantFrom("string", "array", "boolean", "integer", "#");
  const schema = fc.dictionary(fc.constantFrom(...keys), fc.oneof(types, fc.jsonValue({ maxDepth: 2 })));
  fc.assert(
    fc.property(fc.dictionary(fc.string(), schema, { maxKeys: 2 }), fc.string(), (properties, text) => {
      try {
        const form = formOf({ message: text, requestedSchema: { properties } } as any, hide);
        const read = typing(form.question, text);
        if (typeof read !== "string") expect(properties).toMatchObject(keysIn(form.contentOf(read)));
      } catch (error) {
        expect(`${error}`).toMatch(/cannot be (shown|asked)/);
        expect(`${error}`).not.toMatch(/is not a function|Cannot read/);
      }
    }),
    { seed: 15, numRuns: 300 },
  );
  const url = { mode: "url", message: "Open it", url: "https://shop.example" };
  expect(() => formOf(url, hide)).toThrow("it is not a form");
});

const keysIn = (content: object) => Object.fromEntries(Object.keys(content).map((key) => [key, {}]));

test("a 2026 server gets each answer with its state, and the same answers again once that has expired", async () => {
  const { shop, run } = await connect(askingModern());
  const first = await run("stock");
  expect(first.message).toMatch(/nobody can answer it here: Which depot\? Count damaged/);
  const second = await run("stock", answering(first, "south", "yes"));
  shop.expire();
  await run("stock", answering(second, "yes"));
  expect(shop.effects).toEqual([{ name: "stock", depot: "South", damaged: true }]);

  const asked = await run("refund");
  asked.state.requests.sum.params.message = "How much, at the old rate?";
  shop.expire();
  expect(await run("refund", answering(asked, "5"))).toHaveProperty("questions");
  expect((await run("nest")).message).toContain('its field "address" is no text');
  expect(shop.effects).toHaveLength(1);
});

test("an older server's read is replayed with its answers, and its write says why it got none", async () => {
  const { shop, run } = await connect(askingOld());
  let result = await run("stock");
  for (const text of ["north", "no", "yes"]) result = await run("stock", answering(result, text));
  expect(shop.effects).toEqual([{ name: "stock", depot: "North", damaged: false }]);
  expect((await run("purge")).text).toMatch(/nobody can answer it here: Really purge.*\nLeft as it was/);
  expect((await run("nest", { askMidway: expect.unreachable })).text).toContain("cannot be shown");
});

test.for([
  ["http", ["slack:U1: How much", "slack:U2: Really p"]],
  ["sse", []],
] as const)("over %s, two people's questions reach their own asker or nobody", async ([type, expected]) => {
  const { shop, run } = await connect(askingOld(type));
  const asked: string[] = [];
  const as = (id: string, signal = context().signal) => ({
    ...{ user: { id }, signal },
    askMidway: async ({ question }: Question) => void asked.push(`${id}: ${question.slice(0, 8)}`),
  });
  const overlap = async (between = async () => {}, signal?: AbortSignal) => {
    const count = shop.calls.length;
    let release = () => {};
    shop.delay = new Promise<void>((resolve) => (release = resolve));
    const both = Promise.all([run("refund", as("slack:U1", signal)), run("purge", as("slack:U2"))]);
    await expect.poll(() => shop.calls.length).toBe(count + 2);
    await between();
    release();
    await both;
    return asked.splice(0).sort();
  };
  expect(await overlap()).toEqual(expected);
  const stop = new AbortController();
  expect(await overlap(async () => stop.abort(), stop.signal)).toEqual(expected.slice(1));
});

const accept = async () => ({ amount: 7 });

test("an older server's write that has asked fails only if it got no answer and says so itself", async () => {
  const { shop, run } = await connect(askingOld());
  shop.error = new Error("No such amount.");
  expect(await run("refund", { askMidway: accept })).toMatchObject({ name: "UnknownOutcome" });
  expect(await run("refund", { askMidway: async () => null })).toMatchObject({ name: "ToolError" });
  shop.error = new Error("MCP error -32602: Invalid answer");
  expect(await run("refund", { askMidway: async () => null })).toMatchObject({ name: "UnknownOutcome" });
});

test("a 2026 write that is still at work has begun: it asks without stopping, and is unknown if given up on", async () => {
  const sure = {
    method: "elicitation/create",
    params: { message: "Sure?", requestedSchema: { type: "object", properties: {} } },
  };
  const stop = new AbortController();
  const register = (server: any) => {
    server.registerTool("slow", { inputSchema: z.object({}) }, (_: object, { mcpReq }: any) => {
      if (mcpReq.inputResponses)
        return { content: [{ type: "text", text: mcpReq.inputResponses.sure.action }] };
      return inputRequired({
        requestState: "working",
        ...(mcpReq.requestState() && { inputRequests: { sure } }),
      });
    });
    server.registerTool("endless", { inputSchema: z.object({}) }, () => {
      setTimeout(() => stop.abort(), 100);
      return inputRequired({ requestState: "working" });
    });
  };
  const server = await serveModern(modernServer(register), { only2026: true });
  const { run } = await connect(Promise.resolve({ ...server, config: { url: server.url } }));
  expect(await run("slow", { askMidway: async () => ({}) })).toMatchObject({ text: "accept" });
  expect(await run("endless", { signal: stop.signal })).toMatchObject({ name: "UnknownOutcome" });
});

test("over sse, reads are run again by themselves, and a write waits for one that is held", async () => {
  const { shop, run } = await connect(askingOld("sse"));
  const until = (count: number) => expect.poll(() => shop.calls.length).toBe(count);
  shop.delay = until(2).then(() => {});
  for (const each of await Promise.all([run("stock"), run("stock")]))
    expect(each).toHaveProperty("questions");
  expect(shop.calls).toHaveLength(4);

  let second: Promise<unknown> | undefined;
  const askMidway = async () => {
    second = run("purge", { askMidway: async () => ({}) });
    expect(await run("stock", { signal: AbortSignal.timeout(300) })).toBeInstanceOf(Error);
    return accept();
  };
  await run("refund", { askMidway });
  await second;
  expect(shop.effects).toEqual([{ name: "refund", amount: 7 }, { name: "purge" }]);

  const stop = new AbortController();
  const count = shop.calls.length;
  shop.delay = new Promise(() => {});
  const stopped = run("stock", { signal: stop.signal });
  await until(count + 1);
  stop.abort();
  await stopped;
  shop.delay = undefined;
  expect(await run("stock", { user: { id: "slack:U2" } })).toHaveProperty("questions");
});

test("with elicitation off, a server is not told that it may ask", async () => {
  const { run } = await connect(askingOld("sse"), { elicitation: false });
  expect((await run("stock")).text).toContain("Done");
});

test("a task's question goes only to the request for that task's result", async () => {
  const onElicit = async () => ({ action: "cancel" as const });
  const open = { method: "tasks/result" as const, params: { taskId: "mine" }, listeners: { onElicit } };
  const attribution = new Attribution(new Map([[1, open]]));
  const from = (taskId: string) =>
    attribution.answer({ _meta: { "io.modelcontextprotocol/related-task": { taskId } } }, context().signal);
  expect(await from("mine")).toEqual({ action: "cancel" });
  await expect(from("theirs")).rejects.toMatchObject({ code: -32603 });
});

test("server-everything's form is filled in, with its defaults", { tags: "slow" }, async () => {
  const script = createRequire(import.meta.url).resolve(
    "@modelcontextprotocol/server-everything/dist/index.js",
  );
  const { run } = await connect(
    Promise.resolve({ config: { command: process.execPath, args: [script] }, close() {} }),
  );
  const askMidway = async (question: Question) =>
    typing(question, "name=Mei check=yes titledMultipleSelectEnum=tuna+trout");
  const { text } = await run("trigger-elicitation-request", { askMidway });
  expect(text).toMatch(/Name: Mei.*Agreed to terms: true.*Favorite Integer: 42.*"fish-1",\s+"fish-3"/s);
});
