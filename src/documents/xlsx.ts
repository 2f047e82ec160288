import { some } from "../text/cells.ts";
import { clip } from "../text/clip.ts";
import type { Archive } from "../text/workbook/parts.ts";
import type { Merge, SheetRow } from "../text/workbook/sheet.ts";
import { MARKUP_FACTOR, openWorkbook, type Sheet } from "../text/workbook/workbook.ts";
import { partsOfGrid } from "./grid.ts";
import { DOCUMENT_LIMITS } from "./limits.ts";
import { type Contents, Refusal } from "./reading.ts";
import type { Words } from "./wording.ts";

const NAME_CHARACTERS = 100;

export async function readWorkbook(archive: Archive, words: Words): Promise<Contents> {
  const sheets = await openWorkbook(archive, DOCUMENT_LIMITS.unpackedBytes / MARKUP_FACTOR);
  const parts: Contents["parts"] = [];
  const hidden: string[] = [];
  const tally = { room: DOCUMENT_LIMITS.cells, uncalculated: 0 };
  for (const sheet of sheets) {
    const name = clip(sheet.name, NAME_CHARACTERS);
    if (sheet.hidden) hidden.push(`"${name}"`);
    else parts.push(...partsOfGrid(await rowsOf(sheet, tally, words), words, name).parts);
  }
  const problems = [
    ...(hidden.length > 0 ? [words.hiddenSheets(some(hidden))] : []),
    ...(tally.uncalculated > 0 ? [words.uncalculated(tally.uncalculated)] : []),
  ];
  return { parts, problems };
}

async function rowsOf(
  sheet: Sheet,
  tally: { room: number; uncalculated: number },
  words: Words,
): Promise<SheetRow[]> {
  const rows: SheetRow[] = [];
  const merges: Merge[] = [];
  const onUncalculated = (): number => tally.uncalculated++;
  for await (const batch of sheet.rows({
    asShown: true,
    onMerge: (merge) => merges.push(merge),
    onUncalculated,
  })) {
    for (const row of batch) {
      tally.room -= row.cells.filter(Boolean).length;
      if (tally.room < 0) throw new Refusal(words.tooManyCells);
      rows.push(row);
    }
  }
  fillDown(rows, merges);
  return rows;
}

/** A label that is merged down several rows belongs to each. A figure does not, or it would be counted again. */
function fillDown(rows: readonly SheetRow[], merges: readonly Merge[]): void {
  const indexes = new Map(rows.map(({ number }, index) => [number, index]));
  for (const { column, firstRow, lastRow } of merges) {
    const first = indexes.get(firstRow) ?? rows.length;
    const label = rows[first]?.cells[column] ?? "";
    if (!/\p{L}|^\d{4}-\d\d-/u.test(label) || /^\D?[\d.,]+ ?\p{L}{1,3}$/u.test(label)) continue;
    for (const { number, cells } of rows.slice(first + 1, first + 1 + lastRow - firstRow)) {
      if (number > lastRow) break;
      while (cells.length <= column) cells.push("");
      cells[column] ||= label;
    }
  }
}
