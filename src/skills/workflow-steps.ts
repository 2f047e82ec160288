import { z } from "zod";
import { compile, JUST_AN_INPUT, PLACEHOLDER } from "../expressions/template.ts";
import type { JsonObject } from "../json/json.ts";
import { messageOf } from "../runtime/errors.ts";
import { LANGUAGES } from "../text/language.ts";
import type { Skill, Workflow, WorkflowStep } from "./skill.ts";
import { listsTool } from "./tool-names.ts";

export type Path = readonly PropertyKey[];
export type Complain = (path: Path, message: string, remedy: string, severity?: "warning") => void;

/** Each `error` in these shapes is the remedy for a value of the wrong kind. */
export const mapping = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> =>
  z.strictObject(shape, `The keys here are ${Object.keys(shape).join(", ")}.`);

export interface WrittenStep {
  id?: string;
  if?: string;
  tool?: string;
  args?: Record<string, unknown> | null;
  then?: WrittenStep[];
  else?: WrittenStep[];
  ask?: string | Record<string, unknown>;
  for?: string;
  do?: WrittenStep[];
  reply?: string | Partial<Record<string, string>>;
  skill?: string;
}

const ACTIONS = ["tool", "ask", "then", "for", "reply", "skill"] as const;
const LIST_STEPS = "List at least one step, as in `- tool: search_tickets`.";
const REMEDIES: Record<string, string> = {
  if: "Write a condition over input, steps, user, now and language, without {{ }}. Inputs are text: compare int(input.NAME) with a number.",
  for: 'Write a list without {{ }}, such as steps.ID.FIELD or input.NAME.split(" ").',
};
const text = z.string().trim().min(1);

export const stepsShape: z.ZodType<WrittenStep[]> = z.lazy(() =>
  z
    .array(
      mapping({
        tool: z.string("Name one of the skill's tools.").optional(),
        args: z.record(z.string(), z.json(), "Write the arguments as `name: value`.").nullish(),
        id: z
          .string("Give the step a name.")
          .regex(/^[A-Za-z_]\w*$/, "Use ASCII letters, digits and _.")
          .optional(),
        if: z.string("Write a CEL condition, in quotes.").optional(),
        then: stepsShape.optional(),
        else: stepsShape.optional(),
        ask: z
          .union(
            [text, mapping({ question: text, choices: z.json().optional(), fields: z.json().optional() })],
            "Write the question, or `question` with its `choices` or `fields`.",
          )
          .optional(),
        for: z.string("Write CEL that gives a list, such as steps.found.tickets.").optional(),
        do: stepsShape.optional(),
        reply: z
          .union(
            [text, z.partialRecord(z.enum(LANGUAGES), text)],
            "Write the text, or one under each of en and zh.",
          )
          .optional(),
        skill: z.string("Name a skill.").optional(),
      }),
      LIST_STEPS,
    )
    .min(1, LIST_STEPS),
);

interface Checking {
  skill: Skill;
  inputs: readonly string[];
  /** The ids of the steps so far, which reading a step adds to. */
  ids: string[];
  inLoop?: boolean;
  complain: Complain;
}

/** Turns steps as they are written into steps that can run, and reports what could only fail later. */
export function readSteps(written: readonly WrittenStep[], path: Path, checking: Checking): WorkflowStep[] {
  return written.map((step, at) => {
    const previous = written[at - 1];
    if (previous && previous.if === undefined && (previous.reply || previous.skill)) {
      checking.complain(
        [...path, at],
        "This step is never reached.",
        "Remove it, or give the step before it an `if`.",
      );
    }
    checkKeys(step, [...path, at], checking.complain);
    if (step.if !== undefined) checkExpression(step.if, [...path, at, "if"], checking, "bool");
    return { ...(step.if !== undefined && { if: step.if }), ...readAction(step, [...path, at], checking) };
  });
}

/** The skills that a workflow may hand over to. */
export function handoversOf({ steps }: Pick<Workflow, "steps">): string[] {
  return steps.flatMap((step) => {
    if ("then" in step) return handoversOf({ steps: [...step.then, ...step.else] });
    return "skill" in step ? step.skill : [];
  });
}

function checkKeys(step: WrittenStep, path: Path, complain: Complain): void {
  const actions = ACTIONS.filter((action) => step[action] !== undefined);
  if (actions.length !== 1) {
    const message =
      actions.length === 0
        ? '"tool" is missing or empty.'
        : `A step cannot have both ${actions.join(" and ")}.`;
    complain(path, message, `Give each step one of ${ACTIONS.join(", ")}.`);
  }
  for (const [key, partner] of [
    ["args", "tool"],
    ["id", actions.find((action) => action === "ask" || action === "for") ?? "tool"],
    ["for", "do"],
    ["do", "for"],
    ["else", "then"],
    ["then", "if"],
  ] as const) {
    if (actions.length === 1 && step[key] !== undefined && step[partner] === undefined) {
      complain(
        [...path, key],
        `"${key}" goes with "${partner}".`,
        `Add \`${partner}\`, or remove \`${key}\`.`,
      );
    }
  }
}

function readAction(step: WrittenStep, path: Path, checking: Checking): WorkflowStep {
  const { skill, ids, complain } = checking;
  if (step.then) {
    // Both branches may give a step the same id, and neither sees the other's.
    const [ifTrue, ifFalse] = [[...ids], [...ids]];
    const branches = {
      then: readSteps(step.then, [...path, "then"], { ...checking, ids: ifTrue }),
      else: readSteps(step.else ?? [], [...path, "else"], { ...checking, ids: ifFalse }),
    };
    ids.push(...ifTrue, ...ifFalse);
    return branches;
  }
  if (checking.inLoop && (step.skill ?? step.reply) !== undefined)
    complain(path, "A step inside a loop cannot end the workflow.", "Move it after the loop.");
  if (step.ask !== undefined) {
    checkTemplates(step.ask, [...path, "ask"], checking);
    const ask = typeof step.ask === "string" ? { question: step.ask } : (step.ask as JsonObject);
    return { ask, ...readId(step, path, checking) };
  }
  if (step.for !== undefined) {
    checkExpression(step.for, [...path, "for"], checking);
    const each = readSteps(step.do ?? [], [...path, "do"], { ...checking, ids: [...ids], inLoop: true });
    return { for: step.for, do: each, ...readId(step, path, checking) };
  }
  if (step.skill !== undefined) return { skill: step.skill.replace(/^\//, "") };
  if (step.reply !== undefined) {
    checkTemplates(step.reply, [...path, "reply"], checking);
    return { reply: typeof step.reply === "string" ? { en: step.reply } : step.reply };
  }
  const { tool = "" } = step;
  if (tool && !listsTool(skill, tool)) {
    const remedy = "Add it to `tools` in SKILL.md, spelled the same way, and do not disallow it.";
    complain([...path, "tool"], `The skill may not use "${tool}".`, remedy);
  }
  checkTemplates(step.args, [...path, "args"], checking);
  return { tool, args: (step.args ?? {}) as JsonObject, ...readId(step, path, checking) };
}

function readId({ id }: WrittenStep, path: Path, { ids, complain }: Checking): { id?: string } {
  if (!id) return {};
  if (ids.includes(id)) complain([...path, "id"], `Two steps are called "${id}".`, "Rename one.");
  ids.push(id);
  return { id };
}

function checkTemplates(value: unknown, path: Path, checking: Checking): void {
  if (typeof value === "object" && value !== null) {
    for (const [key, item] of Object.entries(value)) checkTemplates(item, [...path, key], checking);
  } else if (typeof value === "string") {
    for (const [, source = ""] of value.matchAll(PLACEHOLDER)) checkExpression(source, path, checking);
    if (value.replace(PLACEHOLDER, " ").includes("{{"))
      checking.complain(path, "A {{ is never closed.", "End it with }}.");
  }
}

function checkExpression(
  source: string,
  path: Path,
  { inputs, ids, inLoop = false, complain }: Checking,
  type?: string,
): void {
  try {
    const flaws = type || !JUST_AN_INPUT.test(source) ? compile(source, type, inLoop).flaws : [];
    // Only a warning, since the workflow's other branches still work.
    for (const { message, remedy } of flaws)
      complain(path, `The workflow would stop here: ${message}.`, remedy, "warning");
  } catch (error) {
    const remedy =
      REMEDIES[String(path.at(-1))] ?? "Write it as {{ input.NAME }}, {{ steps.ID.FIELD }} or other CEL.";
    complain(path, `The expression is broken: ${messageOf(error)}.`, remedy);
    return;
  }
  const code = source.replace(/"[^"]*"|'[^']*'/g, '""');
  for (const [, scope, name = ""] of code.matchAll(/(?<![\w.])(input|steps)\s*\.\??\s*([\p{L}\p{N}_]+)/gu)) {
    const known = scope === "input" ? inputs : ids;
    if (known.includes(name)) continue;
    const others = known.length > 0 ? `, or use one of: ${[...new Set(known)].join(", ")}` : "";
    if (scope === "input")
      complain(path, `There is no input "${name}".`, `Add it under \`inputs\`${others}.`);
    else complain(path, `No earlier step is called "${name}".`, `Give one \`id: ${name}\`${others}.`);
  }
}
