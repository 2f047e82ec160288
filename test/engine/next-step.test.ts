import fc from "fast-check";
import { expect, test } from "vitest";
import { parseDecision } from "../../src/channel-api/typed-decision.ts";
import { isWaiting, MAX_ATTEMPTS, nextStep, roundsOf } from "../../src/engine/next-step.ts";
import { approvalOf, isInDoubt, midwayOf, openWaitOf } from "../../src/store/records/run.ts";
import { newCode } from "../../src/store/records/wait.ts";
import { wordingFor } from "../../src/text/wording/wording.ts";
import { WITHDRAW_CARD } from "../../src/tools/own-names.ts";
import { WAIT_KINDS } from "../../src/waits/kinds/index.ts";

const limits = { rounds: 3, runTokens: 1e9, runTime: 1e9 };
const words = wordingFor("en", "UTC");
const success = { kind: "success", output: { text: "" } };
const shortfall = { kind: "failure", need: {} };
const VERDICTS = ["approved", "approved", "approved", "edited", "denied", "withdrawn", "expired", "voided"];
const CALLED_OFF = ["recalled", "replaced", "passed"];
const ANSWERS = ["answered", "answered", "answered", "passed", "recalled", "expired", "voided"];

type Roll = (sides: number) => number;

const settle = (call: any, outcome: object = success) => Object.assign(call, { state: "settled", outcome });
function hold(call: any, kind: string) {
  expect(call.waits.filter(({ verdict }: any) => !verdict)).toEqual([]);
  call.waits.push({ kind, args: call.plan?.args });
  call.state = "waiting";
}
const cancel = (call: any) => Object.assign(openWaitOf(call) ?? {}, { verdict: "voided" });

/** What the worker and the tools do at each step, and what must hold when it comes. */
function workerFor(run: any, roll: Roll): Record<string, (step: any) => unknown> {
  /** A write that waited midway then reports, asks again, or is heard of no more. */
  function reply({ write, waits }: any, given: object | null) {
    write.midway.reply = given;
    const fate = roll(4);
    if (fate < 2) write.result = success;
    if (fate === 2 && given) write.midway = { id: waits.length };
  }
  return {
    open: () => Object.assign(run, { opened: true }),
    think() {
      expect(run.calls.every(({ state }: any) => state === "settled")).toBe(true);
      // A request that was called off has no further turn, unless a part of it ran.
      const last = run.calls.filter(({ turn }: any) => turn === run.turns.length - 1);
      if (!last.some(({ write }: any) => write))
        for (const { waits } of last) expect(CALLED_OFF).not.toContain(waits.at(-1)?.verdict);
      const turn = run.turns.push({ index: run.turns.length, inputTokens: 0, outputTokens: 0 }) - 1;
      for (let n = roll(4); n > 0; n--)
        run.calls.push({
          turn,
          request: { name: roll(8) ? "tool" : WITHDRAW_CARD },
          state: "proposed",
          waits: [],
          sends: 0,
        });
    },
    check({ call }) {
      if (call.request.name === WITHDRAW_CARD) return settle(call);
      const withdrawals = run.calls.filter(({ request }: any) => request.name === WITHDRAW_CARD);
      expect(withdrawals.filter(({ state }: any) => state !== "settled")).toEqual([]);
      if (roll(5) === 4) return hold(call, "question");
      call.plan = {
        tool: "shop__pay",
        effect: roll(3) ? "write" : "read",
        repeatable: roll(2) === 1,
        args: 0,
      };
      if (call.plan.effect === "read") call.state = "ready";
      else hold(call, "approval");
    },
    resume({ call, wait }) {
      // A real result outranks a person's word.
      expect(call.write?.result).toBeUndefined();
      const next = WAIT_KINDS[wait.kind].resume({ ...wait, requester: {} }, words, () => "");
      // Nobody may be told that nothing was changed by a write that was sent.
      if (midwayOf(call)) expect(next.kind).toBeOneOf(["go_on", "replay"]);
      else if (call.write)
        expect([wait.kind, next.kind]).toBeOneOf([
          ["unknown", "settle"],
          ["pause", "go_on"],
        ]);
      if (next.kind === "go_on") call.state = "ready";
      else if (next.kind === "replay" && call.plan?.effect === "write") hold(call, "approval");
      else if (next.kind === "replay") call.state = call.plan ? "ready" : "proposed";
      else if (next.kind !== "check_again") settle(call, { kind: "failure" });
      else {
        call.plan.args++;
        hold(call, "approval");
      }
    },
    read({ calls }) {
      for (const read of calls) {
        expect(read.plan.effect).toBe("read");
        if (roll(4) === 3) hold(read, "question");
        else settle(read);
      }
    },
    write({ call }) {
      expect(approvalOf(call)).toMatchObject({ verdict: "approved", args: call.plan.args });
      expect([call.state, call.write?.result, isInDoubt(call)]).toEqual(["ready", undefined, false]);
      if (run.paused) return hold(call, "pause");
      if (midwayOf(call)) {
        expect(call.waits.findLast(({ kind }: any) => kind !== "pause").verdict).toBe("approved");
        return reply(call, {});
      }
      call.write = { state: "started", attempts: (call.write?.attempts ?? 0) + 1 };
      // A crash may come before the write is sent, or before it reports.
      const fate = roll(7);
      if (fate === 1 || fate === 2 || fate > 4) call.sends++;
      if (fate > 4) call.write.midway = { id: call.waits.length };
      if (fate === 2) call.write.result = success;
      // A repeat that stops short says nothing about the attempt before it.
      if ((fate === 3 || fate === 4) && call.write.attempts === 1)
        call.write[fate === 3 ? "result" : "late"] = shortfall;
    },
    askMidway({ call, midway }) {
      call.plan.dialogue = { round: { midway: midway.id, withheld: roll(8) === 7 } };
      if (!call.plan.dialogue.round.withheld) hold(call, "question");
    },
    decline({ call }) {
      cancel(call);
      call.state = "ready";
      reply(call, null);
    },
    stopShort({ call }) {
      expect([call.sends, run.stopped, isInDoubt(call)]).toEqual([0, false, false]);
      call.write = undefined;
      hold(call, "question");
    },
    settle({ call, result }) {
      cancel(call);
      settle(call, result);
    },
    markUnknown({ call }) {
      expect([call.write.result, isInDoubt(call)]).toEqual([undefined, false]);
      cancel(call);
      // A crash may come between the two commits.
      if (roll(3) > 0) hold(call, "unknown");
    },
    drop({ call }) {
      expect([run.stopped, call.write]).toEqual([true, undefined]);
      cancel(call);
      settle(call, { kind: "failure" });
    },
  };
}

/** What people, or a late result, could do for the run just now. */
function remediesFor(run: any, roll: Roll): (() => unknown)[] {
  return run.calls.flatMap((call: any) => {
    const wait: any = openWaitOf(call);
    const late = isInDoubt(call) && call.state !== "settled" && !call.write.result;
    function end() {
      const verdicts = {
        approval: [...VERDICTS, "recalled", "replaced"],
        question: ANSWERS,
        unknown: ["happened", "notHappened"],
        pause: ["resumed"],
      }[wait.kind]!;
      wait.verdict = verdicts[roll(verdicts.length)];
      if (wait.verdict === "edited") wait.editedArgs = {};
      if (wait.kind === "pause") run.paused = false;
    }
    const lose = () => Object.assign(call.write.midway, { lost: "Its process died." });
    const report = () => Object.assign(call.write, { result: call.write.late ?? success });
    return [
      ...(wait ? [end] : []),
      ...(late ? [report] : []),
      ...(midwayOf(call) && roll(4) === 3 ? [lose] : []),
    ];
  });
}

/** Plays a run to its end. People may act between any two steps, and must when it waits. */
function play(roll: Roll, seen: Set<string>) {
  const run: any = {
    user: { id: "slack:U1" },
    opened: false,
    stopped: false,
    paused: false,
    turns: [],
    calls: [],
    workflow: null,
    workedMs: 0,
    otherTokens: 0,
  };
  const worker = workerFor(run, roll);
  for (let steps = 0; steps < 1000; steps++) {
    if (roll(60) === 59) run.stopped = true;
    if (roll(12) === 11) run.paused = !run.paused;
    const step: any = nextStep(run, limits);
    seen.add(step.kind).add(step.ending).add(step.wait?.verdict);
    expect(isWaiting(run)).toBe(step.kind === "wait");
    if (run.stopped)
      expect(["drop", "decline", "settle", "markUnknown", "resume", "wait", "finish"]).toContain(step.kind);
    if (step.kind === "finish" || (step.kind === "think" && step.last)) return run;
    if (step.kind !== "wait") worker[step.kind]!(step);

    const remedies = remediesFor(run, roll);
    if (step.kind === "wait") expect(remedies).not.toEqual([]);
    if (step.kind === "wait" || roll(5) === 4) remedies[roll(remedies.length)]?.();
  }
  throw new Error("The run did not end.");
}

test("whatever people, tools and crashes do, a write needs approval of its last arguments, is not repeated, and the run ends", () => {
  const seen = new Set<string>();
  fc.assert(
    fc.property(fc.noBias(fc.infiniteStream(fc.nat())), (dice) => {
      const run = play((sides) => dice.next().value % sides, seen);
      for (const { sends, plan, state } of run.calls) {
        expect(sends).toBeLessThanOrEqual(plan?.repeatable ? MAX_ATTEMPTS : 1);
        expect(state).toBe("settled");
      }
      expect(roundsOf(run)).toBeLessThanOrEqual(limits.rounds);
    }),
    { seed: 2, numRuns: 1000 },
  );
  const reached = [
    ...Object.keys(workerFor({}, () => 0)),
    ...CALLED_OFF,
    "resumed",
    "edited",
    "notHappened",
    "stopped",
    "expired",
    "answered",
  ];
  expect([...seen]).toEqual(expect.arrayContaining(reached));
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
