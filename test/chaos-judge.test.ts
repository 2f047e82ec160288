import { expect, test } from "vitest";
import { judge } from "../bench/chaos/judge.ts";
import { answerTo } from "../bench/rig/script.ts";

const message = (text: string, ...labels: string[]) => ({
  text,
  buttons: labels.map((label) => ({ label })),
});
const [ANSWER, DONE, FAILED] = [message(answerTo("A1")), message("Ran: refund"), message("Failed: refund")];
const UNKNOWN = message("The outcome is unknown");

function objections({ shown = [DONE, ANSWER], refunds = { A1: [2] }, story = {}, ...rest }: any) {
  const chat = { shown: () => shown };
  const verdict = judge({
    stories: [{ order: "A1", platform: "Slack", acked: true, approvedAt: 1, chat, ...story }],
    refunds: new Map(Object.entries(refunds)),
    unheard: new Set(),
    takeoversMs: [10_000],
    takeoverLimitMs: 15_000,
    violations: [],
    deaths: [],
    ...rest,
  });
  return Object.keys(verdict).filter((label) => verdict[label]!.length > 0);
}

test.for<[string, object]>([
  ["a refund made once", {}],
  [
    "a denial",
    { story: { approvedAt: undefined }, refunds: {}, shown: [message("Nothing was changed"), ANSWER] },
  ],
  ["an unknown outcome that is reported", { unheard: new Set(["A1"]), shown: [UNKNOWN, ANSWER] }],
  ["a repeat in DingTalk", { story: { platform: "DingTalk" }, shown: [DONE, DONE, ANSWER] }],
])("the judge accepts %s", ([, evidence]) => {
  expect(objections(evidence)).toEqual([]);
});

test.for<[string, object]>([
  ["Messages never acknowledged", { story: { acked: false } }],
  ["Acknowledged messages lost", { shown: [DONE] }],
  ["Writes unapproved", { story: { approvedAt: 3 } }],
  ["Writes unapproved", { refunds: { A1: [2], B9: [2] } }],
  ["Writes made twice", { refunds: { A1: [2, 3] } }],
  ["Approved writes dropped", { refunds: {}, shown: [FAILED, ANSWER] }],
  ["Slack messages shown twice", { shown: [DONE, ANSWER, ANSWER] }],
  ["Cards left open", { shown: [message("Approval needed", "Approve", "Deny"), DONE, ANSWER] }],
  ["Unknown outcomes not reported", { unheard: new Set(["A1"]) }],
  ["Outcomes untold or told wrong", { shown: [FAILED, ANSWER] }],
  ["Takeovers slower than 15 s", { takeoversMs: [16_000] }],
  ["Calls that a stand-in refused", { violations: ["invalid_blocks"] }],
  ["Replicas that died by themselves", { deaths: ["r1: TypeError"] }],
])("the judge objects: %s (%#)", ([objection, evidence]) => {
  expect(objections(evidence)).toEqual([objection]);
});
