import { evaluate, fillText, fillValue, holds, type Scope } from "../../expressions/template.ts";
import type { Json, JsonObject } from "../../json/json.ts";
import { messageOf } from "../../runtime/errors.ts";
import type { WorkflowLoop, WorkflowStep } from "../../skills/skill.ts";
import { callsOf, type Outcome, type Run, type StartedWorkflow } from "../../store/records/run.ts";
import type { Language } from "../../text/language.ts";
import { ASK_USER } from "../../tools/own-names.ts";
import { dataOf } from "../../tools/tool.ts";
import { markdownOf } from "./workflow-values.ts";

type Wanted = { tool: string; args: JsonObject };

type Stop =
  | { kind: "reply"; template: string; scope: Scope }
  | { kind: "handOver"; skill: string }
  | { kind: "failed"; why: string };

/** Yields the calls of one turn, and is given their outcomes. It returns null when it has run out of steps. */
type Walk = Generator<Wanted[], Stop | null, (Outcome | null)[]>;

export type Position =
  | { kind: "calls"; calls: Wanted[] }
  | { kind: "reply"; markdown: string }
  | { kind: "handOver"; skill: string }
  /** It has run out of steps, or its last call failed. */
  | { kind: "end" }
  | { kind: "broken"; why: string };

/**
 * Where a workflow stands. It is walked from the top each time, over the stored results and with the
 * time at which the run began, so it takes the same branches after a wait or a restart.
 */
export function positionOf(
  run: Run,
  workflow: StartedWorkflow,
  language: Language,
  mostCalls: number,
): Position {
  const { id, name, email = "" } = run.user;
  const { input, tools = [] } = workflow;
  const scope = { input, tools, steps: {}, user: { id, name, email }, language, now: run.createdAt };
  const taken = run.turns
    .filter(({ index, author }) => index >= (workflow.fromTurn ?? 0) && author === "workflow")
    .map((turn) => callsOf(run, turn).map(({ outcome }) => outcome))
    .filter((outcomes) => outcomes.length > 0);
  try {
    const walking = walk(workflow.definition.steps, scope, workflow.direct);
    let next = walking.next([]);
    for (const outcomes of taken) if (!next.done) next = walking.next(outcomes);
    if (next.done) return positionAt(next.value);
    if (next.value.length <= mostCalls) return { kind: "calls", calls: next.value };
    const why = `a loop would make ${next.value.length} calls at once, and limits.callsPerTurn allows ${mostCalls}`;
    return { kind: "broken", why };
  } catch (error) {
    return { kind: "broken", why: messageOf(error) };
  }
}

function positionAt(stop: Stop | null): Position {
  if (!stop || stop.kind === "failed") return { kind: "end" };
  if (stop.kind === "handOver") return stop;
  return { kind: "reply", markdown: fillText(stop.template, stop.scope, markdownOf) };
}

/** With `asWritten`, arguments are no templates. */
function* walk(steps: readonly WorkflowStep[], scope: Scope, asWritten = false): Walk {
  for (const step of steps) {
    const applies = step.if === undefined || holds(step.if, scope);
    if ("then" in step) {
      const stop = yield* walk(applies ? step.then : step.else, scope);
      if (stop) return stop;
    } else if (!applies) continue;
    else if ("skill" in step) return { kind: "handOver", skill: step.skill };
    else if ("reply" in step) {
      const template = step.reply[scope.language as Language] ?? Object.values(step.reply)[0] ?? "";
      return { kind: "reply", template, scope };
    } else if ("for" in step) yield* loop(step, scope);
    else {
      const { tool, args } = "ask" in step ? { tool: ASK_USER, args: step.ask } : step;
      const [outcome] = yield [{ tool, args: asWritten ? args : (fillValue(args, scope) as JsonObject) }];
      if (outcome?.kind !== "success") return { kind: "failed", why: outcome?.why ?? "" };
      if (step.id) scope.steps[step.id] = dataOf(outcome.output);
    }
  }
  return null;
}

/** The items go side by side, so that their writes share a turn and a card. A failure ends only its own item. */
function* loop(step: WorkflowLoop, outer: Scope): Walk {
  const items = evaluate(step.for, outer);
  if (!Array.isArray(items)) throw new Error(`"${step.for}" gave no list`);
  const passes = items.map((item) => {
    const scope = { ...outer, steps: { ...outer.steps }, item };
    const walking = walk(step.do, scope);
    return { scope, walking, next: walking.next([]) };
  });
  while (passes.some(({ next }) => !next.done)) {
    const outcomes = [...(yield passes.flatMap(({ next }) => (next.done ? [] : next.value)))];
    for (const pass of passes)
      if (!pass.next.done) pass.next = pass.walking.next(outcomes.splice(0, pass.next.value.length));
  }
  const results = passes.map(({ scope: { item, steps }, next: { value: stop } }): Json => {
    const own = Object.entries(steps).filter(([id]) => !Object.hasOwn(outer.steps, id));
    const why = stop && "why" in stop ? stop.why : "";
    return { item, ok: !stop, why, steps: Object.fromEntries(own) };
  });
  if (step.id) outer.steps[step.id] = results;
  return null;
}
