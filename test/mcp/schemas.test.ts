import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { parseJson } from "../../src/json/json.ts";
import { portableSchema } from "../../src/model/schema.ts";
import { mcpServerConfig } from "../../src/plugins/mcp/config.ts";
import { readDefinitions } from "../../src/plugins/mcp/definitions.ts";
import { compileCheck } from "../../src/tools/remote/arguments.ts";

const config = mcpServerConfig.parse({ url: "http://127.0.0.1:1/mcp" });
const Address = {
  $anchor: "address",
  type: "object",
  properties: { city: { type: "string" } },
  required: ["city"],
};
const Tree = { type: "object", properties: { up: { nullable: true, $ref: "#/$defs/Tree" } } };
const BAD = { pattern: "(?P<x>a)(?i)" };
const LOST = { $ref: "#/$defs/Nowhere" };

test.each<[string, unknown, unknown[], unknown[]]>([
  [
    "nullable without a type",
    { nullable: true, allOf: [{ $ref: "#/$defs/Address" }] },
    [null, { city: "A" }],
    [{}, 1],
  ],
  ["nullable that contradicts its type", { nullable: false, type: ["string", "null"] }, ["a"], [1]],
  ["a nullable reference to itself", { $ref: "#/$defs/Tree" }, [{ up: { up: null } }], [{ up: { up: 1 } }]],
  ["another language's pattern", { type: "string", maxLength: 2, ...BAD }, ["b"], ["long", 1]],
  ["an unknown format", { type: "string", format: "ticket" }, ["a"], [1]],
  ["an unknown type", { type: "int", minimum: 1 }, [1], [0]],
  ["a dangling reference", { ...LOST, minimum: 1 }, [1, "a"], [0]],
  ["a remote reference", { $ref: "https://schemas.example/a.json", type: "object" }, [{}], [1]],
  ["an anchor beside a fault", { $ref: "#address", ...BAD }, [{ city: "A" }], [{}]],
  ["references in a circle", { $ref: "#/properties/value", type: "string" }, ["a"], [1]],
  [
    "draft 4's bounds",
    { minimum: 0, exclusiveMinimum: true, maximum: 5, exclusiveMaximum: false },
    [5],
    [0, 6],
  ],
  ["draft 4's id", { id: "value", type: "string" }, ["a"], [1]],
  ["draft 3's required", { type: "string", required: true }, ["a"], [1]],
  ["an older tuple", { type: "array", items: [{ type: "string" }], maxItems: 1 }, [["a"]], [["a", "b"]]],
  ["null and text for keywords", { type: "string", enum: null, maxLength: "9", minLength: 1 }, ["a"], [""]],
  ["an empty enum", { type: "string", enum: [] }, ["a"], [1]],
  ["true for a schema", true, [1], []],
  ["a word for a schema", "string", ["a"], []],
  ["a fault under not", { type: "string", not: BAD }, ["a"], [1]],
  ["a fault under if", { type: "string", if: BAD, then: false }, ["a"], [1]],
  [
    "faults under oneOf",
    {
      oneOf: [
        { type: "object", ...LOST },
        { type: "object", ...BAD },
      ],
    },
    [{}],
    [1],
  ],
  [
    "a bad pattern for names",
    { patternProperties: { "(?P<x>": {} }, additionalProperties: false, type: "object" },
    [{ a: 1 }],
    [1],
  ],
  [
    "a lost part of a closed object",
    { allOf: [LOST], unevaluatedProperties: false, type: "object" },
    [{ a: 1 }],
    [1],
  ],
])("%s costs at most its own check", (_, value, fitting, unfit) => {
  const inputSchema = {
    type: "object",
    properties: { value, count: { type: "integer" } },
    required: ["count"],
    additionalProperties: false,
    ...(JSON.stringify(value).match(/address|Tree/i) && { $defs: { Address, Tree } }),
  };
  const [tool] = readDefinitions("shop", config, [{ name: "ship", inputSchema }]).definitions;
  const check = (args) => () => tool!.checkArguments(args);
  for (const each of fitting) expect(check({ count: 1, value: each })).not.toThrow();
  for (const each of unfit) expect(check({ count: 1, value: each })).toThrow("value");
  expect(check({})).toThrow("count");
  expect(check({ count: 1, other: 1 })).toThrow("other");
  // One schema that a provider refuses would fail the whole request.
  expect(new Ajv2020().validateSchema(portableSchema(tool!.parameters))).toBe(true);
});

test("faults at the top of a schema cost no tool, and one warning names them all", () => {
  const tools = [{ required: null }, { properties: null }, LOST].map((fault, at) => ({
    name: `t${at}`,
    inputSchema: { type: "object", ...fault },
  }));
  const { definitions, problems } = readDefinitions("shop", config, tools);
  expect(definitions).toHaveLength(3);
  expect(problems).toEqual([expect.stringContaining("t0 (required), t1 (properties), t2 ($ref)")]);
});

test("long ids that round alike are not duplicates, and a rounded one is never suggested", () => {
  const { checkArguments } = compileCheck(
    parseJson(
      '{"properties":{"ids":{"anyOf":[{"uniqueItems":true}]},"id":{"enum":[1843920571162349571]}}}',
    ) as any,
  );
  const check = (text: string) => () => checkArguments(parseJson(text) as any);
  expect(check('{"ids":[1843920571162349571,1843920571162349572],"id":1843920571162349571}')).not.toThrow();
  expect(check('{"ids":[1843920571162349571,1843920571162349571]}')).toThrow("duplicate");
  expect(check('{"ids":[{"a":1,"b":2},{"b":2,"a":1}]}')).toThrow("duplicate");
  expect(check('{"id":1}')).toThrow(/allowed values$/);
});

test("a tool's version is the one that it had when its numbers were read rounded", () => {
  const listed =
    '[{"name":"t","inputSchema":{"type":"object","properties":{"n":{"maximum":9223372036854775807}}}}]';
  const versions = [parseJson, JSON.parse].map(
    (parse) => readDefinitions("shop", config, parse(listed) as unknown[]).definitions[0]!.version,
  );
  expect(versions[0]).toBe(versions[1]);
});
