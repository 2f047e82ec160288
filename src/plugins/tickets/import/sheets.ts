import { oneLine, quoteSome } from "../../../text/cells.ts";
import { fold } from "../../../text/fold.ts";
import type { SheetRow } from "../../../text/workbook/sheet.ts";
import type { Sheet } from "../../../text/workbook/workbook.ts";
import type { Mapping } from "./columns.ts";
import { asHeader, type Grid, HEADER_WITHIN_ROWS, type Header, likeliest } from "./header.ts";
import { ImportProblem } from "./problems.ts";

/** The sheet that was named, or else the one visible sheet that holds tickets. */
export async function sheetGrid(
  sheets: Sheet[],
  mapping: Mapping,
  chosen: string | undefined,
): Promise<Grid> {
  const candidates: { sheet: Sheet; header: Header; filled: boolean }[] = [];
  for (const sheet of chosen ? [sheetNamed(sheets, chosen)] : sheets.filter(({ hidden }) => !hidden)) {
    const top = await topOf(sheet);
    const best = likeliest(
      top.slice(0, HEADER_WITHIN_ROWS).map((row) => ({ header: asHeader(row, mapping) })),
    );
    if (best) candidates.push({ sheet, ...best, filled: top.at(-1)?.number !== best.header.number });
  }
  const holding = candidates.filter(
    ({ header: { columns }, filled }) => filled && columns.id && columns.title,
  );
  if (holding.length > 1) {
    throw new ImportProblem((words) =>
      words.severalSheets(quoteSome(holding.map(({ sheet }) => sheet.name))),
    );
  }
  const found = holding[0] ?? likeliest(candidates);
  if (!found) throw new ImportProblem((words) => words.empty);
  return { header: found.header, rows: found.sheet.rows(), sheet: oneLine(found.sheet.name) };
}

function sheetNamed(sheets: Sheet[], name: string): Sheet {
  const sheet =
    sheets.find((each) => each.name === name) ?? sheets.find((each) => fold(each.name) === fold(name));
  if (sheet) return sheet;
  throw new ImportProblem((words) => words.noSuchSheet(name, quoteSome(sheets.map((each) => each.name))));
}

async function topOf(sheet: Sheet): Promise<SheetRow[]> {
  const top: SheetRow[] = [];
  for await (const rows of sheet.rows()) if (top.push(...rows) > HEADER_WITHIN_ROWS) break;
  return top;
}
