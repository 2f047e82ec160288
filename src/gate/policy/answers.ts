import { argsAsAnswered } from "../../store/records/dialogue.ts";
import type { Plan } from "../../store/records/run.ts";
import { ADMIN, REQUESTER, type Rule } from "./config.ts";
import { allowsOnlyPerson, type Case, isAbout, type Ruling, rulingFor, rulingOn } from "./rules.ts";

// An answer to a write's question may stand in for any of its arguments, under any name.

type Answered = Pick<Plan, "args" | "dialogue">;

export function hasAnswers({ dialogue }: Pick<Plan, "dialogue">): boolean {
  return Boolean(dialogue?.given.length);
}

/**
 * No condition on the arguments can be trusted any more, so every rule that some arguments would meet must be satisfied.
 * A refusal that the write might meet, but is not known to, needs someone other than the requester.
 */
export function rulingOnAnswers(rules: readonly Rule[], call: Case, plan: Answered): Ruling {
  const asSent = rulingFor(rules, call);
  if (asSent.kind === "refuse" || asSent.kind === "broken") return asSent;
  const asAnswered = rulingFor(rules, { ...call, args: argsAsAnswered(plan) });
  if (asAnswered.kind === "refuse") return asAnswered;

  const possible = possibleRulings(rules, call);
  const inPlaceOfRefusals = possible.flatMap((each): Ruling[] =>
    each.kind === "refuse"
      ? [{ kind: "ask", terms: { approvers: [ADMIN], quorum: 1, rule: each.rule }, expiresIn: undefined }]
      : [],
  );
  const known = asAnswered.kind === "broken" ? asSent : asAnswered;
  const strictest = [...possible, ...inPlaceOfRefusals].reduce(
    (most, each) => (strictnessOf(each) > strictnessOf(most) ? each : most),
    known,
  );
  if (strictest.kind !== "ask") return strictest;

  // Nothing says which of two groups is the higher. So it takes those whom every band trusts, or else an admin.
  const bands = possible.flatMap((each) =>
    each.kind === "ask" && !each.terms.approvers.includes(REQUESTER) ? each.terms : [],
  );
  const isTrusted = (name: string): boolean => bands.every(({ approvers }) => approvers.includes(name));
  const trusted = (bands[0] ?? strictest.terms).approvers.filter(isTrusted);
  return { ...strictest, terms: { ...strictest.terms, approvers: trusted.length > 0 ? trusted : [ADMIN] } };
}

function possibleRulings(rules: readonly Rule[], call: Case): Ruling[] {
  const possible: Ruling[] = [];
  for (const [index, rule] of rules.entries()) {
    const matches = isAbout(rule, call) && whateverTheArguments(rule, call);
    if (matches === false) continue;
    const isPassedOver = allowsOnlyPerson(rule, call);
    possible.push(isPassedOver ? rulingFor([], call) : rulingOn(rule, index, call));
    if (matches && !isPassedOver) return possible;
  }
  return [...possible, rulingFor([], call)];
}

/** Undefined where it depends on them. CEL can often tell without, as `false && args.amount > 5` is false. */
function whateverTheArguments(
  { when }: Rule,
  { tool, args, trigger, personal, ...others }: Case,
): boolean | undefined {
  try {
    return when ? when.evaluate(others) === true : true;
  } catch {
    return undefined;
  }
}

function strictnessOf(ruling: Ruling): number {
  if (ruling.kind !== "ask") return 0;
  const { approvers, quorum } = ruling.terms;
  return approvers.includes(REQUESTER) ? quorum - 0.5 : quorum;
}
