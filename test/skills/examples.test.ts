import { expect, test } from "vitest";
import { routingExamples, withoutExamples, workedExamples } from "../../src/engine/prompt/examples.ts";
import { parseExamples } from "../../src/skills/examples-file.ts";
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
  expect(withoutExamples(description)).toBe(brief);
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
  ["examples: &all [*all]", 1, "The keys here are"],
  ["#".repeat(8001), 1, "Keep fewer"],
])("a mistake among the examples is named with its line: %#", (text, line, words) => {
  const { examples, found } = read(text);
  expect(examples).toEqual([]);
  expect(found).toMatchObject([{ line }]);
  expect(`${found[0].message} ${found[0].remedy}`).toContain(words);
});
