import { isJsonObject } from "../../json/json.ts";
import type { Policy } from "./config.ts";
import type { KnownTool } from "./floors.ts";
import { covers, governs } from "./rules.ts";
import type { PolicyWarning } from "./warnings.ts";

/** The entries of `jobs` that could not work, as far as the tools' definitions and the rules tell. */
export function unfitJobs({ jobs, policy }: Policy, tools: readonly KnownTool[]): PolicyWarning[] {
  return jobs.flatMap((job, index) => {
    const found: PolicyWarning[] = [];
    const report = (problem: string, remedy: string): number =>
      found.push({ severity: "error", message: `Job ${index + 1} ${problem}.`, remedy });
    const starters = tools.filter(({ name }) => covers(job.tool, name));
    if (starters.length > 0 && starters.every(({ effect }) => effect === "read"))
      report(`names only reads (${job.tool.join(", ")})`, "Under tool, name the write that starts the job.");

    const poll = tools.find(({ name }) => name === job.poll);
    if (!poll) return found;
    if (poll.effect !== "read")
      report(
        `polls ${poll.name}, which is a write`,
        "Name a read. If this is one, list it under its server's readOnly.",
      );
    const rule = policy.find((each) => governs(each, poll));
    if (rule?.action === "refuse" && !rule.when)
      report(
        `polls ${poll.name}, which rule ${policy.indexOf(rule) + 1} refuses`,
        "Allow it in an earlier rule.",
      );

    const { properties, required } = poll.parameters;
    if (!isJsonObject(properties)) return found;
    const remedy = `Its arguments are ${Object.keys(properties).join(", ") || "none"}.`;
    for (const name of Object.keys(job.args).filter((name) => !Object.hasOwn(properties, name)))
      report(`gives ${poll.name} the unknown argument ${name}`, remedy);
    for (const name of Array.isArray(required) ? required : [])
      if (!Object.hasOwn(job.args, name)) report(`leaves out ${name}, which ${poll.name} needs`, remedy);
    return found;
  });
}
