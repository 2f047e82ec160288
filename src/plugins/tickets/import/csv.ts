import Papa from "papaparse";
import { DELIMITERS, unpad } from "../../../text/csv.ts";
import type { Mapping } from "./columns.ts";
import { peek } from "./file.ts";
import { asHeader, type Grid, HEADER_WITHIN_ROWS, likeliest } from "./header.ts";
import { badRow, ImportProblem } from "./problems.ts";

const HEADER_WITHIN_CHARACTERS = 500_000;
/** A row that runs on for longer has a quote that was never closed. */
const MAX_ROW_CHARACTERS = 16_000_000;

export async function csvGrid(text: AsyncIterable<string>, mapping: Mapping): Promise<Grid> {
  const { start, all } = await peek(text, HEADER_WITHIN_CHARACTERS);
  const top = start.join("");
  const found = likeliest(
    DELIMITERS.flatMap((delimiter) =>
      Papa.parse<string[]>(top, { delimiter, newline: "\n", preview: HEADER_WITHIN_ROWS }).data.map(
        (cells, index) => ({
          header: asHeader({ number: index + 1, cells }, mapping),
          delimiter,
          padded: cells[1]?.startsWith(" ") === true,
        }),
      ),
    ),
  );
  if (!found || !/\S/.test(top)) throw new ImportProblem((words) => words.empty);
  return { ...found, rows: rowsOf(all, found) };
}

async function* rowsOf(
  text: AsyncIterable<string>,
  { header, delimiter, padded }: Pick<Grid, "header"> & { delimiter: string; padded: boolean },
): Grid["rows"] {
  let [rest, count, enough] = ["", 0, 0];
  async function* parse(unended: boolean): Grid["rows"] {
    const piece = padded ? unpad(rest, delimiter) : rest;
    const parser = new Papa.Parser({ delimiter, newline: "\n" });
    const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(piece, 0, !unended);
    const broken = errors.find(({ row = 0 }) => row < data.length && count + row >= header.number)?.row;
    yield data.slice(0, broken).map((cells) => ({ number: ++count, cells, unended }));
    rest = piece.slice(meta.cursor);
    if (broken !== undefined || rest.length > MAX_ROW_CHARACTERS) {
      throw badRow(count + 1, (words) => words.openQuote);
    }
    // An unfinished row is parsed again from its start, so a long one waits until it has doubled.
    enough = rest.length * 2;
  }
  for await (const chunk of text) {
    rest += chunk;
    if (rest.length > enough) yield* parse(false);
  }
  yield* parse(false);
  yield* parse(true);
}
