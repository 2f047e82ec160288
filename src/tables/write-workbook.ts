import writeExcelFile from "write-excel-file/node";
import type { Table } from "../parts/part.ts";

// Excel refuses a file that is past these.
const CELL_CHARACTERS = 32_767;
const NAME_CHARACTERS = 31;

const [NARROWEST, WIDEST] = [10, 50];
const MEASURED_ROWS = 100;

export function writeWorkbook({ name = "", rows }: Table): Promise<Buffer> {
  const cells = rows.map((row, index) =>
    row.map((cell) => ({
      type: String,
      format: "@",
      value: escaped(cell.length > CELL_CHARACTERS ? `${cell.slice(0, CELL_CHARACTERS - 1)}…` : cell),
      ...(index === 0 && { fontWeight: "bold" as const }),
    })),
  );
  const columns = (rows[0] ?? []).map((_, at) => {
    const lengths = rows.slice(0, MEASURED_ROWS).map((row) => Buffer.byteLength(row[at] ?? "") + 2);
    return { width: Math.min(WIDEST, Math.max(NARROWEST, ...lengths)) };
  });
  const sheet = name
    .replace(/[\\/?*:[\]'\p{Cc}]/gu, " ")
    .slice(0, NAME_CHARACTERS)
    .toWellFormed()
    .trim();
  return writeExcelFile(cells, { sheet: sheet || "Sheet1", columns, stickyRowsCount: 1 }).toBuffer();
}

/** Excel reads `_x0041_` as "A", unless its underscore is written in that way too. */
function escaped(text: string): string {
  // The library keeps its texts as an object's keys, and would take "constructor" for one that it has seen.
  // It drops the control character only after looking.
  if (text in {}) return `${text}\x01`;
  return text.replace(/_(?=x[\da-f]{4}_)/gi, "_x005F_");
}
