import type { Flaw } from "../../expressions/cel/flaws.ts";
import type { Expression } from "../../expressions/expression.ts";
import type { SourceStatus } from "../../runtime/source-status.ts";
import { belongsTo } from "../../skills/tool-names.ts";
import type { Policy, Rule } from "./config.ts";
import { type KnownTool, missingFloors } from "./floors.ts";
import { unfitJobs } from "./jobs.ts";
import { covers, governs } from "./rules.ts";

export interface PolicyWarning {
  /** An error still loads, since all that it can do is refuse. */
  severity: Flaw["severity"];
  message: string;
  remedy: string;
}

const warning = (message: string, remedy: string): PolicyWarning => ({
  severity: "warning",
  message,
  remedy,
});

/** What loads, but may not do what the operator means. */
export function policyWarnings(
  policy: Policy,
  known: { tools: readonly KnownTool[]; platforms: number; sources?: readonly SourceStatus[] },
): PolicyWarning[] {
  const shadowed = policy.policy.flatMap(({ tool, effect }, index) => {
    const takesAll = (rule: Rule, name: string): boolean => {
      const own = effect ?? known.tools.find((each) => each.name === name)?.effect;
      return covers(rule.tool, name) && (rule.effect ?? own) === own;
    };
    const earlier = policy.policy
      .slice(0, index)
      .findIndex((rule) => !rule.when && !rule.trigger && tool.every((name) => takesAll(rule, name)));
    return earlier < 0
      ? []
      : warning(
          `Rule ${index + 1} is never reached, since rule ${earlier + 1} matches first.`,
          "Move it up.",
        );
  });
  const unlinked =
    known.platforms > 1 &&
    Object.keys(policy.people).length === 0 &&
    policy.policy.some(({ approvers }) => approvers);
  const twoFaces = warning(
    "Someone with an account on two platforms counts as two people, and so could approve their own request.",
    'List them under "people".',
  );
  return [
    ...flawedExpressions(policy),
    ...unmatchedTools(
      policy,
      known.tools.map(({ name }) => name),
      known.sources ?? [],
    ),
    ...wrongEffects(policy, known.tools),
    ...floorlessRules(policy, known.tools),
    ...unfitJobs(policy, known.tools),
    ...shadowed,
    ...(unlinked ? [twoFaces] : []),
  ];
}

function flawedExpressions({ policy, caps, facts, jobs }: Policy): PolicyWarning[] {
  const on = (label: string, effect: string, expression: Expression | undefined): PolicyWarning[] =>
    (expression?.flaws ?? []).map((flaw) => ({
      ...flaw,
      message: `${label} (${expression?.source}) ${effect}: ${flaw.message}.`,
    }));
  const refuses = "refuses the calls that reach it";
  return [
    ...policy.flatMap(({ when }, index) => on(`Rule ${index + 1}`, refuses, when)),
    ...caps.flatMap(({ amount }, index) => on(`Cap ${index + 1}`, refuses, amount)),
    ...facts.flatMap(({ args, show }, index) =>
      [...Object.values(args), ...Object.values(show)].flatMap((expression) =>
        on(`Fact ${index + 1}`, "cannot be shown", expression),
      ),
    ),
    ...jobs.flatMap(({ when, args, done, failed, why, show = {} }, index) =>
      [when, ...Object.values(args), done, failed, why, ...Object.values(show)].flatMap((expression) =>
        on(`Job ${index + 1}`, "cannot be followed as written", expression),
      ),
    ),
  ];
}

function wrongEffects({ policy }: Policy, tools: readonly KnownTool[]): PolicyWarning[] {
  return policy.flatMap((rule, index) =>
    rule.tool
      .filter((pattern) => {
        const named = tools.filter(({ name }) => pattern !== "*" && covers([pattern], name));
        return named.length > 0 && !named.some((tool) => governs(rule, tool));
      })
      .map((pattern) =>
        warning(
          `Rule ${index + 1} is for the effect ${rule.effect}, which ${pattern} does not have, so it never matches ${pattern}.`,
          "Remove its effect, or correct it.",
        ),
      ),
  );
}

function floorlessRules(policy: Policy, tools: readonly KnownTool[]): PolicyWarning[] {
  return tools.flatMap((tool) =>
    missingFloors(policy, tool).map(({ index, amount }) =>
      warning(
        `Rule ${index + 1} lets ${tool.name} run unasked when ${amount} is negative.`,
        `Put a floor above it: { tool: ${tool.name}, when: "double(${amount}) < 0.0", action: refuse }.`,
      ),
    ),
  );
}

function unmatchedTools(
  policy: Policy,
  tools: readonly string[],
  sources: readonly SourceStatus[],
): PolicyWarning[] {
  const unlisted = sources.filter(({ listed }) => !listed);
  // Nobody knows yet what a server that is down, or waits for a sign-in, will offer.
  const mayMatchLater = (pattern: string): boolean =>
    unlisted.some(
      ({ name }) =>
        belongsTo(pattern, name) ||
        (pattern.includes("*") && `${name}__`.startsWith(pattern.replace(/\*.*/s, ""))),
    );
  const lists = { policy: policy.policy, caps: policy.caps, facts: policy.facts, jobs: policy.jobs };
  return Object.entries(lists).flatMap(([key, entries]) =>
    entries.flatMap((entry, index) =>
      [...entry.tool, ...("from" in entry ? [entry.from] : []), ...("poll" in entry ? [entry.poll] : [])]
        .filter((pattern) => !mayMatchLater(pattern) && !tools.some((tool) => covers([pattern], tool)))
        .map((pattern) => {
          const meant = tools.find((tool) => covers([`*__${pattern}`], tool));
          return warning(
            `Entry ${index + 1} of "${key}" names ${pattern}, which matches no known tool, so IT HAS NO EFFECT.`,
            meant ? `Write its full name, ${meant}.` : "Correct the name, or check its MCP server.",
          );
        }),
    ),
  );
}
