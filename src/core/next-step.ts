import type { Limits } from "./limits.ts";
import { type Call, callsOf, isSwitch, needsPerson, type Run } from "./run.ts";
import type { WorkflowStep } from "./skill.ts";

/** How often a write that is declared idempotent is sent before its outcome counts as unknown. */
export const MAX_ATTEMPTS = 3;

export type Ending =
  /** The model's last turn is the answer. */
  | "answered"
  /** The tools' own presentations are the answer. */
  | "presented"
  | "expired"
  | "out_of_time"
  | "out_of_tokens";

export type Step =
  | { kind: "open" }
  | { kind: "check"; call: Call }
  /** Its approval has a verdict. */
  | { kind: "resume"; call: Call }
  | { kind: "read"; calls: Call[] }
  | { kind: "write"; call: Call }
  /** A write has reported its result. */
  | { kind: "settle"; call: Call }
  | { kind: "markUnknown"; call: Call }
  | { kind: "wait" }
  | { kind: "propose"; step: WorkflowStep }
  /** The last turn is offered no tools. */
  | { kind: "think"; last: boolean }
  | { kind: "finish"; ending: Ending };

type RunLimits = Pick<Limits, "rounds" | "runTokens" | "runTime">;

/** Starting, resuming after an approval and recovering from a crash all follow from the rows alone. */
export function nextStep(run: Run, limits: RunLimits): Step {
  if (!run.opened) return { kind: "open" };
  const forCalls = stepForCalls(run.calls);
  if (forCalls) return forCalls;
  if (run.calls.some(needsPerson)) return { kind: "wait" };

  const turn = run.turns.at(-1);
  const calls = turn ? callsOf(run, turn) : [];
  // Asked again, a model would post a new card for people who ignored the last one.
  if (calls.some((call) => call.approval?.verdict === "expired"))
    return { kind: "finish", ending: "expired" };
  if (run.workflow) {
    const done = run.turns.filter(({ author }) => author === "workflow").length;
    const failed = turn?.author === "workflow" && calls.some((call) => call.outcome?.kind === "failure");
    const step = failed ? undefined : run.workflow.definition.steps[done];
    return step ? { kind: "propose", step } : { kind: "finish", ending: "presented" };
  }
  if (turn && calls.length === 0) return { kind: "finish", ending: "answered" };
  if (calls.some((call) => call.plan?.final && call.outcome?.kind === "success")) {
    return { kind: "finish", ending: "presented" };
  }
  if (run.workedMs >= limits.runTime) return { kind: "finish", ending: "out_of_time" };
  if (tokensOf(run) >= limits.runTokens) return { kind: "finish", ending: "out_of_tokens" };
  return { kind: "think", last: roundsOf(run) >= limits.rounds };
}

/** Whether nothing can happen to the run until a person acts. */
export function isWaiting(run: Run): boolean {
  return run.calls.some(needsPerson) && !stepForCalls(run.calls);
}

/** Turns that used a tool. Choosing a skill is not one, and has a limit of its own. */
export function roundsOf(run: Run): number {
  return run.turns.filter((turn) => !callsOf(run, turn).every(isSwitch)).length;
}

function tokensOf(run: Run): number {
  return run.turns.reduce((sum, turn) => sum + turn.inputTokens + turn.outputTokens, 0);
}

function stepForCalls(calls: readonly Call[]): Step | null {
  for (const call of calls) {
    if (call.state === "proposed") return { kind: "check", call };
    if (call.state === "awaiting" && call.approval?.verdict) return { kind: "resume", call };
    if (call.state !== "started" && call.state !== "unknown") continue;
    if (call.reported) return { kind: "settle", call };
    if (call.state === "started") {
      return { kind: call.plan?.repeatable && call.attempts < MAX_ATTEMPTS ? "write" : "markUnknown", call };
    }
  }
  const ready = calls.filter((call) => call.state === "ready");
  const reads = ready.filter((call) => call.plan?.effect === "read");
  if (reads.length > 0) return { kind: "read", calls: reads };
  return ready[0] ? { kind: "write", call: ready[0] } : null;
}
