import type { Config } from "../config/load.ts";
import { error, type Finding, warning } from "../runtime/findings.ts";
import { wildcard } from "../text/pattern.ts";
import { eachTrigger, roomOf, type Trigger } from "../triggers/config.ts";
import { checkRuns } from "./schedules.ts";
import type { DryStart } from "./tools.ts";

const SHORTEST_TOKEN = 16;

/** Whether anything can start each trigger, and whether its run would then start. `sources` are the plugins'. */
export async function checkTriggers(
  config: Config,
  dryStart: DryStart,
  sources: readonly string[],
): Promise<Finding[]> {
  const triggers = eachTrigger(config.triggers);
  const runs = triggers.map((each) => ({
    ...{ label: `Trigger ${each.name}`, run: each.run, to: roomOf(each), as: each.as },
    inputs: Object.keys(each.input),
  }));
  return [
    ...triggers.flatMap((each) => checkSource(each, sources)),
    ...(await checkRuns(config, dryStart, runs)),
  ];
}

function checkSource({ name, token, on }: Trigger, sources: readonly string[]): Finding[] {
  if (token && token.length < SHORTEST_TOKEN)
    return [
      warning(
        `The token of the trigger ${name} is short enough to guess.`,
        "Use the output of openssl rand -hex 32.",
      ),
    ];
  if (!on || sources.some((source) => wildcard(source).test(on))) return [];
  const remedy = `Set up its platform or tracker, or name one of: ${sources.join(", ") || "there are none"}.`;
  return [error(`The trigger ${name} is on ${on}, which nothing watches.`, remedy)];
}
