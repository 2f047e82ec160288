import Big from "big.js";
import { quoteSome } from "../text/cells.ts";
import { TOTAL_WORDS } from "../text/totals.ts";
import { amountOf } from "./amount.ts";
import { keyOf, type Row } from "./column.ts";
import type { Notes } from "./notes.ts";

const LABEL_CHARACTERS = 60;
const BARE = new RegExp(`^(${TOTAL_WORDS}) ?(\\(.*\\))?:?$`, "iu");
const WITHIN = new RegExp(`(^|[^a-z])(${TOTAL_WORDS})(?<after>[^a-z]|$)`, "iu");
/** Each suspect is checked against the rows above it, so a long list of them must not take its square. */
const MAX_CHECKED_CELLS = 200_000;

/** The rows that are records: not empty, not the header again, and no total of others. */
export function recordsOf([header = [], ...rest]: readonly Row[], keepTotals: boolean, notes: Notes): Row[] {
  const headings = header.map(keyOf);
  const filled = rest.filter((row) => row.some((cell) => cell.trim()));
  const rows = filled.filter(
    (row) => header.length < 2 || headings.some((key, at) => key !== keyOf(row[at] ?? "")),
  );
  if (rows.length < filled.length)
    notes.add(`Rows that repeat the header were left out (${filled.length - rows.length}).`);
  if (keepTotals) return rows;

  const records: Row[] = [];
  const totals: string[] = [];
  const doubtful: string[] = [];
  let [sectionStart, room] = [0, MAX_CHECKED_CELLS];
  const addsUp = (row: Row, least: number, names: readonly string[] = []): boolean =>
    [...new Set([sectionStart, 0])].some((start) => {
      if (room < 0 && row !== rows.at(-1)) return false;
      const above = records.slice(start);
      room -= above.length * row.length;
      if (above.length >= least && isSumOf(row, above)) return true;
      // A subtotal adds up the records that it names, which may be just one.
      const named = above.filter(
        (other) => names.length > 0 && names.every((name) => other.some((cell) => keyOf(cell) === name)),
      );
      return isSumOf(row, named);
    });
  for (const row of rows) {
    const label = row.find((cell) => cell.length < LABEL_CHARACTERS && WITHIN.test(cell));
    const isLast = row === rows.at(-1);
    const words = label || isLast ? row.filter((cell) => /[\p{L}\d]/u.test(cell) && !amountOf(cell)) : [];
    const isBare = label !== undefined && BARE.test(keyOf(label));
    const isAlone = words.length === 1 && row.find((cell) => cell.trim()) === label;
    // A "Total outage" ticket is a record, and a last row with no label at all may be a total.
    const isTotal = label
      ? (isBare && isAlone) || ((isBare || words.length === 1) && addsUp(row, isBare ? 1 : 2, namesIn(words)))
      : isLast && words.length === 0 && !row[0]?.trim() && addsUp(row, 2);
    if (isTotal) {
      totals.push(row.filter(Boolean).join(" | "));
      sectionStart = records.length;
      continue;
    }
    if (label && (isBare || isAlone)) doubtful.push(row.filter(Boolean).join(" | "));
    records.push(row);
  }
  notes.caveat(
    "totals",
    totals,
    `Rows that total others were left out (${totals.length}): ${quoteSome(totals)}. If they are records, set keepTotals.`,
  );
  notes.caveat(
    "doubtful",
    doubtful,
    `These rows were counted, but filter them out if they are totals: ${quoteSome(doubtful)}.`,
  );
  return records;
}

/** What a total says that it is of, such as "south" in "South Total". */
function namesIn(words: readonly string[]): string[] {
  const named = words.map(keyOf).filter((word) => !BARE.test(word));
  return named.map((word) => word.replace(WITHIN, "$1$<after>").replace(/^[\s:-]+|[\s:-]+$/g, ""));
}

/** Whether some figure of `row` is the sum of its column. */
function isSumOf(row: Row, above: readonly Row[]): boolean {
  return row.some((cell, at) => {
    const stated = amountOf(cell)?.values;
    const amounts = stated ? above.map((other) => amountOf(other[at] ?? "")?.values) : [];
    return ([".", ","] as const).some((mark) => {
      const sum = amounts.reduce((total, values) => total.plus(values?.[mark] ?? 0), new Big(0));
      return !sum.eq(0) && stated?.[mark]?.eq(sum);
    });
  });
}
