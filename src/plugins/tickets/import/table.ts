import { oneLine, paragraphs } from "../../../text/cells.ts";
import { fold } from "../../../text/fold.ts";
import { TOTAL_WORDS } from "../../../text/totals.ts";
import type { Column, Columns, Field } from "./columns.ts";
import type { Grid, Header } from "./header.ts";
import { badRow } from "./problems.ts";

const MAX_CELL_CHARACTERS = 1_000_000;

/** What trackers and people put under a table. A title such as "Total outage" must not match. */
const FOOTER = new RegExp(
  `^(\`{3}$|(generated (at|by)|generado|gerado|généré|wygenerowano|erzeugt) |(${TOTAL_WORDS})([:： ]+\\d*)?$)`,
  "iu",
);

/** ZenTao writes its own code after each of these, as in `激活(#active)`. */
const CODED: readonly Field[] = ["status", "resolution", "priority", "type", "assignee", "project", "team"];

export interface Row {
  number: number;
  /** Empty cells are left out. */
  cells: Partial<Record<Field, string>>;
  /** The field in which the file ends without a line break. */
  endsIn?: Field | undefined;
}

/** Visits the known fields of each row below the header, and gives the numbers of the totals and footers. */
export async function readTable(
  { header, rows, delimiter }: Grid,
  visit: (row: Row) => void,
): Promise<number[]> {
  const fields = Object.entries(header.columns) as [Field, Column][];
  const footers: number[] = [];
  let width: number | undefined;
  for await (const some of rows) {
    for (const { number, cells: data, unended } of some) {
      const first = data.find((cell) => cell.trim());
      if (number <= header.number || first === undefined) continue;
      const cells = pickCells(data, fields, number);
      if (repeatsHeader(data, cells, header.columns, number)) continue;
      if (isFooter(first, cells)) {
        footers.push(number);
        continue;
      }
      width ??= data.length;
      if (delimiter && hasShifted(data, header, width)) {
        throw badRow(number, (words) => words.tooWide(data.length, header.names.length, delimiter));
      }
      if (unended && data.length < Math.min(width, header.names.length)) {
        throw badRow(number, (words) => words.cutRow);
      }
      const last = unended ? fields.find(([, { index }]) => index === data.length - 1) : undefined;
      visit({ number, cells, endsIn: last?.[0] });
    }
  }
  return footers;
}

function pickCells(data: readonly string[], fields: [Field, Column][], number: number): Row["cells"] {
  const cells: Row["cells"] = {};
  for (const [field, column] of fields) {
    const cell = cellOf(data, field, column);
    if (!cell) continue;
    if (cell.length > MAX_CELL_CHARACTERS) throw badRow(number, (words) => words.hugeCell(column.header));
    const text = field === "description" ? paragraphs(cell) : oneLine(cell);
    const value = CODED.includes(field) ? text.replace(/\(#[\w.-]*\)$/, "").trim() : text;
    if (value) cells[field] = value;
  }
  return cells;
}

/** Jira gives each label a column, and Azure DevOps puts a title in the column of its depth. */
function cellOf(data: readonly string[], field: Field, { index, repeats }: Column): string | undefined {
  if (repeats.length === 0 || (field !== "labels" && field !== "title")) return data[index];
  const filled = [index, ...repeats].flatMap((at) => data[at] || []);
  return field === "labels" ? filled.join(",") : filled[0];
}

/** Jira exports a page at a time, and people join the pages. */
function repeatsHeader(
  data: readonly string[],
  { id }: Row["cells"],
  columns: Columns,
  number: number,
): boolean {
  if (id !== columns.id?.header) return false;
  if (Object.values(columns).every(({ index, header }) => fold(data[index] ?? "") === fold(header)))
    return true;
  throw badRow(number, (words) => words.secondHeader);
}

function isFooter(first: string, { id, title }: Row["cells"]): boolean {
  const label = oneLine(first);
  return FOOTER.test(label) && (id === undefined || title === undefined || id === label);
}

/** Short rows are normal, since Linear and Excel leave out empty cells at the end. Long ones have shifted. */
function hasShifted(data: readonly string[], { names }: Header, usual: number): boolean {
  return data.length > Math.max(usual, names.length) || data.slice(names.length).some((cell) => cell.trim());
}
