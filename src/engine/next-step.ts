import type { Limits } from "../runtime/limits.ts";
import { usesContent } from "../store/records/content.ts";
import type { Midway } from "../store/records/dialogue.ts";
import { isTurnedBack } from "../store/records/grounding.ts";
import {
  type Call,
  callsOf,
  isHandBack,
  isHeldBack,
  isInDoubt,
  isShortfall,
  isSwitch,
  midwayOf,
  type Outcome,
  openWaitOf,
  type Run,
  type Shortfall,
  type StartedWorkflow,
} from "../store/records/run.ts";
import type { Verdict, Wait } from "../store/records/wait.ts";
import { ASK_USER, WITHDRAW_CARD } from "../tools/own-names.ts";
import { choseNoSkill, hasFixedSkill } from "./unasked.ts";

/** How often a write that is declared idempotent is sent before its outcome counts as unknown. */
export const MAX_ATTEMPTS = 3;

/** So many turns may read stored content without using up a round. */
const FREE_PAGING_TURNS = 30;

const GOES_ON_MIDWAY: readonly Verdict[] = ["answered", "approved", "resumed"];

export type Ending =
  /** The model's last turn is the answer. */
  | "answered"
  /** The tools' own presentations are the answer. */
  | "presented"
  | "expired"
  | "stopped"
  | "out_of_time"
  | "out_of_tokens";

export type Step =
  | { kind: "open" }
  | { kind: "check"; call: Call }
  /** Its wait has ended. */
  | { kind: "resume"; call: Call; wait: Wait }
  | { kind: "read"; calls: Call[] }
  | { kind: "write"; call: Call }
  /** A write has reported its result. */
  | { kind: "settle"; call: Call; result: Outcome }
  /** A write has reported that it did nothing, and what it needs. */
  | { kind: "stopShort"; call: Call; result: Shortfall }
  /** A write that is under way has a new question, or is to go on without an answer. */
  | { kind: "askMidway" | "decline"; call: Call; midway: Midway }
  | { kind: "markUnknown"; call: Call }
  /** The run was stopped before this call was sent. */
  | { kind: "drop"; call: Call }
  /** The turn's calls have gone as far as they can, and the chat has not been told of these. */
  | { kind: "report"; calls: Call[] }
  | { kind: "wait" }
  | { kind: "followWorkflow"; workflow: StartedWorkflow }
  /** The last turn is offered no tools. */
  | { kind: "think"; last: boolean }
  | { kind: "finish"; ending: Ending };

type RunLimits = Pick<Limits, "rounds" | "runTokens" | "runTime">;

/** Starting, resuming after a wait and recovering from a crash all follow from the rows alone. */
export function nextStep(run: Run, limits: RunLimits): Step {
  if (!run.opened && !run.stopped) return { kind: "open" };
  const forCalls = stepForCalls(run);
  if (forCalls) return forCalls;
  if (run.calls.some(openWaitOf)) return { kind: "wait" };
  if (run.stopped) return { kind: "finish", ending: "stopped" };

  const turn = run.turns.at(-1);
  const calls = turn ? callsOf(run, turn) : [];
  // Asked again, a model would post a new card for people who ignored the last one.
  if (calls.some((call) => call.waits.at(-1)?.verdict === "expired"))
    return { kind: "finish", ending: "expired" };
  if (isCalledOff(calls)) return { kind: "finish", ending: "stopped" };
  if (run.workflow) return { kind: "followWorkflow", workflow: run.workflow };
  if (turn && calls.length === 0 && !isHandBack(run, turn) && !choseNoSkill(run, turn))
    return { kind: "finish", ending: "answered" };
  if (calls.some((call) => call.plan?.final && call.outcome?.kind === "success")) {
    return { kind: "finish", ending: "presented" };
  }
  if (run.workedMs >= limits.runTime) return { kind: "finish", ending: "out_of_time" };
  if (tokensOf(run) >= limits.runTokens) return { kind: "finish", ending: "out_of_tokens" };
  return { kind: "think", last: roundsOf(run) >= limits.rounds };
}

/** Whether nothing can happen to the run until a person acts. */
export function isWaiting(run: Run): boolean {
  return run.calls.some(openWaitOf) && !stepForCalls(run);
}

/** The model's turns that used a tool. Choosing a skill has a limit of its own, and a person paces their answers. */
export function roundsOf(run: Run): number {
  const rounds = run.turns
    .filter(({ author }) => author !== "workflow")
    .map((turn) =>
      callsOf(run, turn).filter((call) => !isSwitch(call) && !isAnswered(call) && !isTurnedBack(call)),
    )
    .filter((calls) => calls.length > 0);
  return (
    rounds.length - Math.min(FREE_PAGING_TURNS, rounds.filter((calls) => calls.every(usesContent)).length)
  );
}

export function maySwitch(run: Run, limits: Pick<Limits, "skillSwitches">): boolean {
  return !hasFixedSkill(run) && run.calls.filter(isSwitch).length < limits.skillSwitches;
}

/** Whether the asker called off all that the turn still waited for, or some of it and no change was made. */
function isCalledOff(calls: readonly Call[]): boolean {
  // Saying whether a write happened is no wish to go on.
  const waits = calls.flatMap((call) => call.waits).filter(({ kind }) => kind !== "unknown");
  const calledOff = waits.filter(({ verdict }) => ["passed", "recalled", "replaced"].includes(verdict ?? ""));
  const lastAt = Math.max(...calledOff.map(({ decidedAt }) => Number(decidedAt)));
  const wentOn =
    waits.some(({ decidedAt }) => Number(decidedAt) > lastAt) && calls.some(({ write }) => write);
  return calledOff.length > 0 && !wentOn;
}

function isAnswered({ request, waits }: Call): boolean {
  return request.name === ASK_USER && waits.at(-1)?.verdict === "answered";
}

export function tokensOf(run: Run): number {
  return run.turns.reduce((sum, turn) => sum + turn.inputTokens + turn.outputTokens, run.otherTokens);
}

function stepForCalls(run: Run): Step | null {
  const unsettled = run.calls.filter(({ state }) => state !== "settled");
  // What a turn may propose depends on its withdrawals, wherever the model put them.
  const withdrawals = unsettled.filter(({ request }) => request.name === WITHDRAW_CARD);
  for (const call of [...withdrawals, ...unsettled]) {
    const step = stepFor(run, call);
    if (step) return step;
  }
  const ready = unsettled.filter(({ state }) => state === "ready");
  const reads = ready.filter((call) => call.plan?.effect === "read");
  if (reads.length > 0) return { kind: "read", calls: reads };
  const next = ready.find((call) => !isHeldBack(call, unsettled));
  return next ? { kind: "write", call: next } : reportFor(run);
}

/**
 * An empty notice, as after the asker's own denial, does not cause a receipt by itself. It is included in the next
 * receipt, or in a last one once the turn is over, if any of the turn's writes was sent.
 */
function reportFor({ calls }: Run): Step | null {
  const turn = calls.filter((call) => call.turn === calls.at(-1)?.turn);
  const owed = turn.filter(({ notice }) => notice);
  const roundsOff = turn.every(({ state }) => state === "settled") && turn.some(({ write }) => write);
  return owed.some(({ notice }) => notice?.kind === "news" || roundsOff)
    ? { kind: "report", calls: owed }
    : null;
}

function stepFor({ stopped }: Run, call: Call): Step | null {
  const { state, plan, write } = call;
  const wait = state === "waiting" ? call.waits.at(-1) : undefined;
  if (write?.result) {
    const { result } = write;
    // Once people have been asked what became of it, or have stopped it, it is not sent again unbidden.
    const mayGoOn = isShortfall(result) && state === "ready" && !stopped;
    return mayGoOn ? { kind: "stopShort", call, result } : { kind: "settle", call, result };
  }
  const midway = midwayOf(call);
  if (midway) return stepMidway(call, midway, stopped);
  // It was sent, no result came, and nobody has been asked yet. A restore marks it unknown or voids its wait.
  if (write && !isInDoubt(call)) {
    const mayRepeat = plan?.repeatable && write.state === "started" && write.attempts < MAX_ATTEMPTS;
    // A repeat would ask again what has been answered, or declined.
    if (!mayRepeat || stopped || write.midway || wait?.verdict === "voided")
      return { kind: "markUnknown", call };
  }
  if (!write && stopped) return { kind: "drop", call };
  if (wait) return wait.verdict ? { kind: "resume", call, wait } : null;
  // Only a write that may be repeated gets this far.
  if (write) return { kind: "write", call };
  return state === "proposed" ? { kind: "check", call } : null;
}

/** Such a write cannot be called off, so whatever would end another call only keeps the answer from it. */
function stepMidway(call: Call, midway: Midway, stopped: boolean): Step | null {
  const round = call.plan?.dialogue?.round;
  const wait = call.state === "waiting" ? call.waits.at(-1) : undefined;
  if (!stopped && round?.midway !== midway.id) return { kind: "askMidway", call, midway };
  if (stopped || round?.withheld || (wait?.verdict && !GOES_ON_MIDWAY.includes(wait.verdict)))
    return { kind: "decline", call, midway };
  if (wait) return wait.verdict ? { kind: "resume", call, wait } : null;
  return { kind: "write", call };
}
