import { quote } from "../text/cells.ts";
import { amountOf } from "./amount.ts";
import { type Column, keyOf, type Row, unitOf } from "./column.ts";
import { QueryProblem } from "./problem.ts";
import type { Filter } from "./query-schema.ts";

const PERIOD = /^\d{4}-\d\d(-\d\d([T ]\d\d:\d\d(:\d\d)?)?)?$/;

const ORDERS = {
  above: (order: number) => order > 0,
  atLeast: (order: number) => order >= 0,
  below: (order: number) => order < 0,
  atMost: (order: number) => order <= 0,
};

export function filtered(rows: readonly Row[], column: Column, { is, value }: Filter): Row[] {
  if (is === "empty" || is === "filled") return rows.filter((row) => !column.text(row) === (is === "empty"));
  if (value === undefined) throw new QueryProblem(`The filter on ${quote(column.heading)} needs a value.`);
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw new QueryProblem("A number this long loses digits. Give the filter's value as a string.");
  }
  const wanted = String(value).trim();
  const key = keyOf(wanted);
  if (is === "contains") return rows.filter((row) => keyOf(column.text(row)).includes(key));
  if (is === "equals" || is === "not") {
    // 007 is an id, and no other way to write 7.
    const isId = (text: string): boolean => /^0\d+$/.test(text);
    const byValue = !isId(wanted) && column.kind() === kindOf(wanted) ? comparer(column, wanted) : undefined;
    const equals = (row: Row): boolean =>
      keyOf(column.text(row)) === key || (!isId(column.text(row)) && byValue?.(row) === 0);
    return rows.filter((row) => equals(row) === (is === "equals"));
  }

  const kind = kindOf(wanted);
  if (!kind) throw new QueryProblem(`${quote(wanted)} is neither a number nor a date such as 2026-03-31.`);
  column.noteUnread(rows, kind);
  if (kind === "number" && !amountOf(wanted)?.unit)
    unitOf(
      rows.flatMap((row) => column.quantity(row) ?? []),
      column,
    );
  const compare = comparer(column, wanted);
  return rows.filter((row) => ORDERS[is](compare(row) ?? Number.NaN));
}

function kindOf(value: string): "number" | "date" | undefined {
  if (PERIOD.test(value)) return "date";
  return amountOf(value) && "number";
}

/** A day or a month equals every time within it. An amount in another currency has no order. */
function comparer(column: Column, wanted: string): (row: Row) => number | undefined {
  const amount = amountOf(wanted);
  const number = amount?.values["."] ?? amount?.values[","];
  const period = wanted.replace(" ", "T");
  return (row) => {
    if (number) {
      const { value, unit } = column.quantity(row) ?? {};
      return unit && amount?.unit && unit !== amount.unit ? undefined : value?.cmp(number);
    }
    const date = column.date(row)?.slice(0, period.length);
    return date === undefined ? undefined : Number(date > period) - Number(date < period);
  };
}
