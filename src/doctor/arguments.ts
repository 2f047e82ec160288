import type { Expression } from "../expressions/expression.ts";
import type { Policy, Rule } from "../gate/policy/config.ts";
import type { KnownTool } from "../gate/policy/floors.ts";
import { covers, governs } from "../gate/policy/rules.ts";
import { fieldAt } from "../json/schema.ts";
import { type Finding, warning } from "../runtime/findings.ts";
import { nearestTo } from "../text/spelling.ts";

/** The arguments that a rule or a cap reads, and that none of its tools has. */
export function unknownArguments({ policy, caps }: Policy, tools: readonly KnownTool[]): Finding[] {
  function check(
    label: string,
    entry: Pick<Rule, "tool" | "effect">,
    expression: Expression | undefined,
  ): Finding[] {
    const patterns = entry.tool;
    // A tool that is not known, perhaps since its server is down, may have the argument.
    if (!patterns.every((pattern) => tools.some(({ name }) => covers([pattern], name)))) return [];
    const schemas = tools.filter((tool) => governs(entry, tool)).map(({ parameters }) => parameters);
    const findings = new Map<string, Finding>();
    for (const [variable, ...fields] of expression?.reads ?? []) {
      const at = fields.findIndex(
        (_, last) => !schemas.some((each) => fieldAt(each, fields.slice(0, last + 1))),
      );
      if (variable !== "args" || at < 0) continue;
      const above = fields.slice(0, at);
      const names = new Set(schemas.flatMap((each) => Object.keys(fieldAt(each, above)?.properties ?? {})));
      const meant = nearestTo(fields[at] ?? "", [...names]);
      const parent = [variable, ...above].join(".");
      const message = `${label} reads ${parent}.${fields[at]}, which is no argument of ${patterns.join(" or ")}.`;
      const remedy = meant
        ? `Did you mean ${parent}.${meant}?`
        : `Correct the name. The arguments are: ${[...names].join(", ") || "none"}.`;
      findings.set(message, warning(message, remedy));
    }
    return [...findings.values()];
  }

  return [
    ...policy.flatMap((rule, index) => check(`Rule ${index + 1}`, rule, rule.when)),
    ...caps.flatMap((cap, index) => check(`Cap ${index + 1}`, cap, cap.amount)),
  ];
}
