import type { Path } from "../../expressions/cel/tree.ts";
import type { Json, JsonObject } from "../../json/json.ts";
import { fieldAt } from "../../json/schema.ts";
import type { Tool } from "../../tools/tool.ts";
import type { Policy, Rule } from "./config.ts";
import { excessOver, governs } from "./rules.ts";

export type KnownTool = Pick<Tool, "name" | "effect" | "parameters">;

const NEGATIVES = [-1, -1e9];

/** The allow rules that a write can reach with a negative value for an argument that a band reads. */
export function missingFloors(
  { policy, caps }: Policy,
  tool: KnownTool,
): { index: number; amount: string }[] {
  if (tool.effect === "read") return [];
  const applies = (entry: Pick<Rule, "tool" | "effect">): boolean => governs(entry, tool);
  const isStopped = (args: JsonObject, earlier: Rule[]): boolean =>
    earlier.some((rule) => !rule.trigger && matches(rule, args) === true) ||
    caps.filter(applies).some((cap) => excessOver(cap, [], args)?.kind === "broken");

  return policy.flatMap((rule, index) => {
    if (rule.action !== "allow" || !applies(rule)) return [];
    const earlier = policy.slice(0, index).filter(applies);
    const amount = [...earlier, rule]
      .flatMap(({ when }) => when?.amounts ?? [])
      .find((path) =>
        negativesAt(path, tool).some((args) => matches(rule, args) !== false && !isStopped(args, earlier)),
      );
    return amount ? { index, amount: amount.join(".") } : [];
  });
}

/** Arguments that hold nothing but a negative amount. There are none if the tool's schema sets a floor. */
function negativesAt([variable, ...fields]: Path, { parameters }: KnownTool): JsonObject[] {
  const schema = variable === "args" ? fieldAt(parameters, fields) : undefined;
  if (!schema || Number(schema.minimum ?? schema.exclusiveMinimum) >= 0) return [];
  return NEGATIVES.map((number): Json => (schema.type === "string" ? `${number}` : number)).map(
    (value) => fields.reduceRight((inner, name) => ({ [name]: inner }), value) as JsonObject,
  );
}

/** Undefined where that depends on something else, such as who asks. */
function matches({ when }: Rule, args: JsonObject): unknown {
  try {
    return when ? when.evaluate({ args, effect: "write" }) : true;
  } catch {
    return undefined;
  }
}
