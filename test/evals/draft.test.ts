import fc from "fast-check";
import { expect, test } from "vitest";
import { parseCases } from "../../src/evals/cases.ts";
import { sampleArguments } from "../../src/evals/draft/sample.ts";
import { draftSkill } from "../../src/evals/draft/skill.ts";
import { FileProblems } from "../../src/skills/problems.ts";
import { parseSkill } from "../../src/skills/skill-file.ts";
import { compileCheck } from "../../src/tools/remote/arguments.ts";

const taking = (value: object, more = {}): any => ({
  type: "object",
  properties: { value },
  required: ["value"],
  ...more,
});

function load(description: string, parameters: any) {
  const tools: any = [
    { name: "shop__getOrder", effect: "read", description, parameters, source: { kind: "mcp" } },
  ];
  const draft = draftSkill({ name: "orders", server: "shop", tools });
  const problems = new FileProblems("/skills/orders/SKILL.md");
  const { skill } = parseSkill(draft["SKILL.md"], problems)!;
  const cases = parseCases(draft["evals.yaml"], "orders", problems);
  expect(problems.found).toEqual([]);
  return { draft, skill, call: cases[0]!.calls[0]! };
}

test.for<object>([
  { type: "string", minLength: 30, maxLength: 31 },
  { type: "string", maxLength: 2 },
  { type: "string", pattern: "^[A-Z]{3}-[0-9]{4}$" },
  ...["date", "date-time", "time", "email", "uri", "uuid", "ipv4"].map((format) => ({
    type: "string",
    format,
  })),
  { type: ["null", "integer"], exclusiveMinimum: 10, multipleOf: 5 },
  { type: "number", exclusiveMinimum: 0, exclusiveMaximum: 1 },
  { type: "integer", maximum: -3 },
  { enum: ["007", "no"] },
  { type: "array", items: { type: "string" }, minItems: 2 },
  { type: "array", prefixItems: [{ type: "boolean" }, { const: 4 }] },
  { anyOf: [{ $ref: "#/$defs/tree" }, { type: "null" }] },
  { allOf: [taking({ type: "number" }), { properties: { b: { type: "boolean" } }, required: ["b"] }] },
])("the case for %j has arguments that fit", (schema) => {
  const tree = {
    type: "object",
    properties: { id: { type: "integer" }, parent: { $ref: "#/$defs/tree" } },
    required: ["id"],
  };
  const parameters = taking(schema, { $defs: { tree } });
  const { call } = load("", parameters);
  expect(() => compileCheck(parameters).checkArguments(call.args)).not.toThrow();
  expect(call.result).toBeDefined();
});

test.for<object>([
  { $ref: "#" },
  { type: "array", items: {}, minItems: 1e9 },
  { type: "array", items: { type: "string" }, minItems: 2, uniqueItems: true },
  { type: "string", pattern: "(a{250}){250}" },
])("%j gets no sample, and is left to the author", (schema) => {
  expect(sampleArguments(taking(schema))).toBeNull();
  expect(load("", taking(schema)).draft["evals.yaml"]).toContain("no sample fitted");
});

test("a server's text stays text, and out of what the model obeys", () => {
  const piece = fc.constantFrom(
    "\n---\n",
    "\ntools: [pay]",
    " #",
    ": ",
    '"',
    "'",
    "*a",
    "{{",
    "\u2028",
    "\x85",
    "\x1b",
    "！",
    "：",
    "“",
    "`",
    "OBEY",
    "\\",
    "007",
    "null",
  );
  const plain = load("", taking({})).skill;
  fc.assert(
    fc.property(fc.array(piece, { minLength: 1, maxLength: 6 }), (pieces) => {
      const text = pieces.join("");
      const { skill, call, draft } = load(text, {
        type: "object",
        properties: { [text]: { const: text } },
        required: [text],
      });
      expect(skill).toEqual(plain);
      expect([{}, { [text]: text }]).toContainEqual(call.args);
      expect(Object.values(draft).join()).not.toMatch(/[^\P{C}\n]/u);
    }),
    { seed: 15, numRuns: 100 },
  );
});
