import Papa from "papaparse";
import { some } from "../text/cells.ts";
import { DELIMITERS, unpad } from "../text/csv.ts";
import { partsOfGrid } from "./grid.ts";
import { DOCUMENT_LIMITS } from "./limits.ts";
import { type Contents, Refusal } from "./reading.ts";
import type { Words } from "./wording.ts";

const SAMPLE_CHARS = 50_000;
/** The comma is last, so that it loses a tie: cells hold commas more often than any other separator. */
const TO_GUESS = DELIMITERS.toReversed();

export function readCsv(saved: string, words: Words): Contents {
  const [hint = "", stated] = /^"?sep=(.)"?[,;\t]*\n/i.exec(saved) ?? [];
  const text = saved.slice(hint.length);
  const delimiter = stated ?? delimiterOf(text);
  const { data, errors, meta } = Papa.parse<string[]>(
    DELIMITERS.includes(delimiter) ? unpad(text, delimiter) : text,
    // A table that was copied from a chat is still between the lines of its code block.
    { delimiter, newline: "\n", comments: "```", preview: DOCUMENT_LIMITS.cells + 1 },
  );
  if (meta.truncated) throw new Refusal(words.tooManyCells);
  const broken = errors.find(({ type }) => type === "Quotes");
  if (broken) throw new Refusal(words.openQuote((broken.row ?? 0) + 1));

  const rows = data.map((cells, index) => ({ number: index + 1, cells }));
  const { parts, headerNumber } = partsOfGrid(rows, words);
  const body = rows.slice(headerNumber - 1).filter(({ cells }) => cells.some((cell) => cell.trim()));
  const width = body[0]?.cells.length ?? 0;
  const shifted = body.filter(({ cells }) => cells.slice(width).some((cell) => cell.trim()));
  const rival =
    !stated &&
    rivalOf(
      delimiter,
      body.map(({ cells }) => cells),
    );
  const problems = [
    ...(rival ? [words.otherSeparator(rival)] : []),
    ...(shifted.length > 0 ? [words.shiftedRows(some(shifted.map(({ number }) => number)))] : []),
  ];
  return { parts, problems };
}

/** A separator that every row still holds, which a wrong guess leaves behind. A ragged table's header may be a title. */
function rivalOf(delimiter: string, [header = [], ...rows]: string[][]): string | undefined {
  const suspects = rows.some(({ length }) => length !== header.length) ? rows : [header, ...rows];
  const isInAll = (other: string): boolean => suspects.every((row) => row.join("").includes(other));
  return TO_GUESS.find((other) => other !== delimiter && rows.length > 0 && isInAll(other));
}

/** Papa Parse guesses from ten lines, so it is shown none that is a title, and nothing that is in quotes. */
function delimiterOf(text: string): string {
  const start = text.slice(0, SAMPLE_CHARS).replace(/"[^"]*"/g, "x");
  // The commas of a single column of numbers separate nothing.
  if (/^[^,;\t|\n]*(\n-?\d+(,\d+)?)+\n*$/.test(start.slice(0, 1_000))) return ";";
  const sample = start
    .split("\n")
    .filter((line) => /[;\t|]|,(?! )/.test(line))
    .join("\n");
  return Papa.parse(sample, { delimitersToGuess: TO_GUESS, newline: "\n", preview: 1 }).meta.delimiter;
}
