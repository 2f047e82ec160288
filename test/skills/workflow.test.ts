import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fillValue } from "../../src/expressions/template.ts";
import { loadSkills } from "../../src/skills/load.ts";
import { bindInputs } from "../../src/skills/workflow-inputs.ts";
import { folderWith, skillFile } from "./folder.ts";

const TICKET = String.raw`#?([\w-]*\d[\w-]*)`;
const STEP = "steps:\n  - tool: assign\n";

async function load(workflow: string) {
  const skill = skillFile("tools: [assign, shop__refund, crm__*]", "disallowed-tools: crm__erase");
  return loadSkills([await folderWith({ "job/SKILL.md": skill, "job/workflow.yaml": workflow })]);
}

describe("workflow.yaml", () => {
  test("gives inputs, steps and the hint", async () => {
    const { skills, problems } = await load(`whenRouted: no
inputs:
  - { name: ticket, pattern: '${TICKET}' }
  - { name: agent, default: 007 }
  - { name: why, required: false }
steps:
  - tool: assign
    args: { ticketNo: "{{ input.ticket }}", limit: 5 }
  - tool: refund # a comment
    args:
  - tool: crm__find
`);
    expect(problems).toEqual([]);
    expect(skills[0]?.argumentHint).toBe("TICKET [AGENT] [WHY]");
    expect(skills[0]?.workflow).toEqual({
      whenRouted: false,
      inputs: [
        { name: "ticket", required: true, pattern: TICKET },
        { name: "agent", required: false, default: "007" },
        { name: "why", required: false },
      ],
      steps: [
        { tool: "assign", args: { ticketNo: "{{ input.ticket }}", limit: 5 } },
        { tool: "refund", args: {} },
        { tool: "crm__find", args: {} },
      ],
    });
  });

  test.each([
    ["", 1, "The workflow is missing"],
    ["steps: []", 1, '"steps" is not valid'],
    [`${STEP}    arg:\n      a: b`, 3, 'Unknown key "arg"'],
    [`${STEP}  - args: {}`, 3, '"tool" is missing'],
    [`${STEP}  - tool: close`, 3, 'may not use "close"'],
    [`${STEP}  - tool: crm__erase`, 3, 'may not use "crm__erase"'],
    [`${STEP}    args:\n      a:\n        - x\n        - "{{ input.who }}"`, 6, 'no input "who"'],
    [`${STEP}    args: { a: "{{ usr.id }}" }`, 3, "expression is broken"],
    [
      `${STEP}    args: { a: "{{ steps.later.id }}" }\n  - { id: later, tool: assign }`,
      3,
      'No earlier step is called "later"',
    ],
    [`${STEP}    if: input.a == 100\ninputs: [{ name: a }]`, 3, "expression is broken"],
    [`${STEP}    if: "1 + 1"`, 3, "where bool is needed"],
    [`${STEP}  - then: [{ reply: a }]`, 3, '"then" goes with "if"'],
    [`${STEP}  - ask: { choices: [a] }`, 3, '"ask" is not valid'],
    [`${STEP}  - ask: "{{ steps.a }}?"`, 3, 'No earlier step is called "a"'],
    [`${STEP}  - for: "[1]"`, 3, '"for" goes with "do"'],
    [`${STEP}  - for: "[1]"\n    do:\n      - reply: a`, 5, "inside a loop cannot end"],
    [`${STEP}  - for: "{{ [1] }}"\n    do: [{ tool: assign }]`, 3, "expression is broken"],
    [`${STEP}    args: { a: "{{ item }}" }`, 3, "expression is broken"],
    [
      `${STEP}  - { for: "[1]", do: [{ id: a, tool: assign }] }\n  - reply: "{{ steps.a }}"`,
      4,
      'No earlier step is called "a"',
    ],
    [`${STEP}    reply: a`, 2, "cannot have both"],
    [`${STEP}  - reply: a\n  - reply: b`, 4, "never reached"],
    [`${STEP}  - if: "true == true"\n    then:\n      - tool: close`, 5, 'may not use "close"'],
    [`${STEP}    args:\n      a: {{ input.who }}`, 4, "unquoted {{"],
    [`${STEP}    args: { zip: 01234 }`, 3, "as the number 1234"],
    [`${STEP}    args: { id: 12345678901234567890 }`, 3, "as the number"],
    [`${STEP}    args: { to：mei }`, 3, "full-width colon"],
    [`${STEP}inputs:\n  - name: a\n    pattern: 'a)(b'`, 5, "Invalid regular expression"],
    [`${STEP}inputs:\n  - name: a\n    pattern: #?\\d+`, 5, "cut short by a #"],
    [`${STEP}    args:\n      to:`, 4, "is empty"],
    [`${STEP}    args:\n      note: see #12`, 4, "cut short by a #"],
    [`${STEP}inputs:\n  - name: a\n  - name: a`, 5, "Two inputs"],
    [`${STEP}inputs:\n  - { name: a, default: x }\n  - name: b`, 5, "follows an optional"],
    [`${STEP}whenRouted: true\ninputs:\n  - name: a`, 5, "nobody types"],
  ])("%j is an error on line %i", async (text, line, words) => {
    const { skills, problems } = await load(text);
    expect(skills).toEqual([]);
    expect(problems).toMatchObject([
      {
        severity: "error",
        file: expect.stringMatching(/workflow\.yaml$/),
        line,
        message: expect.stringContaining(words),
      },
    ]);
  });

  test("a part that can never be evaluated is a warning, and the workflow still loads", async () => {
    const { skills, problems } = await load(`${STEP}    if: 'user.name.matches("(")'`);
    expect(skills).toHaveLength(1);
    expect(problems).toMatchObject([
      { severity: "warning", line: 3, message: expect.stringContaining("can never be evaluated") },
    ]);
  });
});

describe("bindInputs", () => {
  const taking = (...inputs) => ({ inputs, steps: [], whenRouted: false });
  const assign = taking(
    { name: "ticket", required: true, pattern: TICKET },
    { name: "person", required: false, default: "me" },
  );

  test.each([
    ["T-1", { ticket: "T-1", person: "me" }],
    [" #t1\u3000Mei  O'Lin ", { ticket: "t1", person: "Mei  O'Lin" }],
    ["'T1' “Mei Lin”", { ticket: "T1", person: "Mei Lin" }],
    ['T1 "a" and "b"', { ticket: "T1", person: '"a" and "b"' }],
    ['T1 ""', { ticket: "T1", person: "me" }],
    ["Ｔ１２ 「小 梅」", { ticket: "T12", person: "小 梅" }],
    ["", null],
    ["the printer one", null],
    ["1".repeat(1001), null],
  ])("case %#", (text, expected) => {
    expect(bindInputs(assign, text)).toEqual(expected);
  });

  test("patterns ignore case and cover the whole value", () => {
    const week = taking({ name: "week", required: false, pattern: "last week|this week" });
    expect(bindInputs(week, "Last Week")).toEqual({ week: "Last Week" });
    expect(bindInputs(week, "last week or so")).toBeNull();
    expect(bindInputs(week, "")).toEqual({});
  });

  test("words do not fit a workflow with no inputs", () => {
    expect([bindInputs(taking(), " "), bindInputs(taking(), "x")]).toEqual([{}, null]);
  });

  test("quoted values come back as they were", () => {
    const value = fc.string({ unit: "grapheme" }).map((text) => `a${text.replace(/["“”]/g, "")}z`);
    const two = taking({ name: "a", required: true }, { name: "b", required: true });
    const property = fc.property(value, value, (a, b) => {
      expect(bindInputs(two, `"${a}" "${b}"`)).toEqual({ a, b });
    });
    fc.assert(property, { seed: 1 });
  });
});

test("a step's arguments are filled once, as text, and leaves out absent inputs", () => {
  const args = {
    id: "{{input.id}}",
    note: "{{ input.note }}!{{ input.absent }}",
    gone: "{{ input.constructor }}",
    nested: { list: ["{{ input.absent }}", "{{ input.id }}", 1, null] },
  };
  expect(fillValue(args, { input: { id: "007", note: "$& {{ input.id }}" } })).toStrictEqual({
    id: "007",
    note: "$& {{ input.id }}!",
    nested: { list: ["007", 1, null] },
  });
});
