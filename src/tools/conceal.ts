import { setImmediate as nextTurn } from "node:timers/promises";
import { asText, isJsonObject, type Json, type JsonObject } from "../json/json.ts";
import { parseOutside } from "../json/outside.ts";
import type { Part } from "../parts/part.ts";
import type { Masker } from "../text/masking.ts";
import { mapStrings, type Redact } from "../text/secrets.ts";
import type { ToolContext } from "./tool.ts";

// Masking cannot be interrupted, so large content is given to it a piece at a time.

const PIECE_CHARS = 32_000;

export interface Concealing extends Pick<ToolContext, "language" | "timezone" | "signal"> {
  redact: Redact;
  masker: Masker;
  /** The call's arguments, as JSON. */
  spare: string;
}

export function conceal(text: string, { redact, masker, spare }: Concealing): string {
  return masker.text(redact(text), spare);
}

export async function concealText(text: string, how: Concealing): Promise<string> {
  if (text.length <= PIECE_CHARS) return conceal(text, how);
  // An MCP result is often a sentence and then its data.
  for (const at of [0, text.lastIndexOf("\n") + 1]) {
    const data = /^\s*[[{]/.test(text.slice(at, at + 100)) ? parseOutside(text.slice(at)) : undefined;
    if (data === undefined) continue;
    return (await concealProse(text.slice(0, at), how)) + JSON.stringify(await concealData(data, how));
  }
  return concealProse(text, how);
}

/** Each cell is masked under its heading. */
export async function concealRows(
  [headings = [], ...body]: string[][],
  how: Concealing,
): Promise<string[][]> {
  const rows = [headings.map((heading) => conceal(heading, how))];
  for (const batch of batchesOf(body, (row) => row.reduce((sum, cell) => sum + cell.length + 8, 1))) {
    const masked = batch.map((): string[] => []);
    const width = batch.reduce((most, row) => Math.max(most, row.length), 0);
    for (let column = 0; column < width; column++) {
      const given = batch.map((row) => row[column] ?? "");
      const cells = (await concealData(given, how, headings[column])) as Json[];
      for (const [at, cell] of cells.entries())
        if (column < (batch[at]?.length ?? 0)) masked[at]?.push(asText(cell));
    }
    for (const row of masked) rows.push(row);
  }
  return rows;
}

export async function concealParts(parts: readonly Part[], how: Concealing): Promise<Part[]> {
  const masked: Part[] = [];
  for (const part of parts) {
    if (part.kind === "text") masked.push({ ...part, text: await concealText(part.text, how) });
    else if (part.kind === "table") {
      const name = part.name && conceal(part.name, how);
      masked.push({ ...part, name, rows: await concealRows(part.rows, how) });
    } else masked.push(part.parts ? { ...part, parts: await concealParts(part.parts, how) } : part);
  }
  return masked;
}

/** The key or heading that a value stands under tells an order's number from a phone's. */
export function concealUnder(key: string, value: Json, { masker, redact, spare }: Concealing): Json {
  return Object.values(masker.data({ [key]: mapStrings(value, redact) }, spare) as JsonObject)[0] ?? null;
}

async function concealProse(text: string, how: Concealing): Promise<string> {
  let masked = "";
  for (const piece of textPieces(text, how)) {
    masked += piece;
    await nextTurn(undefined, { signal: how.signal });
  }
  return masked;
}

export function* textPieces(content: string, { redact, masker, spare }: Concealing): Generator<string> {
  const text = redact(content);
  // A table's header tells the masker what each column holds, so every piece is masked under it.
  const header = /^[^\d\n,;\t]*[,;\t][^\d\n]*\n/.exec(text.slice(0, 2000))?.[0] ?? "";
  const maskedHeader = masker.text(header, spare);
  yield maskedHeader;
  for (let start = header.length; start < text.length; ) {
    const most = text.slice(start, start + PIECE_CHARS);
    const piece = start + most.length < text.length ? upToBreak(most) : most;
    const masked = masker.text(header + piece, spare);
    yield masked.startsWith(maskedHeader) ? masked.slice(maskedHeader.length) : masker.text(piece, spare);
    start += piece.length;
  }
}

/** Ends where no number is cut in two: at a line's end if there is one. */
function upToBreak(text: string): string {
  const end =
    text.lastIndexOf("\n") + 1 ||
    /^.*[,;。，]/s.exec(text)?.[0].length ||
    /^.*\p{L}\s/su.exec(text)?.[0].length;
  return text.slice(0, end);
}

/** `key` is the one that the value stands under. */
export async function concealData(value: Json, how: Concealing, key = ""): Promise<Json> {
  await nextTurn(undefined, { signal: how.signal });
  if (JSON.stringify(value).length > 2 * PIECE_CHARS) {
    if (typeof value === "string") return concealText(value, how);
    if (Array.isArray(value)) {
      const batches: Json[][] = [];
      for (const batch of batchesOf<Json>(value, (item) => JSON.stringify(item).length + 1)) {
        const isLone = batch.length === 1;
        const masked = await concealData(isLone ? (batch[0] ?? null) : batch, how, key);
        batches.push(isLone ? [masked] : (masked as Json[]));
      }
      return batches.flat() as Json;
    }
    if (isJsonObject(value)) {
      const entries: [string, Json][] = [];
      for (const batch of batchesOf(Object.entries(value), (entry) => JSON.stringify(entry).length)) {
        const [name = "", inner = null] = batch[0] ?? [];
        if (batch.length === 1) entries.push([conceal(name, how), await concealData(inner, how, name)]);
        else
          entries.push(...Object.entries((await concealData(Object.fromEntries(batch), how, key)) as object));
      }
      return Object.fromEntries(entries);
    }
  }
  return concealUnder(key, value, how);
}

/** An item that is larger than a piece is a batch by itself. */
export function* batchesOf<T>(items: readonly T[], sizeOf: (item: T) => number): Generator<T[]> {
  let [start, size] = [0, 0];
  for (const [at, item] of items.entries()) {
    const own = sizeOf(item);
    if (at > start && size + own > PIECE_CHARS) {
      yield items.slice(start, at);
      [start, size] = [at, 0];
    }
    size += own;
  }
  if (start < items.length) yield items.slice(start);
}
