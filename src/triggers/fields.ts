import type { CardLine } from "../channel-api/card.ts";
import { asText, isJsonObject, type Json } from "../json/json.ts";
import { clip } from "../text/clip.ts";
import { oneLine } from "../text/visible.ts";

// A payload as lines that people can read, whoever sent it.

const LABEL_CHARS = 80;
const VALUE_CHARS = 300;
const MOST_LINES = 8;
const MOST_FIELDS = 10_000;
/** The fields that say what an event is about, in alerts, tickets and forges alike. */
const TELLING =
  /(?:^|\.)(?:title|summary|alertname|status|action|change|severity|instance|html_url|number)$/i;

export function lineOf(label: string, value: string): CardLine {
  return { label: shown(label, LABEL_CHARS), value: shown(value, VALUE_CHARS) };
}

/** A few of its fields: the telling ones that lie nearest the top, or else the first. */
export function mainLines(body: Json): CardLine[] {
  const filled = [...fieldsOf(body)].filter(([, value]) => value.trim() !== "");
  const telling = filled.filter(([path]) => TELLING.test(path));
  const depthOf = (path: string): number => path.split(/[.[]/).length;
  const byName = new Map<string, { column: string; values: Set<string> }>();
  for (const [path, value] of telling.sort(([a], [b]) => depthOf(a) - depthOf(b))) {
    const name = path.slice(path.lastIndexOf(".") + 1);
    // A group of alerts has the same field once for each, and every host matters.
    const column = path.replace(/\[\d+\]/g, "[]");
    const line = byName.get(name) ?? { column, values: new Set() };
    if (line.column === column) byName.set(name, { column, values: line.values.add(value) });
  }
  const named = [...byName].map(([name, { values }]): [string, string] => [
    values.size > 1 ? `${name} (${values.size})` : name,
    [...values].join("; "),
  ]);
  return (named.length > 1 ? named : filled).slice(0, MOST_LINES).map((field) => lineOf(...field));
}

/** One line for each field that differs, as in `status: firing → resolved`. */
export function changesBetween(before: Json, after: Json, missing: string): string[] {
  const [was, is] = [fieldsOf(before), fieldsOf(after)];
  return [...new Set([...is.keys(), ...was.keys()])]
    .filter((path) => was.get(path) !== is.get(path))
    .map((path) => {
      const [from, to] = [was, is].map((fields) => shown(fields.get(path) || missing, VALUE_CHARS));
      return `${shown(path, LABEL_CHARS)}: ${from} → ${to}`;
    });
}

function fieldsOf(
  value: Json | undefined,
  path = "",
  fields = new Map<string, string>(),
): Map<string, string> {
  const nested = Array.isArray(value) || isJsonObject(value) ? Object.entries(value) : undefined;
  if (!nested && value !== null && value !== undefined) fields.set(path || "body", asText(value));
  for (const [name, item] of nested ?? []) {
    if (fields.size >= MOST_FIELDS) break;
    const step = Array.isArray(value) ? `[${name}]` : `${path && "."}${name}`;
    fieldsOf(item, (path + step).slice(-LABEL_CHARS), fields);
  }
  return fields;
}

function shown(text: string, chars: number): string {
  return oneLine(clip(text, chars));
}
