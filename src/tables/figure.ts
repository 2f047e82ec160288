import Big from "big.js";
import { quote } from "../text/cells.ts";
import { withUnitOf } from "./amount.ts";
import { type Column, keyOf, type Row, unitOf } from "./column.ts";
import type { Notes } from "./notes.ts";
import { QueryProblem } from "./problem.ts";
import type { Figure } from "./query-schema.ts";

/** An average has this many more decimal places than the cells that it comes from. */
const AVERAGE_PLACES = 4;

export interface Computed {
  heading: string;
  cell(group: readonly Row[]): string;
}

/** `rows` are those of all groups together. */
export function computed(
  fn: Figure["fn"],
  column: Column | undefined,
  rows: readonly Row[],
  notes: Notes,
): Computed {
  if (!column) {
    if (fn !== "count") throw new QueryProblem(`${fn} needs a column.`);
    return { heading: "count", cell: (group) => String(group.length) };
  }
  const heading = `${fn} of ${column.heading}`;
  const filled = (group: readonly Row[]): string[] => group.map((row) => column.text(row)).filter(Boolean);
  const blanks = rows.length - filled(rows).length;
  if (blanks > 0) notes.add(`Empty cells of ${quote(column.heading)} were left out (${blanks}).`);
  if (fn === "count") return { heading, cell: (group) => String(filled(group).length) };
  if (fn === "countDistinct")
    return { heading, cell: (group) => String(new Set(filled(group).map(keyOf)).size) };

  if ((fn === "min" || fn === "max") && column.kind() === "date") {
    column.noteUnread(rows, "date");
    const cell = (group: readonly Row[]): string => {
      const dates = group.flatMap((row) => column.date(row) ?? []).sort();
      return (dates.at(fn === "min" ? 0 : -1) ?? "").replace("T00:00:00", "").replace("T", " ");
    };
    return { heading, cell };
  }

  column.noteUnread(rows, "number");
  const needed = rows.reduce((most, row) => Math.max(most, placesOf(column.quantity(row)?.value)), 0);
  // Amounts such as 1.50 add up to one with cents, too.
  const places = needed === 1 && filled(rows).some((text) => /[.,]\d0\D*$/.test(text)) ? 2 : needed;
  function cell(group: readonly Row[]): string {
    const quantities = group.flatMap((row) => column?.quantity(row) ?? []);
    if (!column || quantities.length === 0) return "";
    const unit = unitOf(quantities, column);
    const value = reduced(
      fn,
      quantities.map((each) => each.value),
    ).round(places + AVERAGE_PLACES);
    const digits = value.toFixed(Math.max(placesOf(value), places));
    const example = unit && group.find((row) => column.quantity(row)?.unit);
    return example ? withUnitOf(column.text(example), digits) : digits;
  }
  return { heading, cell };
}

function reduced(fn: Figure["fn"], values: readonly Big[]): Big {
  if (fn === "min") return values.reduce((least, value) => (value.lt(least) ? value : least));
  if (fn === "max") return values.reduce((most, value) => (value.gt(most) ? value : most));
  const sum = values.reduce((total, value) => total.plus(value), new Big(0));
  return fn === "average" ? sum.div(values.length) : sum;
}

function placesOf(value: Big | undefined): number {
  return value ? Math.max(0, value.c.length - value.e - 1) : 0;
}
