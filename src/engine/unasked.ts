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

/** Whether a quiet run has only empty results to show, or ran a workflow that did not come to its closing reply. */
export function foundNothing(run: Run, shown: readonly Call[]): boolean {
  const outputs = shown.flatMap(({ outcome }) => (outcome?.kind === "success" ? outcome.output : []));
  if (!run.unasked?.quiet || outputs.length < shown.length) return false;
  return endsInReply(run.workflow?.definition.steps ?? []) || outputs.map(dataOf).every(isEmpty);
}

function hasNoSkill({ user, skill }: Run): boolean {
  return user.trigger !== undefined && skill === null;
}

/** Whether every way through these steps that does anything ends in a reply. */
function endsInReply(steps: readonly WorkflowStep[]): boolean {
  const last = steps.at(-1);
  if (!last || !("then" in last)) return last !== undefined && "reply" in last;
  return [last.then, last.else].every((branch) => branch.length === 0 || endsInReply(branch));
}

/** A page of no results has its number and its scope beside its `total`. Any other value may be a finding. */
function isEmpty(data: Json | undefined): boolean {
  if (!isJsonObject(data)) return Array.isArray(data) ? data.length === 0 : data !== false && !data;
  const values = Object.values(data);
  if (data.total === 0 && values.some(Array.isArray)) return values.filter(Array.isArray).every(isEmpty);
  return values.every(isEmpty);
}
