import { expect, test } from "vitest";
import { z } from "zod";
import { rulingOnAnswers } from "../../src/gate/policy/answers.ts";
import { policyKeys } from "../../src/gate/policy/config.ts";

const user = { id: "slack:U1", name: "Mei", email: "", person: "mei", roles: ["support"] };
const finance = { approvers: ["finance"] };
const lead = { approvers: ["lead"] };
const allow = { action: "allow" };
const refuse = { action: "refuse" };

test.for<[string, object[], object, string]>([
  ["a limit that allows", [{ when: "args.amount <= 100", ...allow }], { sum: 5 }, "requester"],
  ["a limit that asks", [{ when: "args.amount > 100", ...finance }, allow], { sum: 5 }, "finance"],
  ["a milder band first", [{ when: "args.amount <= 100" }, finance], { sum: 5 }, "finance"],
  ["an optional argument", [{ when: "has(args.vip)", ...finance }, allow], { note: "x" }, "finance"],
  ["one with a fallback", [{ when: "args.?n.orValue(0) > 1", ...finance }, allow], { note: "x" }, "finance"],
  ["the larger quorum", [{ when: "args.amount > 9", ...finance, quorum: 2 }, finance], { n: 1 }, "finance×2"],
  ["a ceiling, by name", [{ when: "args.amount > 100", ...refuse }, allow], { amount: 500 }, "refuse"],
  ["a ceiling, by another name", [{ when: "args.amount > 100", ...refuse }, allow], { sum: 500 }, "admin"],
  ["a ceiling over a band", [{ when: "args.amount > 100", ...refuse }, finance], { sum: 500 }, "finance"],
  ["an answer of another type", [{ when: "args.amount <= 100", ...allow }], { amount: "x" }, "requester"],
  [
    "others' limit",
    [{ when: "args.amount > 1 && 'intern' in user.roles", ...finance }, allow],
    { n: 1 },
    "allow",
  ],
  ["two groups", [{ when: "args.amount <= 1000", ...lead }, finance], { sum: 50000 }, "admin"],
  ["two groups, the higher first", [{ when: "args.amount > 9", ...finance }, lead], { sum: 50000 }, "admin"],
  [
    "two groups, the lower in pairs",
    [{ when: "args.amount < 9", ...lead, quorum: 2 }, finance],
    { n: 1 },
    "admin×2",
  ],
  [
    "a group in both bands",
    [{ when: "args.amount < 9", approvers: ["lead", "finance"] }, finance],
    { n: 1 },
    "finance",
  ],
  ["no condition", [allow], { amount: 500 }, "allow"],
])("a write of 5 with an answer, under %s", ([, rules, values, expected]) => {
  const { policy } = z
    .object(policyKeys)
    .parse({ policy: rules.map((rule) => ({ tool: "refund", ...rule })) });
  const args = { amount: 5 };
  const call = { tool: "refund", effect: "write", args, skill: "", user, now: new Date(0) } as const;
  const ruling = rulingOnAnswers(policy, call, { args, dialogue: { given: [{ values }] } as any });
  const { approvers, quorum } =
    ruling.kind === "ask" ? ruling.terms : { approvers: [ruling.kind], quorum: 1 };
  expect(`${approvers}${quorum > 1 ? `×${quorum}` : ""}`).toBe(expected);
});
