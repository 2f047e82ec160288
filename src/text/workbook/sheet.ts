import { type Attributes, type PartReader, type Visitor, WorkbookError } from "./parts.ts";
import { SharedTexts } from "./shared-texts.ts";
import { shownDate, shownNumber } from "./shown.ts";

const MAX_COLUMNS = 16_384;
const DAY_SECONDS = 86_400;

export interface SheetRow {
  /** As a spreadsheet shows it. */
  number: number;
  /** Dates are `2024-09-06 13:55:00` on the wall clock, numbers are unformatted, and formulas give their results. */
  cells: string[];
}

/** Cells that were merged into one, by the first of their columns. */
export interface Merge {
  column: number;
  firstRow: number;
  lastRow: number;
}

export interface RowOptions {
  /** Writes cells for people to read, as `shown.ts` does. A formula that was never calculated is given as it is. */
  asShown?: boolean;
  /** Called after the last row. */
  onMerge?(merge: Merge): void;
  /** Called for a formula that has no saved value, which `asShown` gives as its text. */
  onUncalculated?(): void;
}

export interface CellStyle {
  format: string;
  isDate: boolean;
}

/** What the sheets of a workbook share. */
export interface Book {
  strings: SharedTexts;
  styles: CellStyle[];
  from1904: boolean;
  maxTextBytes: number;
}

export async function readStrings(read: PartReader, path: string, maxBytes: number): Promise<SharedTexts> {
  const strings = new SharedTexts();
  const visitor = gathering("si", (text) => strings.add(restored(text)));
  for await (const _ of read(path, visitor, maxBytes));
  return strings;
}

export async function* readRows(
  read: PartReader,
  path: string,
  book: Book,
  { asShown = false, onMerge, onUncalculated }: RowOptions = {},
): AsyncGenerator<SheetRow[]> {
  const rows: SheetRow[] = [];
  let row: SheetRow = { number: 0, cells: [] };
  let cell: Attributes = {};
  let column = -1;
  let size = 0;
  const gatherer = gathering("c", (raw, formula) => {
    const isUncalculated = asShown && formula !== "" && cell.t !== "str";
    if (raw === "" && !isUncalculated) return;
    if (raw === "") onUncalculated?.();
    const text = raw === "" ? `=${formula}` : textOf(raw, cell, book, asShown);
    size += text.length + Math.max(0, column + 1 - row.cells.length);
    if (size > book.maxTextBytes || column >= MAX_COLUMNS) throw new WorkbookError("too_large");
    if (row.cells.length === 0) rows.push(row);
    while (row.cells.length < column) row.cells.push("");
    row.cells[column] = text;
  });
  const open: Visitor["open"] = (name, attributes) => {
    if (name === "row") {
      row = { number: Number(attributes().r ?? row.number + 1), cells: [] };
      column = -1;
    } else if (name === "c") {
      cell = attributes();
      column = cell.r ? columnOf(cell.r) : column + 1;
    } else if (name === "mergeCell") {
      const [, first, firstRow, lastRow] = /^([A-Z]+)(\d+):[A-Z]+(\d+)$/.exec(attributes().ref ?? "") ?? [];
      if (first) onMerge?.({ column: columnOf(first), firstRow: Number(firstRow), lastRow: Number(lastRow) });
    } else gatherer.open(name, attributes);
  };
  // The last row may go on in the next piece.
  for await (const _ of read(path, { ...gatherer, open })) yield rows.splice(0, rows.length - 1);
  yield rows;
}

/** Joins the runs of text inside each `element`, without the reading aids (`rPh`) of East Asian text. */
export function gathering(element: string, take: (text: string, formula: string) => void): Required<Visitor> {
  let [gathered, inText, inAid] = ["", false, false];
  let [formula, inFormula] = ["", false];
  return {
    open(name) {
      inFormula = name === "f";
      inAid ||= name === "rPh";
      inText = !inAid && (name === "t" || name === "v");
    },
    text(text) {
      if (inText) gathered += text;
      if (inFormula) formula += text;
    },
    close(name) {
      [inText, inFormula] = [false, false];
      if (name === "rPh") inAid = false;
      if (name !== element) return;
      take(gathered, formula);
      [gathered, formula] = ["", ""];
    },
  };
}

function textOf(
  raw: string,
  { t: type = "n", s: style = "0" }: Attributes,
  book: Book,
  asShown: boolean,
): string {
  if (type === "s") {
    const text = book.strings.get(Number(raw));
    if (text === undefined) throw new WorkbookError("unreadable");
    return text;
  }
  if (type === "b") return raw === "1" ? "TRUE" : "FALSE";
  if (type !== "n") return restored(raw);
  const { format = "", isDate = false } = book.styles[Number(style)] ?? {};
  if (!isDate && asShown) return shownNumber(raw, format);
  if (!isDate) return /^-?\d+$/.test(raw) ? raw : String(Number(raw));
  const firstDay = book.from1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, 30);
  const date = new Date(firstDay + Math.round(Number(raw) * DAY_SECONDS) * 1000);
  const stamp = date.toJSON()?.replace("T", " ").slice(0, -5) ?? raw;
  return asShown ? shownDate(stamp, Number(raw), format) : stamp;
}

/** Excel writes a character that XML forbids as `_x000D_`. */
function restored(text: string): string {
  return text.replace(/_x([\da-f]{4})_/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
}

/** `A7` is in column 0, and `AB7` in column 27. */
function columnOf(reference: string): number {
  const letters = /^[A-Z]+/.exec(reference)?.[0];
  if (!letters) throw new WorkbookError("unreadable");
  return [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1;
}
