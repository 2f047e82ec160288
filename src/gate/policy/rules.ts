import type { JsonObject } from "../../json/json.ts";
import { messageOf } from "../../runtime/errors.ts";
import type { Terms } from "../../store/records/wait.ts";
import { wildcard } from "../../text/pattern.ts";
import type { Effect, Tool } from "../../tools/tool.ts";
import { type Cap, REQUESTER, type Rule } from "./config.ts";

export interface Asker {
  id: string;
  name: string;
  email: string;
  person: string;
  roles: string[];
}

export interface Case {
  tool: string;
  effect: Effect;
  args: JsonObject;
  skill: string;
  user: Asker;
  now: Date;
  /** The trigger that asks, if one does. */
  trigger?: string;
  /** Its tool is `personal`. */
  personal?: boolean;
}

export type Ruling =
  | { kind: "allow"; rule: string | null }
  | { kind: "ask"; terms: Terms; expiresIn: number | undefined }
  | { kind: "refuse"; rule: string; reason: string | undefined }
  | { kind: "broken"; rule: string; why: string };

/** What a rule that matches says. */
export type SoundRuling = Exclude<Ruling, { kind: "broken" }>;

export const ASK_REQUESTER: Terms = { approvers: [REQUESTER], quorum: 1, rule: null };

/** The first matching rule decides. One that cannot be evaluated decides too, by refusing. */
export function rulingFor(rules: readonly Rule[], call: Case): Ruling {
  const { tool, trigger, personal, ...variables } = call;
  let isAllowedToPerson = false;
  for (const [index, entry] of rules.entries()) {
    if (!isAbout(entry, call) || (isAllowedToPerson && !entry.trigger)) continue;
    const rule = labelOf(entry, index);
    try {
      const matches = entry.when ? entry.when.evaluate(variables) : true;
      if (typeof matches !== "boolean")
        return { kind: "broken", rule, why: "it gave neither true nor false" };
      if (!matches) continue;
    } catch (error) {
      return { kind: "broken", rule, why: messageOf(error) };
    }
    if (!allowsOnlyPerson(entry, call)) return rulingOn(entry, index, call);
    // The person is asked, unless a rule for the trigger says otherwise.
    isAllowedToPerson = true;
  }
  return defaultRuling(call.effect);
}

/** Whether the rule is about this call, whatever its `when` then says. */
export function isAbout(rule: Rule, { tool: name, effect, trigger, personal }: Case): boolean {
  return governs(rule, { name, effect, personal }) && (rule.trigger?.includes(trigger ?? "") ?? true);
}

/** What a rule lets a person write unasked, it lets no trigger write unless it names it. */
export function allowsOnlyPerson(rule: Rule, { effect, trigger }: Pick<Case, "effect" | "trigger">): boolean {
  return rule.action === "allow" && !rule.trigger && effect === "write" && trigger !== undefined;
}

/** No rule lets a `personal` tool run unasked. */
export function rulingOn(
  entry: Rule,
  index: number,
  { effect, personal }: Pick<Case, "effect" | "personal">,
): SoundRuling {
  return entry.action === "allow" && personal ? defaultRuling(effect) : rulingOf(entry, index);
}

function rulingOf(entry: Rule, index: number): SoundRuling {
  const rule = labelOf(entry, index);
  if (entry.action === "allow") return { kind: "allow", rule };
  if (entry.action === "refuse") return { kind: "refuse", rule, reason: entry.reason };
  const { approvers = [REQUESTER], quorum = 1, expiresIn } = entry;
  return { kind: "ask", terms: { approvers, quorum, rule }, expiresIn };
}

/** Where no rule matches. */
export function defaultRuling(effect: Effect): SoundRuling {
  return effect === "read"
    ? { kind: "allow", rule: null }
    : { kind: "ask", terms: ASK_REQUESTER, expiresIn: undefined };
}

/** Roles may cost a look-up, so they are fetched only for rules that could read them. */
export function needsRoles(rules: readonly Rule[], tool: Governed): boolean {
  const readsRoles = /\buser\b(?!\s*\.\s*(id|name|email|person)\b)/;
  return rules.some((rule) => governs(rule, tool) && readsRoles.test(rule.when?.source ?? ""));
}

function labelOf({ name, when, tool, effect, trigger }: Rule, index: number): string {
  const scope = effect ? [...tool.filter((each) => each !== "*"), `effect: ${effect}`] : tool;
  const whose = trigger?.map((each) => `trigger: ${each}`) ?? [];
  return `#${index + 1} (${name ?? when?.source ?? [...scope, ...whose].join(", ")})`;
}

export type Governed = Pick<Tool, "name" | "effect" | "personal">;

/** Whether the rule is about this tool, whatever its `when` then says. */
export function governs(
  rule: Pick<Rule, "tool" | "effect"> & Partial<Pick<Rule, "action">>,
  { name, effect, personal }: Governed,
): boolean {
  // A rule for every write must not show someone's private note to its approvers.
  if (personal && rule.action === "ask") return rule.tool.includes(name);
  return (rule.effect ?? effect) === effect && covers(rule.tool, name);
}

/** `*` stands for any run of characters. */
export function covers(patterns: readonly string[], tool: string): boolean {
  return patterns.some((pattern) => wildcard(pattern).test(tool));
}

export function isGroup(identity: string): boolean {
  return /^[\w-]+:(group|role):/.test(identity);
}

export type Excess = { cap: Cap } & (
  | { kind: "count" | "total"; used: number }
  | { kind: "broken"; why: string }
);

/** How one more write would break a cap, given the arguments of those that count towards it. */
export function excessOver(cap: Cap, earlier: readonly JsonObject[], args: JsonObject): Excess | null {
  if (cap.count !== undefined && earlier.length >= cap.count)
    return { cap, kind: "count", used: earlier.length };
  if (cap.total === undefined) return null;
  // In millionths, so that 0.1 and 0.2 make 0.3.
  const amountOf = (of: JsonObject): number => {
    const given = cap.amount?.evaluate({ args: of });
    const amount = typeof given === "bigint" ? Number(given) : given;
    // A negative amount would make room for more.
    if (typeof amount !== "number" || !(amount >= 0))
      throw new Error("the amount is not a number of 0 or more");
    return Math.round(amount * 1e6);
  };
  try {
    const used = earlier.reduce<number>((sum, each) => sum + amountOf(each), 0);
    return used + amountOf(args) > Math.round(cap.total * 1e6)
      ? { cap, kind: "total", used: used / 1e6 }
      : null;
  } catch (error) {
    return { cap, kind: "broken", why: messageOf(error) };
  }
}
