import { isJsonObject, type Json } from "../json/json.ts";
import type { WorkflowStep } from "../skills/skill.ts";
import { type Call, callsOf, type Run, type Turn } from "../store/records/run.ts";
import { dataOf } from "../tools/tool.ts";

// A run that a schedule or a trigger began.

/**
 * Whether a trigger's model has yet to choose a skill. It does so from the config's words alone, and may not change its
 * mind once it has seen the payload, so no payload can choose.
 */
export function isChoosingSkill(run: Run): boolean {
  return hasNoSkill(run) && !run.workflow && run.turns.every((turn) => callsOf(run, turn).length > 0);
}

/** Whether this turn only said that no skill fits, and so is no answer. */
export function choseNoSkill(run: Run, turn: Turn): boolean {
  return hasNoSkill(run) && turn === run.turns.find((each) => callsOf(run, each).length === 0);
}

export function hasFixedSkill(run: Run): boolean {
  return run.user.trigger !== undefined && !isChoosingSkill(run);
}

/** Whether a quiet run has only empty results to show, or ran a workflow that came to none of its replies. */
export function foundNothing(run: Run, shown: readonly Call[]): boolean {
  const outputs = shown.flatMap(({ outcome }) => (outcome?.kind === "success" ? outcome.output : []));
  if (!run.unasked?.quiet || outputs.length < shown.length) return false;
  return hasReply(run.workflow?.definition.steps ?? []) || outputs.map(dataOf).every(isEmpty);
}

/** Stands for a trigger where a person's id would give it their budget or their accounts. */
export function triggerIdOf(trigger: string): string {
  return `trigger:${trigger}`;
}

function hasNoSkill({ user, skill }: Run): boolean {
  return user.trigger !== undefined && skill === null;
}

function hasReply(steps: readonly WorkflowStep[]): boolean {
  return steps.some((step) => "reply" in step || ("then" in step && hasReply([...step.then, ...step.else])));
}

/** An object counts if it has lists, all of them empty, and nothing else but plain values such as a total. */
function isEmpty(data: Json): boolean {
  if (!isJsonObject(data)) return data === null || data === "" || (Array.isArray(data) && data.length === 0);
  const values = Object.values(data);
  const nested = values.filter((value) => Array.isArray(value) || isJsonObject(value));
  return values.length === 0 || (nested.length > 0 && nested.every((value) => isEmpty(value ?? null)));
}
