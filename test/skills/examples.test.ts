import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import {
  briefDescription,
  inLanguageOf,
  routingExamples,
  workedExamples,
} from "../../src/engine/prompt/examples.ts";
import { openersOf } from "../../src/engine/prompt/openers.ts";
import { isToBeSorted, sortingFor } from "../../src/engine/prompt/sorting.ts";
import { parseExamples } from "../../src/skills/examples-file.ts";
import { loadSkills } from "../../src/skills/load.ts";
import { FileProblems } from "../../src/skills/problems.ts";

test("a description's quoted phrases become routes, but not those that it rules out", () => {
  const skills = [
    { name: "orders", description: 'Use for "where is it?", “到哪了”. Not for "refund me".' },
    { name: "time", description: 'Use for "what time is it?".' },
    { name: "plain", description: 'Sets it to "closed". Don’t use for "refund me". Avoid for "delete it".' },
  ];
  const examples = routingExamples(skills);
  const routes = examples.flatMap(({ message, reply }) => (reply.args ? [[message, reply.args.name]] : []));
  expect(routes).toEqual([
    ["where is it?", "orders"],
    ["what time is it?", "time"],
    ["到哪了", "orders"],
  ]);
  expect(examples.length).toBeGreaterThan(routes.length);
  expect(routingExamples(skills.slice(2))).toEqual([]);
});

test.each([
  [
    'Finds orders. Use for "where is it?", “到哪了”. Not for "refund me".',
    'Finds orders. Not for "refund me".',
  ],
  ["查订单。适用于“到哪了”、“发货了吗”。", "查订单。"],
  ['Use for "where is it?"', 'Use for "where is it?"'],
  ['Pays. Use for "pay Acme" and any other invoice.', 'Pays. Use for "pay Acme" and any other invoice.'],
])("%j is shortened only by a sentence of nothing but examples", (description, brief) => {
  expect(briefDescription(description)).toBe(brief);
});

test("Chinese examples are kept for a Chinese message, and then come last", () => {
  const [chinese, english] = ["到哪了", "where is it?"].map((message) => ({ message, reply: "." }));
  expect(inLanguageOf("and A2?", [chinese, english])).toEqual([english]);
  expect(inLanguageOf("A2 呢", [chinese, english])).toEqual([english, chinese]);
  expect(inLanguageOf("and A2?", [chinese])).toEqual([chinese]);
});

test("a message is sorted with the one before it and what came with it, among examples of bounded size", () => {
  const skills = ["orders", "time", "notes"].map((name, at) => ({
    name,
    description: `Does ${name}. Use for "${name}, please".`,
    examples: Array.from({ length: at ? 400 : 2 }, (_, number) => ({ say: `${"字".repeat(99)}${number}` })),
  }));
  const run = {
    text: "and this?",
    skill: "orders",
    earlier: [],
    parts: [{ kind: "text", text: "A2\nlate" }],
  };
  const { message, examples, active } = sortingFor(skills, run, [{ text: "A1?", skill: "orders" }]);
  expect(message).toMatch(/^\(After "A1\?", for orders\)\n\(With "A2.late"\)\nand this\?$/);
  expect(active).toBe("orders");
  expect(Buffer.byteLength(examples.map((it) => it.message).join(""))).toBeLessThan(4 * 5_600);
  const firsts = examples.filter((it) => it.name === "orders" && !it.message.startsWith("("));
  expect(firsts).toHaveLength(3);
});

test.each([
  [{}, undefined, true],
  [{}, { modelInvocable: true }, true],
  [{}, { modelInvocable: false }, false],
  [{ followUp: true }, undefined, false],
  [{ text: "/orders A1" }, undefined, false],
  [{ waitingRuns: { r1: "It waits." } }, undefined, false],
  [{ turns: [{}] }, undefined, false],
])("a run with %j under %j is sorted: %s", (differences, active, expected) => {
  expect(isToBeSorted({ text: "A1?", turns: [], waitingRuns: {}, ...differences }, active)).toBe(expected);
});

const shop = { tools: ["find_order", "refund"], disallowedTools: [] };
const read = (text: string) => {
  const problems = new FileProblems("call-examples.yaml");
  return { examples: parseExamples(text, shop, problems), found: problems.found };
};

test("worked examples take their tools' full names, and one whose tool is missing is left out", () => {
  const { examples, found } = read(`examples:
  - say: where is A1?
    calls: [{ tool: find_order, args: { id: A1 }, result: { status: shipped } }]
    answer: It has shipped.
  - say: refund A2
    calls: [{ tool: find_order, result: delivered }, { tool: refund }]
  - say: and A3?
    calls: [{ tool: find_order, args: { id: A3 } }]
`);
  expect(found).toEqual([]);
  const tool = "shop__find_order";
  expect(workedExamples({ examples }, [{ name: tool }])).toEqual([
    {
      message: "where is A1?",
      before: [{ tool, args: { id: "A1" }, result: '{"status":"shipped"}' }],
      reply: "It has shipped.",
    },
    { message: "and A3?", before: [], reply: expect.objectContaining({ tool, args: { id: "A3" } }) },
  ]);
});

test.each([
  ["examples:\n  - say: hi\n    calls:\n      - tool: pay", 4, 'may not use "pay"'],
  ["examples:\n  - say: hi", 2, "Give it `calls`"],
  ["examples:\n  - say: hi\n    calls: [{ tool: refund }]\n    answer: Done.", 2, "Give a `result`"],
  ["examples:\n  - say: hi\n    answer: Hello\n    reply: Hello", 4, "The keys here are"],
  ["examples:\n  - say: hi\n    calls: [{ tool: refund, note: Late. }]", 2, "follow it with a call"],
  ["examples: &all [*all]", 1, "The keys here are"],
  ["#".repeat(8001), 1, "Keep fewer"],
])("a mistake among the examples is named with its line: %#", (text, line, words) => {
  const { examples, found } = read(text);
  expect(examples).toEqual([]);
  expect(found).toMatchObject([{ line }]);
  expect(`${found[0].message} ${found[0].remedy}`).toContain(words);
});

test.each(["metadata: { opens-with: find }", "metadata: { opens_with: [find] }", "opens-with: find"])(
  "a skill with %j opens with that read, and loads without examples that are broken",
  async (line) => {
    const root = mkdtempSync(join(tmpdir(), "deskhand-"));
    onTestFinished(() => rmSync(root, { recursive: true }));
    mkdirSync(join(root, "shop"));
    writeFileSync(join(root, "shop/SKILL.md"), `---\ndescription: Shop.\ntools: [find]\n${line}\n---\nLook.`);
    writeFileSync(join(root, "shop/call-examples.yml"), "- say: hi");
    const { skills, problems } = await loadSkills([root]);
    expect(skills).toMatchObject([{ opensWith: ["find"], examples: [] }]);
    expect(problems).toMatchObject([{ severity: "warning", file: join(root, "shop/call-examples.yml") }]);
  },
);

test("a read opens no skill if two name it, or if choosing the skill would run a workflow", () => {
  const tools = [{ name: "find", effect: "read" }];
  const skill = { name: "a", tools: ["find"], disallowedTools: [], opensWith: ["find"] };
  expect(openersOf([skill], tools)).toEqual([{ skill: "a", tool: tools[0] }]);
  expect(openersOf([skill, { ...skill, name: "b" }], tools)).toEqual([]);
  expect(openersOf([{ ...skill, workflow: { whenRouted: true } }], tools)).toEqual([]);
});
