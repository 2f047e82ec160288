import type { Table } from "../parts/part.ts";

export const WORKBOOK_MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

// Excel refuses a file that is past these.
const CELL_CHARACTERS = 32_767;
const NAME_CHARACTERS = 31;

const [NARROWEST, WIDEST] = [10, 50];
const MEASURED_ROWS = 100;

/** An .xlsx file whose cells are all text, so that no formula runs and ids keep their zeros and digits. */
export async function workbookOf({ name = "", rows }: Table): Promise<Buffer> {
  const { default: writeWorkbook } = await import("write-excel-file/node");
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
  return writeWorkbook(cells, { sheet: sheet || "Sheet1", columns, stickyRowsCount: 1 }).toBuffer();
}

/** Excel reads `_x0041_` as "A", unless its underscore is written in that way too. */
function escaped(text: string): string {
  // The library keeps its texts as an object's keys, and would take "constructor" for one that it has seen.
  if (text in {}) return `_x${text.charCodeAt(0).toString(16).padStart(4, "0")}_${text.slice(1)}`;
  return text.replace(/_(?=x[\da-f]{4}_)/gi, "_x005F_");
}
