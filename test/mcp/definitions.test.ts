import fc from "fast-check";
import { expect, test } from "vitest";
import { mcpServerConfig } from "../../src/plugins/mcp/config.ts";
import { readDefinitions } from "../../src/plugins/mcp/definitions.ts";
import { readResult } from "../../src/plugins/mcp/result.ts";
import { compileCheck } from "../../src/tools/remote/arguments.ts";
import { GET_ORDER, REFUND } from "../support/mcp/index.ts";

const url = "http://127.0.0.1:1/mcp";
const read = (tools: unknown[], entry = {}) =>
  readDefinitions("shop", mcpServerConfig.parse({ url, ...entry }), tools).definitions;

test.each([
  [{}, "either command"],
  [{ url, command: "node" }, "either command"],
  [{ url, oauth: { clientId: "a" } }, "add signIn: each"],
  [{ url, signIn: true }, "use each"],
  [{ url, signIn: "each", oauth: { clientSecret: "b" } }, "give the client's id"],
  [{ url, signIn: "each", headers: { Authorization: "c" } }, "either signIn"],
  [{ url, signIn: "each", oauth: { tokenUrl: url } }, "is discovered"],
  [{ command: "node", signIn: "shared" }, "goes with url"],
  [{ url, oauth: { clientId: "a", clientSecret: "b" }, headers: { authorization: "c" } }, "either oauth"],
  [{ command: "node", oauth: { clientId: "a", clientSecret: "b" } }, "goes with url"],
  [{ url, type: "ws" }, "stdio, http or sse"],
  [{ command: "node", type: "sse" }, "goes with url"],
  [{ url, readonly: [] }, "readonly"],
  [{ url: "shop.example" }, "whole address"],
  [{ url: "https://mei:pw@shop.example" }, "Authorization header"],
  [{ url, headers: { Authorization: "a\nb" } }, "one line"],
  [{ url, timeout: "60" }, "with its unit"],
  [{ url, timeout: "30d" }, "24h or less"],
])("the entry %j is refused", (entry, remedy) => {
  expect(mcpServerConfig.safeParse(entry).error?.issues[0]?.message).toContain(remedy);
});

test("a tool is a write until the operator says otherwise, and its version follows", () => {
  const [plain, listed, trusted] = [{}, { readOnly: ["get_order"] }, { trustAnnotations: true }].map(
    (entry) => read([GET_ORDER], entry)[0]!,
  );
  expect([plain.effect, listed.effect, trusted.effect]).toEqual(["write", "read", "read"]);
  expect(listed.version).not.toBe(plain.version);
  const hinted = { ...REFUND, annotations: { idempotentHint: true } };
  expect(read([hinted], { trustAnnotations: true })).toMatchObject([{ effect: "write", idempotent: false }]);
});

test("the version ignores the order of keys", () => {
  const reversed = {
    ...REFUND,
    inputSchema: Object.fromEntries(Object.entries(REFUND.inputSchema).reverse()),
  };
  expect(read([reversed])[0]!.version).toBe(read([REFUND])[0]!.version);
});

test("any names become distinct names that models accept, whatever their order", () => {
  const name = fc.string({
    unit: fc.constantFrom("a", ".", "_", "单", "x".repeat(30)),
    minLength: 1,
    maxLength: 4,
  });
  fc.assert(
    fc.property(fc.uniqueArray(name), (names) => {
      const tools = names.map((name) => ({ name, inputSchema: { type: "object" } }));
      const pairs = (list: unknown[]) => read(list).map((tool) => [tool.name, tool.remoteName]);
      expect(new Map(pairs(tools) as any).size).toBe(names.length);
      expect(pairs(tools.toReversed())).toEqual(pairs(tools));
      for (const [name] of pairs(tools)) expect(name).toMatch(/^shop__[\w-]{1,58}$/);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test.each([
  [undefined, "prefixItems"],
  ["https://json-schema.org/draft/2020-12/schema", "prefixItems"],
  ["https://json-schema.org/draft/2019-09/schema", "items"],
  ["http://json-schema.org/draft-07/schema#", "items"],
])("arguments are checked in the dialect %s", ($schema, keyword) => {
  const { checkArguments: check } = compileCheck({
    $schema,
    type: "object",
    properties: { pair: { [keyword]: [{ type: "number" }] } },
  });
  check({ pair: [1] });
  expect(() => check({ pair: ["1"] })).toThrow("pair.0: must be number");
});

test("a check names each problem and changes nothing", () => {
  const { checkArguments: check } = compileCheck({
    $async: true,
    type: "object",
    additionalProperties: false,
    properties: {
      amount: { multipleOf: 0.01 },
      code: { pattern: "^a\\_b$" },
      day: { type: "string", format: "date" },
      unit: { enum: ["EUR"], default: "EUR" },
    },
  });
  const args = { amount: 19.99, code: "a_b" };
  check(args);
  expect(args).toEqual({ amount: 19.99, code: "a_b" });
  expect(() => check({ day: "soon", unit: "USD", extra: 1 })).toThrow(
    /\("extra"\); day: .*date.*; unit: .*EUR/,
  );
});

test("empty and unknown parts of a result become labels", () => {
  const content = [
    { type: "text", text: "Here" },
    { type: "image", mimeType: "image/png" },
    { type: "resource", resource: { uri: "file:///a", text: "inside" } },
    { type: "resource_link", name: "b", uri: "file:///b" },
    { type: "hologram" },
  ];
  expect(readResult({ content }).output.text).toBe(
    "Here\n[image image/png, not shown]\ninside\n[link: b file:///b]\n[hologram, not shown]",
  );
  expect(readResult({ content }).output.parts?.slice(1, 3)).toEqual([
    { kind: "image", label: "image", mediaType: "image/png" },
    { kind: "file", label: "resource", source: "file:///a", parts: [{ kind: "text", text: "inside" }] },
  ]);
});

const DEPOTS = [{ code: "N1" }, { code: "S2" }];
const textParts = (...texts: string[]) => texts.map((text) => ({ type: "text", text }));

test.each([
  [["Found 2 depots."], { depots: DEPOTS }],
  [['{"count":2}'], { count: 2, depots: DEPOTS }],
  [["Found 2 depots."], DEPOTS],
  [["Found 2 depots."], { count: 2 }],
])("the model reads %j and the data beside it", (texts, data) => {
  const { output } = readResult({ content: textParts(...texts), structuredContent: data });
  expect(output).toEqual({ text: [...texts, JSON.stringify(data)].join("\n"), data });
});

test.each([
  [['{\n  "b": "\\u9000", "a": 1.0\n}'], { a: 1, b: "退" }],
  [["Found 2.", JSON.stringify({ depots: DEPOTS })], { depots: DEPOTS }],
  [[`Found 2:\n${JSON.stringify({ depots: DEPOTS }, null, 2)}`], { depots: DEPOTS }],
  [[JSON.stringify(DEPOTS)], { depots: DEPOTS }],
  [DEPOTS.map((depot) => JSON.stringify(depot)), { result: DEPOTS }],
  [["A file's\ntext"], { content: "A file's\ntext" }],
  [["Done."], {}],
])("%j already says its data, which is not doubled", (texts, data) => {
  expect(readResult({ content: textParts(...texts), structuredContent: data }).output.text).toBe(
    texts.join("\n"),
  );
});

test("a server's complaint about its own output is not the tool's failure", () => {
  const text = "MCP error -32602: Output validation error: Invalid structured content for tool refund";
  expect(readResult({ isError: true, content: [{ type: "text", text }] }).failed).toBe(false);
});

test("any result can be read", () => {
  fc.assert(
    fc.property(fc.array(fc.jsonValue()), fc.jsonValue(), (content, structuredContent) => {
      expect(readResult({ content, structuredContent }).output.text).not.toBe("");
    }),
    { seed: 1 },
  );
});
