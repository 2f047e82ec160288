import type { SheetRow } from "../text/workbook/sheet.ts";
import { DOCUMENT_LIMITS } from "./limits.ts";
import { type Contents, Refusal } from "./reading.ts";
import type { Words } from "./wording.ts";

const HEADER_WITHIN_ROWS = 30;

/** A sheet or a CSV file as a table without its empty rows and columns. What stands above the header is text. */
export function partsOfGrid(
  grid: readonly SheetRow[],
  words: Words,
  name?: string,
): { parts: Contents["parts"]; headerNumber: number } {
  const rows = grid
    .map(({ number, cells }) => ({ number, cells: cells.map((cell) => cell.trim()) }))
    .filter(({ cells }) => cells.some(Boolean));
  const start = headerIndexOf(rows.slice(0, HEADER_WITHIN_ROWS));
  const [above, body] = [rows.slice(0, start), rows.slice(start)];
  const used = new Set<number>();
  for (const { cells } of body) for (const [column, cell] of cells.entries()) if (cell) used.add(column);
  if (used.size * body.length > DOCUMENT_LIMITS.cells) throw new Refusal(words.tooManyCells);
  if (!body[0]) return { parts: [], headerNumber: 0 };

  const columns = [...used].sort((a, b) => a - b);
  const title = above.map(({ cells }) => cells.filter(Boolean).join("\t")).join("\n");
  const table = body.map(({ cells }) => columns.map((column) => cells[column] ?? ""));
  return {
    parts: [
      { kind: "text", text: title },
      { kind: "table", ...(name && { name }), rows: table },
    ],
    headerNumber: body[0].number,
  };
}

function headerIndexOf(top: readonly SheetRow[]): number {
  const filled = top.map(({ cells }) => cells.filter(Boolean));
  const widths = filled.map((cells) => cells.length).filter((width) => width > 1);
  const usual = widths.sort((a, b) => a - b)[Math.floor(widths.length / 2)] ?? 1;
  // A table of one column may have a stray cell beside it.
  if (filled.at(-1)?.length === 1 && widths.length * 3 < top.length) return 0;
  const index = top.findIndex(({ number, cells }, at) => {
    const width = filled[at]?.length ?? 0;
    if (width >= usual) return true;
    // The first of two columns may have no heading.
    if (width === 1 && cells[0] === "" && cells[1] && usual === 2) return top[at + 1]?.number === number + 1;
    if (width <= usual / 2) return false;
    // A header may lack a heading or two, and a line such as "Exported:, 2026-03-01" is none.
    const isRemark = top[at + 1]?.number !== number + 1 || cells.some((cell) => /^\d|[:：]/.test(cell));
    return !isRemark || cells.findLastIndex(Boolean) + 1 >= usual;
  });
  return index < 0 || index === top.length - 1 ? 0 : index;
}
