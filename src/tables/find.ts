import { Lexer, type Tokens } from "marked";
import Papa from "papaparse";
import { asText, isJsonObject, type Json, type JsonObject } from "../json/json.ts";
import type { Table } from "../parts/part.ts";
import { rowsOf } from "./rows.ts";

/** Records with few keys in common would make a table that is nearly all empty. */
const MAX_CELLS = 500_000;
const MAX_DEPTH = 4;

/** The longest table that was pasted into a text, from a spreadsheet or as Markdown. */
export function tableIn(text: string): Table | undefined {
  const lines = text.replace(/\r\n?/g, "\n");
  const [rows] = [...tabbedIn(lines), ...markdownIn(lines)]
    .filter(([header = [], ...body]) => header.filter(Boolean).length > 1 && body.length > 0)
    .sort((a, b) => b.length - a.length);
  const width = rows?.reduce((most, row) => Math.max(most, row.length), 0) ?? 0;
  if (!rows || rows.length * width > MAX_CELLS) return undefined;
  return { kind: "table", rows: rows.map((row) => Array.from({ length: width }, (_, at) => row[at] ?? "")) };
}

function tabbedIn(text: string): string[][][] {
  if (!text.includes("\t")) return [];
  // A spreadsheet quotes a cell that has a line break, and leaves other quotes as they are.
  const { data, errors } = Papa.parse<string[]>(text, { delimiter: "\t", newline: "\n" });
  const lines = errors.length > 0 ? text.split("\n").map((line) => line.split("\t")) : data;
  const blocks: string[][][] = [[]];
  for (const cells of lines.map((line) => line.map((cell) => cell.trim()))) {
    const block = blocks.at(-1) ?? [];
    if (!cells.some(Boolean)) continue;
    if (cells.length > 1) block.push(cells);
    else if (block.length > 0) blocks.push([]);
  }
  return blocks;
}

/** Only the lines of a table go to the parser, so one in a code block counts and a sentence under it does not. */
function markdownIn(text: string): string[][][] {
  const blocks: string[][] = [[]];
  for (const line of text.split("\n")) {
    if (line.includes("|")) blocks.at(-1)?.push(line.trim());
    else blocks.push([]);
  }
  return blocks.flatMap((lines) => {
    const rule = lines.findIndex((line) => line.includes("-") && !/[^ :|-]/.test(line));
    if (rule < 1 || lines.length * (lines[rule] ?? "").split("|").length > MAX_CELLS) return [];
    const [token] = new Lexer().blockTokens(lines.slice(rule - 1).join("\n"));
    if (token?.type !== "table") return [];
    const { header, rows } = token as Tokens.Table;
    return [[header, ...rows].map((row) => row.map(({ text }) => text.replace(/^(\*\*|`)(.+)\1$/, "$2")))];
  });
}

/** Each list of records in a value, named by its path. A record's own objects become columns such as `customer.name`. */
export function tablesIn(json: Json | undefined, path: readonly string[] = []): Table[] {
  if (path.length > MAX_DEPTH) return [];
  if (isJsonObject(json))
    return Object.entries(json).flatMap(([key, value]) => tablesIn(value, [...path, key]));
  if (!Array.isArray(json) || !json.every(isJsonObject)) return [];
  const rows = rowsOf(
    json.map((record) => new Map(fieldsOf(record, []))),
    MAX_CELLS,
  );
  return rows.length > 0 ? [{ kind: "table", ...(path.length > 0 && { name: path.join(".") }), rows }] : [];
}

function fieldsOf(record: JsonObject, path: readonly string[]): [string, string][] {
  return Object.entries(record).flatMap(([key, value]): [string, string][] =>
    isJsonObject(value) && path.length < MAX_DEPTH
      ? fieldsOf(value, [...path, key])
      : [[[...path, key].join("."), value === null ? "" : asText(value)]],
  );
}
