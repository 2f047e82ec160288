import Papa from "papaparse";
import { DELIMITERS, unpad } from "../text/csv.ts";
import { partsOfGrid } from "./grid.ts";
import { DOCUMENT_LIMITS } from "./limits.ts";
import { type Contents, Refusal } from "./reading.ts";
import { listed, type Words } from "./wording.ts";

const SAMPLE_ROWS = 50;

export function readCsv(saved: string, words: Words): Contents {
  // A table that was copied from a chat is still in its code block.
  const whole = /^```\w*\n(.*)\n```$/s.exec(saved.trimEnd())?.[1] ?? saved;
  const [hint = "", stated] = /^"?sep=(.)"?[,;\t]*\n/i.exec(whole) ?? [];
  const text = whole.slice(hint.length);
  const delimiter = stated ?? delimiterOf(text);
  const { data, errors, meta } = parsed(text, delimiter, DOCUMENT_LIMITS.cells + 1);
  if (meta.truncated) throw new Refusal(words.tooManyCells);
  const broken = errors.find(({ type }) => type === "Quotes");
  if (broken) return { parts: [{ kind: "text", text }], problems: [words.openQuote((broken.row ?? 0) + 1)] };

  const rows = data.map((cells, index) => ({ number: index + 1, cells }));
  const { parts, headerNumber } = partsOfGrid(rows, words);
  const width = data[headerNumber - 1]?.length ?? 0;
  const shifted = rows.filter(({ cells }) => cells.slice(width).some((cell) => cell.trim()));
  const numbers = shifted.map(({ number }) => number).filter((number) => number > headerNumber);
  return { parts, problems: numbers.length > 0 ? [words.shiftedRows(listed(numbers))] : [] };
}

function parsed(text: string, delimiter: string, preview: number): Papa.ParseResult<string[]> {
  const tight = DELIMITERS.includes(delimiter) ? unpad(text, delimiter) : text;
  return Papa.parse<string[]>(tight, { delimiter, newline: "\n", preview });
}

/** The one that splits the most rows alike. Papa Parse's own guess is misled by titles and decimal commas. */
function delimiterOf(text: string): string {
  // The commas of a single column of numbers separate nothing.
  if (/^[^,;\t|\n]*(\n-?\d+(,\d+)?)+\n*$/.test(text.slice(0, 1_000))) return ";";
  const scores = DELIMITERS.map((delimiter) => {
    const widths = parsed(text, delimiter, SAMPLE_ROWS).data.map((cells) => cells.length);
    const alike = (width: number): number => widths.filter((other) => other === width && width > 1).length;
    const [width = 0] = widths.toSorted((a, b) => alike(b) - alike(a));
    return { delimiter, rows: alike(width), isComma: Number(delimiter === ",") };
  });
  // Cells hold commas more often than any other separator, so a comma loses a tie.
  return scores.toSorted((a, b) => b.rows - a.rows || a.isComma - b.isComma)[0]?.delimiter ?? ",";
}
