import { asText, isJsonObject, type Json, type JsonObject } from "../../json/json.ts";
import { rowsOf } from "../../tables/rows.ts";
import { markdownTable, plain } from "../../text/markdown.ts";

/** A value in a workflow's reply, as plain text. A list that has a line to itself becomes bullets, or a table of records. */
export function markdownOf(value: Json, ownsLine: boolean): string {
  if (!Array.isArray(value) || !ownsLine) return inline(value);
  if (value.length === 0) return "–";
  if (value.every(isJsonObject)) return `\n${tableOf(value)}\n`;
  return value.map((item) => `- ${inline(item).replace(/^[#>+-]|(?<=^\d+)[.)]/, "\\$&")}\n`).join("");
}

function inline(value: Json | undefined): string {
  const isFlat = Array.isArray(value) && !value.some((item) => isJsonObject(item) || Array.isArray(item));
  return plain(isFlat ? value.map(asText).join(", ") : asText(value ?? ""));
}

function tableOf(records: readonly JsonObject[]): string {
  const cellsOf = (record: JsonObject): Map<string, string> =>
    new Map(Object.entries(record).map(([heading, value]) => [heading, inline(value)]));
  const [headings = [], ...rows] = rowsOf(records.map(cellsOf));
  return markdownTable([headings.map(plain), ...rows]);
}
