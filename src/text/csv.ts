import Papa from "papaparse";

export const DELIMITERS = [",", ";", "\t", "|"];

/** What a spreadsheet would run as a formula, or turn into a number or a date, as it does the ticket DEC-12. */
export const NOT_READ_AS_TEXT =
  /^[\s=+\-@＝＋－＠]|^[\d.][\d\s.,:/%eE+-]*$|^(?:jan|feb|mar|apr|may|june?|july?|aug|sept?|oct|nov|dec)[ -]?\d+$/i;

/** Excel spills a cell of over 32,767 characters into new rows, where it could be read as a formula. */
export const CELL_CHARS = 32_000;

/** People type a space after each separator, which would make the quotes that follow it literal. */
export function unpad(text: string, delimiter: string): string {
  return text.replace(new RegExp(`("[^"]*")|([${delimiter}]) +(?=")`, "g"), "$1$2");
}

/** A CSV file whose cells a spreadsheet reads as text. Without the byte order mark, Excel does not read UTF-8. */
export function csvOf(rows: readonly string[][]): string {
  return `\uFEFF${csvLines(rows.map((row) => row.map(asTextCell)))}`;
}

export function csvLines(rows: unknown[][]): string {
  return `${Papa.unparse(rows)}\r\n`;
}

export function asTextCell(cell: string): string {
  const fitting = cell.length > CELL_CHARS ? `${cell.slice(0, CELL_CHARS).toWellFormed()}…` : cell;
  return NOT_READ_AS_TEXT.test(fitting) ? `'${fitting}` : fitting;
}
