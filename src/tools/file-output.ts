import { setImmediate as nextTurn } from "node:timers/promises";
import { DateTime } from "luxon";
import type { TextFile } from "../channel-api/channel.ts";
import { asTextCell, CELL_CHARS, csvLines, csvOf } from "../text/csv.ts";
import { TASK_WORDING } from "../text/wording/tasks.ts";
import { batchesOf, type Concealing, conceal, concealUnder, textPieces } from "./conceal.ts";
import { MAX_FILE_BYTES, type Table, ToolError, type ToolFile } from "./tool.ts";

const NAME_CHARS = 80;

/**
 * A tool's file as it may leave: masked, and under a name that is safe in a folder. Undefined if it is empty.
 *
 * @throws `ToolError` when it is too large.
 */
export async function concealFile(
  { name, content }: ToolFile,
  how: Concealing,
): Promise<TextFile | undefined> {
  const words = TASK_WORDING[how.language];
  const checkSize = (bytes: number): void => {
    if (bytes > MAX_FILE_BYTES)
      throw new ToolError(words.fileTooLarge(MAX_FILE_BYTES / 2 ** 20), words.askForLess);
  };
  if (typeof content === "string") checkSize(Buffer.byteLength(content));
  else if (!Array.isArray(content) || typeof (content[0] ?? {}) !== "object") {
    throw new Error("A file's content must be a string or an array of rows.");
  }
  const pieces: string[] = [];
  let bytes = 0;
  for (const piece of typeof content === "string" ? textPieces(content, how) : csvPieces(content, how)) {
    bytes += Buffer.byteLength(piece);
    checkSize(bytes);
    pieces.push(piece);
    await nextTurn(undefined, { signal: how.signal });
  }
  return bytes === 0 ? undefined : { name: safeName(conceal(name, how)), content: pieces.join("") };
}

function safeName(name: string): string {
  const characters = [...name.replace(/[^\p{L}\p{M}\p{N} ._()•-]+/gu, "_")].slice(-NAME_CHARS);
  return characters.join("").replace(/^[ ._-]+|[ .]+$/g, "") || "file.txt";
}

function* csvPieces(table: Table, how: Concealing): Generator<string> {
  const columns = Object.keys(table[0] ?? {});
  if (columns.length === 0) return;
  yield csvOf([columns.map((column) => conceal(column, how))]);
  for (const rows of batchesOf(table, sizeOf)) {
    const cells = columns.map((column) => cellsOf(rows, column, how));
    yield csvLines(rows.map((_, index) => cells.map((column) => column[index])));
  }
}

function sizeOf(row: Table[number]): number {
  return Object.values(row).reduce<number>(
    (sum, cell) => sum + (typeof cell === "string" ? cell.length + 1 : 20),
    0,
  );
}

/** Cells are masked first, and only then made fit for CSV. */
function cellsOf(rows: Table, column: string, how: Concealing): unknown[] {
  const values = rows.map(({ [column]: cell = null }) => {
    if (cell instanceof Date) return null;
    return cell === null || typeof cell === "number" ? cell : String(cell).slice(0, 2 * CELL_CHARS);
  });
  return (concealUnder(column, values, how) as typeof values).map((cell, index) => {
    const given = rows[index]?.[column];
    if (given instanceof Date)
      return DateTime.fromJSDate(given, { zone: how.timezone }).toFormat("yyyy-MM-dd HH:mm:ss");
    return typeof cell === "string" ? asTextCell(cell) : cell;
  });
}
