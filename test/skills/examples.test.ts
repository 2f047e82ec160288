import { expect, test } from "vitest";
import { routingExamples, withoutExamples } from "../../src/engine/prompt/examples.ts";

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
