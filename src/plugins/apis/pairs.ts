import { isJsonObject, type Json } from "../../json/json.ts";
import { CORRECT_ARGUMENTS } from "../../tools/remote/hints.ts";
import { ToolError } from "../../tools/tool.ts";
import type { Encoding } from "./resolve.ts";
import { inQuery } from "./styles.ts";

/** One value of a query or a form. */
export interface Entry extends Encoding {
  /** What an error calls it. */
  argument: string;
  name: string;
  value: Json;
  /** Its declared properties, each of which may become a key of its own. */
  keys?: readonly string[];
}

/**
 * Writes a query or a form, in which no entry sets what belongs to another. Rules and approvers see the arguments,
 * so the server must read the same values from the pairs.
 *
 * @param declared The names that the document gives, whether or not they have a value.
 * @param settled The keys that the config has set.
 * @throws `ToolError`
 */
export function pairsOf(
  entries: readonly Entry[],
  declared: readonly string[],
  settled: readonly string[] = [],
): string[] {
  const names = [...new Set([...declared, ...entries.map(({ name }) => name)])];
  const writers = new Map<string, Entry>();
  return entries.map((entry) => {
    const { argument, name, value, keys = [] } = entry;
    const refuse = (key: string): never => {
      throw new ToolError(`${argument}: may not set "${key}"`, CORRECT_ARGUMENTS);
    };
    const others = names.filter((other) => other !== name);
    const isOwn = (key: string): boolean =>
      isWithin(key, name)
        ? !others.some((other) => other.length > name.length && isWithin(key, other))
        : keys.includes(key) && !others.some((other) => overlap(key, other));

    if (!declared.includes(name) && (!isPlain(name) || others.some((other) => passesFor(name, other))))
      refuse(name);
    const pairs = inQuery(name, value, entry);
    // A value that is sent as JSON is one pair, whatever its keys.
    const isOnePair = [...new URLSearchParams(pairs).keys()].every((key) => key === name);
    for (const key of isOnePair ? [] : keysIn(value)) if (!isPlain(key)) refuse(key);
    for (const key of new URLSearchParams(pairs).keys()) {
      const isTaken = (writers.get(key) ?? entry) !== entry || settled.some((fixed) => overlap(key, fixed));
      if (isTaken || !isOwn(key)) refuse(key);
      writers.set(key, entry);
    }
    return pairs;
  });
}

function keysIn(value: Json | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap(keysIn);
  return isJsonObject(value) ? Object.entries(value).flatMap(([key, part]) => [key, ...keysIn(part)]) : [];
}

/** A bracket in a key would lead out of its own pair of them, and an empty key adds to a list. */
function isPlain(key: string): boolean {
  return /^[^[\]\0]+$/.test(key);
}

/** Servers differ in whether they heed case, trim a name, read a dot as nesting, or turn it and a space into `_`. */
function passesFor(name: string, other: string): boolean {
  const readings = [name.trim().replace(/\..*/s, ""), name.trim().replace(/[. ]/g, "_")];
  return readings.some((reading) => overlap(reading, other));
}

function isWithin(key: string, parent: string): boolean {
  return `${key}[`.toLowerCase().startsWith(`${parent}[`.toLowerCase());
}

function overlap(a: string, b: string): boolean {
  return isWithin(a, b) || isWithin(b, a);
}
