import fc from "fast-check";
import { expect, test } from "vitest";
import { newCode } from "../../src/core/approval.ts";
import { MAX_ATTEMPTS, nextStep, roundsOf } from "../../src/core/next-step.ts";
import { parseDecision } from "../../src/core/typed-decision.ts";

const limits = { rounds: 3, runTokens: 1e9, runTime: 1e9 };
const success = { kind: "success", output: { text: "" } };

/** Plays the worker, the people and the tools, with each choice drawn from `dice`. */
function play(dice: Iterator<number>) {
  const roll = (sides: number) => dice.next().value % sides;
  const run: any = { opened: false, turns: [], calls: [], workflow: null, workedMs: 0 };
  const sends = new Map<any, number>();
  const settle = (call: any, outcome: object = success) => Object.assign(call, { state: "settled", outcome });

  for (let steps = 0; steps < 500; steps++) {
    const step: any = nextStep(run, limits);
    const { call } = step;
    if (step.kind === "finish" || (step.kind === "think" && step.last)) return { run, sends };
    if (step.kind === "open") run.opened = true;
    if (step.kind === "think") {
      expect(run.calls.every(({ state }: any) => state === "settled")).toBe(true);
      const turn = run.turns.push({ index: run.turns.length, inputTokens: 0, outputTokens: 0 }) - 1;
      for (let n = roll(4); n > 0; n--) run.calls.push({ turn, request: {}, state: "proposed", attempts: 0 });
    }
    if (step.kind === "check") {
      call.plan = { effect: roll(2) ? "read" : "write", repeatable: roll(2) === 1 };
      Object.assign(
        call,
        call.plan.effect === "read" ? { state: "ready" } : { state: "awaiting", approval: {} },
      );
    }
    if (step.kind === "resume") {
      if (call.approval.verdict === "approved") call.state = "ready";
      else settle(call, { kind: "failure" });
    }
    if (step.kind === "read") {
      for (const read of step.calls) expect(settle(read).plan.effect).toBe("read");
    }
    if (step.kind === "write") {
      expect(call.approval.verdict).toBe("approved");
      expect(call.reported).toBeUndefined();
      Object.assign(call, { state: "started", attempts: call.attempts + 1 });
      // A crash may come before the write is sent, or before it reports.
      const fate = roll(3);
      if (fate > 0) sends.set(call, (sends.get(call) ?? 0) + 1);
      if (fate > 1) call.reported = success;
    }
    if (step.kind === "settle") settle(call);
    if (step.kind === "markUnknown") call.state = "unknown";
    if (step.kind === "wait") {
      const open = run.calls.filter(
        (each: any) => each.state === "unknown" || (each.approval && !each.approval.verdict),
      );
      const chosen = open[roll(open.length)];
      if (chosen.state === "unknown") chosen.reported = success;
      else chosen.approval.verdict = ["approved", "approved", "denied", "expired", "voided"][roll(5)];
    }
  }
  throw new Error("The run did not end.");
}

test("whatever people, tools and crashes do, a write needs approval, is not repeated, and the run ends", () => {
  fc.assert(
    fc.property(fc.infiniteStream(fc.nat()), (dice) => {
      const { run, sends } = play(dice[Symbol.iterator]());
      for (const [call, times] of sends)
        expect(times).toBeLessThanOrEqual(call.plan.repeatable ? MAX_ATTEMPTS : 1);
      expect(roundsOf(run)).toBeLessThanOrEqual(limits.rounds);
    }),
    { seed: 2, numRuns: 1000 },
  );
});

test("every code can be typed back, and a sentence is never a decision", () => {
  fc.assert(
    fc.property(fc.infiniteStream(fc.nat()), (dice) => {
      const code = newCode((limit) => dice.next().value % limit);
      expect(parseDecision(` Approve ${code.toLowerCase()} `)).toEqual({ action: "approve", code });
      expect(parseDecision(`拒绝${code}。`)).toEqual({ action: "deny", code });
      expect(parseDecision(`do not approve ${code}`)).toBeNull();
    }),
    { seed: 3 },
  );
  for (const text of ["approve", "approve refund", "approve 123456"]) expect(parseDecision(text)).toBeNull();
});

test.for([
  ["deny K7QM2X wrong order, sorry", { action: "deny", values: { reason: "wrong order, sorry" } }],
  ["同意 ｋ７ＱＭ２Ｘ", { action: "approve" }],
  ["not-happened K7QM2X", { action: "notHappened" }],
  [
    'edit K7QM2X amount=1,400, note="a b=c" to=Ann Lee',
    { action: "edit", values: { amount: "1,400", note: "a b=c", to: "Ann Lee" } },
  ],
  [
    "修改 K7QM2X amount＝400，note=“先退一半”",
    { action: "edit", values: { amount: "400", note: "先退一半" } },
  ],
  ["edit K7QM2X make it 400", { action: "edit" }],
] as const)("reads %s", ([text, decision]) => {
  expect(parseDecision(text)).toEqual({ ...decision, code: "K7QM2X" });
  expect(parseDecision("approve K7QM2X if it is under 500")).toBeNull();
});
