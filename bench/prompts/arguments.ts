import fc from "fast-check";
import { DateTime } from "luxon";
import { type ExpectedCall, patternIn } from "../../src/evals/cases.ts";
import type { ToolSpec } from "../../src/model/model.ts";

/** Arguments that meet the case and the tool's schema. Free text is the person's own message. */
export function argumentsFor({ args }: ExpectedCall, { parameters }: ToolSpec, message: string): object {
  const { properties = {}, required = [] } = parameters as any;
  const tomorrowAtTen = `${DateTime.utc().plus({ days: 1 }).toISODate()}T10:00`;
  const needed = required.map((name: string) => [name, properties[name].enum?.[0] ?? message]);
  // A reminder takes one of three times, which its schema cannot say.
  if (properties.delay && !args.at && !args.cron) needed.push(["delay", "20 minutes"]);
  const expected = Object.entries(args).map(([name, value]) => {
    const pattern = patternIn(value);
    const likely: string[] = name === "at" ? [tomorrowAtTen] : (properties[name].enum ?? [message]);
    return [name, pattern ? (likely.find((it) => pattern.test(it)) ?? matching(pattern)) : value];
  });
  return Object.fromEntries([...needed, ...expected]);
}

function matching({ source }: RegExp): string {
  const whole = new RegExp(`^(?:${source.replace(/^\^|\$$/g, "")})$`);
  return fc.sample(fc.stringMatching(whole), { seed: 1, numRuns: 1 })[0]!;
}
