import { isDeepStrictEqual } from "node:util";
import type { JsonObject } from "../../json/json.ts";

type Change = { args: JsonObject };

/** Whether two calls of one tool are plainly about the same thing: only figures differ, or one of several arguments. */
export function isSameThing(old: Change, proposed: Change): boolean {
  const differing = namesThatDiffer(old, proposed);
  const isOneOfSeveral = differing.length === 1 && Object.keys(old.args).length > 1;
  return isOneOfSeveral || differing.every((name) => typeof old.args[name] === "number");
}

/** The old figures that the new call would change, if it is about the same thing. */
export function figuresChanged(old: Change, proposed: Change): number[] {
  const differing = isSameThing(old, proposed) ? namesThatDiffer(old, proposed) : [];
  return differing.map((name) => old.args[name]).filter((value) => typeof value === "number");
}

function namesThatDiffer(old: Change, proposed: Change): string[] {
  const names = Object.keys({ ...old.args, ...proposed.args });
  return names.filter((name) => !isDeepStrictEqual(old.args[name], proposed.args[name]));
}
