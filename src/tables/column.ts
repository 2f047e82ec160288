import type Big from "big.js";
import { quote, quoteSome } from "../text/cells.ts";
import { createDateReader, type DateOrder, orderOf } from "../text/dates.ts";
import { type Amount, amountOf, type DecimalMark } from "./amount.ts";
import type { Notes } from "./notes.ts";
import { QueryProblem } from "./problem.ts";
import type { TableQuery } from "./query-schema.ts";

export type Row = readonly string[];

export interface Quantity {
  value: Big;
  unit: string;
}

const OFFSET = /(?<=\d:\d\d(?:\.\d{1,9})?) ?(?:z|utc|gmt)?[+-]\d\d:?\d\d$/i;
const SAMPLE_CELLS = 200;

/** Case, width, padding and a full stop do not matter. Other punctuation does, since `A+` is not `A-`. */
export function keyOf(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\p{Cf}/gu, "")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/(?<=\p{L})[.。]$/u, "");
}

/** Finds a column by its exact heading, or else by its key. */
export function indexOf(headings: readonly string[], name: string): number | undefined {
  const index = headings.includes(name) ? headings.indexOf(name) : headings.map(keyOf).indexOf(keyOf(name));
  return index < 0 ? undefined : index;
}

/** How a column writes its numbers and dates is decided once, from all of its cells. */
export class Column {
  #quantities: Map<string, Quantity | undefined> | undefined;
  #dates: Map<string, string | undefined> | undefined;

  constructor(
    readonly heading: string,
    readonly index: number,
    private readonly rows: readonly Row[],
    private readonly choices: Pick<TableQuery, "decimalMark" | "dateOrder">,
    private readonly notes: Notes,
  ) {}

  text(row: Row): string {
    return row[this.index]?.trim() ?? "";
  }

  quantity(row: Row): Quantity | undefined {
    this.#quantities ??= this.#readQuantities();
    return this.#quantities.get(this.text(row));
  }

  /** Such as `2026-03-31T13:55:00`, on the clock in which it was written. */
  date(row: Row): string | undefined {
    this.#dates ??= this.#readDates();
    return this.#dates.get(this.text(row));
  }

  /** What most of its cells are. */
  kind(): "number" | "date" | "text" {
    const sample = this.#distinct().slice(0, SAMPLE_CELLS);
    const mostly = (test: (cell: string) => unknown): boolean =>
      sample.filter(test).length * 2 >= sample.length;
    if (mostly(amountOf)) return "number";
    const [dayFirst, monthFirst] = [createDateReader("dmy"), createDateReader("mdy")];
    return mostly((cell) => dayFirst(cell, "utc") ?? monthFirst(cell, "utc")) ? "date" : "text";
  }

  /** Says which cells of `rows` hold something, but no `kind`. */
  noteUnread(rows: readonly Row[], kind: "number" | "date"): void {
    const read = (row: Row): unknown => (kind === "number" ? this.quantity(row) : this.date(row));
    const unread = rows.filter((row) => this.text(row) && !read(row)).map((row) => this.text(row));
    if (unread.length === 0) return;
    const cells = quoteSome([...new Set(unread)]);
    const remedy = unread.some((cell) => cell.startsWith("="))
      ? " No query can use a formula that has no saved value. Ask the person to open the file in Excel, save it and send it again."
      : "";
    if (!this.rows.some(read))
      throw new QueryProblem(`${quote(this.heading)} holds no ${kind}s, but ${cells}.${remedy}`);
    this.notes.caveat(
      kind,
      unread,
      `Cells of ${quote(this.heading)} that are not ${kind}s were left out (${unread.length}): ${cells}.${remedy}`,
    );
  }

  #distinct(): string[] {
    return [...new Set(this.rows.map((row) => this.text(row)))].filter(Boolean);
  }

  #readQuantities(): Map<string, Quantity | undefined> {
    const amounts = this.#distinct().map((cell): [string, Amount | undefined] => [cell, amountOf(cell)]);
    const mark = this.#markOf(amounts);
    return new Map(
      amounts.map(([cell, amount]) => {
        const value = amount?.values[mark] ?? amount?.values["."] ?? amount?.values[","];
        return [cell, value && { value, unit: amount?.unit ?? "" }];
      }),
    );
  }

  /** The mark for cells that fit both. */
  #markOf(amounts: readonly [string, Amount | undefined][]): DecimalMark {
    if (this.choices.decimalMark) return this.choices.decimalMark;
    const first = (test: (dot?: Big, comma?: Big) => unknown): string | undefined =>
      amounts.find(([, amount]) => test(amount?.values["."], amount?.values[","]))?.[0];
    const withDot = first((dot, comma) => dot && !comma);
    const withComma = first((dot, comma) => comma && !dot);
    const unclear = first((dot, comma) => dot && comma && !dot.eq(comma));
    if (withDot && withComma) {
      const mixed = `${quote(this.heading)} mixes decimal marks, as in ${quote(withDot)} and ${quote(withComma)}`;
      if (unclear) {
        throw new QueryProblem(
          `${mixed}, so ${quote(unclear)} can be read in two ways. Ask which mark it has, and set decimalMark.`,
        );
      }
      this.notes.add(`${mixed}. Each cell was read by its own.`);
    } else if (unclear && !withDot && !withComma) {
      this.notes.add(
        `${quote(unclear)} in ${quote(this.heading)} was read as ${amountOf(unclear)?.values["."]?.toFixed()}. If the decimal mark is a comma, set decimalMark to ",".`,
      );
    }
    return withComma ? "," : ".";
  }

  #readDates(): Map<string, string | undefined> {
    const cells = this.#distinct();
    const read = createDateReader(this.choices.dateOrder ?? this.#orderOf(cells));
    if (cells.some((cell) => OFFSET.test(cell))) {
      this.notes.add(
        `The times in ${quote(this.heading)} were taken as written, not moved to one time zone.`,
      );
    }
    return new Map(cells.map((cell) => [cell, read(cell.replace(OFFSET, ""), "utc")?.slice(0, 19)]));
  }

  #orderOf(cells: readonly string[]): DateOrder {
    const [dayFirst, monthFirst, unclear] = (["dmy", "mdy", "either"] as const).map((order) =>
      cells.find((cell) => orderOf(cell) === order),
    );
    const remedy = "Ask whether the day or the month comes first, and set dateOrder.";
    if (dayFirst && monthFirst) {
      throw new QueryProblem(
        `${quote(this.heading)} has both ${quote(dayFirst)} and ${quote(monthFirst)}. ${remedy}`,
      );
    }
    if (unclear && !dayFirst && !monthFirst) {
      throw new QueryProblem(
        `${quote(unclear)} in ${quote(this.heading)} can be read in two ways. ${remedy}`,
      );
    }
    return monthFirst ? "mdy" : "dmy";
  }
}

/** Amounts in two currencies can be neither added nor compared, and nor can percentages and other numbers. */
export function unitOf(quantities: readonly Quantity[], { heading }: Column): string {
  const units = new Set(quantities.map(({ unit }) => unit));
  const named = [...units].filter(Boolean);
  if (named.length > 1 || (units.has("%") && units.size > 1)) {
    const mix = [...units].map((unit) => unit || "plain numbers").join(" and ");
    throw new QueryProblem(
      `${quote(heading)} mixes ${mix}. Take one kind at a time, with a "contains" filter.`,
    );
  }
  return named[0] ?? "";
}
