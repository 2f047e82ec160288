import type { Table } from "../parts/part.ts";
import { grouped } from "../runtime/grouped.ts";
import { quote, quoteSome } from "../text/cells.ts";
import { Column, indexOf, keyOf, type Row } from "./column.ts";
import { computed } from "./figure.ts";
import { filtered } from "./filter.ts";
import { type Caveat, Notes } from "./notes.ts";
import { QueryProblem } from "./problem.ts";
import type { TableQuery } from "./query-schema.ts";
import { recordsOf } from "./records.ts";

/** `matched` counts the rows that passed the filters. `notes` and `problem` are for the model, and quote cells. */
export type TableAnswer =
  { table: Table; matched: number; notes: string[]; caveats: Caveat[] } | { problem: string };

interface Source {
  headings: string[];
  column(name: string): Column;
  query: TableQuery;
  notes: Notes;
}

const DATE_CHARACTERS = { day: 10, month: 7, year: 4 };
const HEADINGS_LISTED = 100;
const CURRENCY_HEADING = /^(currency( code)?|ccy|币种|币别|货币)$/;

export function queryTable(table: Table, query: TableQuery): TableAnswer {
  const notes = new Notes();
  if (table.cut)
    notes.add(`The table's last ${table.cut} rows were cut off earlier, and are in no figure here.`);
  try {
    const records = recordsOf(table.rows, query.keepTotals ?? false, notes);
    const source = sourceOf(headingsOf(table.rows), records, query, notes);
    const matching = (query.where ?? []).reduce(
      (rows, filter) => filtered(rows, source.column(filter.column), filter),
      records,
    );
    const isSummary = query.compute?.length || query.groupBy?.length || query.groupByDate;
    const [header = [], ...rows] = isSummary ? summary(matching, source) : listing(matching, source);
    const { offset = 0, limit = rows.length } = query;
    const cut = Math.max(0, rows.length - offset - limit);
    return {
      table: {
        kind: "table",
        ...(table.name && { name: table.name }),
        rows: [header, ...rows.slice(offset, offset + limit)],
        ...(cut > 0 && { cut }),
      },
      matched: matching.length,
      notes: [...notes],
      caveats: notes.caveats,
    };
  } catch (error) {
    if (error instanceof QueryProblem) return { problem: error.message };
    throw error;
  }
}

/** Every column gets a heading of its own, also one that has none or shares one. */
function headingsOf(rows: readonly Row[]): string[] {
  const seen = new Map<string, number>();
  return Array.from({ length: rows.reduce((most, row) => Math.max(most, row.length), 0) }, (_, index) => {
    const heading = rows[0]?.[index]?.trim() || `Column ${index + 1}`;
    const count = (seen.get(heading) ?? 0) + 1;
    seen.set(heading, count);
    return count > 1 ? `${heading} (${count})` : heading;
  });
}

function sourceOf(headings: string[], rows: readonly Row[], query: TableQuery, notes: Notes): Source {
  const columns = headings.map((heading, index) => new Column(heading, index, rows, query, notes));
  function column(name: string): Column {
    const found = columns[indexOf(headings, name) ?? -1];
    if (!found)
      throw new QueryProblem(
        `There is no column ${quote(name)}. The columns are ${quoteSome(headings, HEADINGS_LISTED)}.`,
      );
    const twin = `${found.heading} (2)`;
    if (headings.includes(twin))
      notes.add(`Several columns are called ${quote(found.heading)}. The next one is ${quote(twin)}.`);
    return found;
  }
  return { headings, column, query, notes };
}

function listing(rows: readonly Row[], { headings, column, query }: Source): string[][] {
  const shown = query.columns?.length
    ? query.columns.map((name) => column(name).index)
    : [...headings.keys()];
  const ordered = query.sort ? sorted(rows, column(query.sort.column), query.sort.descending) : rows;
  return [headings, ...ordered].map((row) => shown.map((index) => row[index] ?? ""));
}

function summary(rows: readonly Row[], source: Source): string[][] {
  const { column, query, notes } = source;
  const { groupByDate, sort } = query;
  const labels = (query.groupBy ?? [])
    .map(column)
    .map((each) => ({ heading: each.heading, of: (row: Row) => each.text(row) }));
  let dated = rows;
  if (groupByDate) {
    const dates = column(groupByDate.column);
    dates.noteUnread(rows, "date");
    dated = rows.filter((row) => dates.date(row) || !dates.text(row));
    const of = (row: Row): string => dates.date(row)?.slice(0, DATE_CHARACTERS[groupByDate.unit]) ?? "";
    // A model that names the column twice does not want a group for each second.
    const others = labels.filter(({ heading }) => heading !== dates.heading);
    labels.splice(0, labels.length, { heading: dates.heading, of }, ...others);
  }

  const keyOfRow = (row: Row): string => labels.map(({ of }) => keyOf(of(row))).join("\n");
  // With nothing to group by there is one group, even of no rows.
  const groups = labels.length === 0 ? [dated] : [...grouped(dated, keyOfRow).values()];
  const asked: NonNullable<TableQuery["compute"]> = query.compute?.length ? query.compute : [{ fn: "count" }];
  const figures = asked.map(({ fn, column: name }) =>
    computed(fn, name && name !== "*" ? column(name) : undefined, dated, notes),
  );
  if (asked.some(({ fn }) => !fn.startsWith("count"))) noteCurrencies(groups, source);

  const headings = [...labels, ...figures].map(({ heading }) => heading);
  const result = groups.map((group) => [
    ...labels.map(({ of }) => commonest(group.map(of))),
    ...figures.map(({ cell }) => cell(group)),
  ]);
  if (!sort)
    return [headings, ...(groupByDate ? result.sort(([a = ""], [b = ""]) => a.localeCompare(b)) : result)];

  // "Amount" and "sum" both stand for "sum of Amount".
  const figure = asked.findIndex(({ fn, column: name = "" }) =>
    [fn, name].map(keyOf).includes(keyOf(sort.column)),
  );
  const name =
    indexOf(headings, sort.column) === undefined ? (figures[figure]?.heading ?? sort.column) : sort.column;
  // Figures are written with a decimal point, whatever their cells had.
  const isFigure = (indexOf(headings, name) ?? 0) >= labels.length;
  const by = sourceOf(headings, result, isFigure ? { decimalMark: "." } : query, notes).column(name);
  return [headings, ...sorted(result, by, sort.descending)];
}

/** Of equally common spellings, the first. */
function commonest(spellings: readonly string[]): string {
  const counts = new Map<string, number>();
  for (const spelling of spellings) counts.set(spelling, (counts.get(spelling) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a)[0]?.[0] ?? "";
}

function noteCurrencies(groups: readonly (readonly Row[])[], { headings, column, notes }: Source): void {
  for (const currency of headings.filter((heading) => CURRENCY_HEADING.test(keyOf(heading))).map(column)) {
    const isMixed = (rows: readonly Row[]): boolean =>
      new Set(rows.map((row) => keyOf(currency.text(row))).filter(Boolean)).size > 1;
    if (groups.some(isMixed)) {
      notes.add(
        `These figures mix currencies, so they are wrong if they are money. Add ${quote(currency.heading)} to groupBy.`,
      );
    }
  }
}

/** Cells that are empty, or not of the column's kind, come last in both directions. */
function sorted<Sorted extends Row>(rows: readonly Sorted[], column: Column, descending = false): Sorted[] {
  function by<Value>(
    read: (row: Row) => Value | undefined,
    compare: (a: Value, b: Value) => number,
  ): Sorted[] {
    return rows
      .map((row) => ({ row, value: read(row) }))
      .sort(({ value: a }, { value: b }) =>
        a && b ? compare(a, b) * (descending ? -1 : 1) : Number(!a) - Number(!b),
      )
      .map(({ row }) => row);
  }
  const kind = column.kind();
  if (kind === "number")
    return by(
      (row) => column.quantity(row)?.value,
      (a, b) => a.cmp(b),
    );
  return by(
    (row) => (kind === "date" ? column.date(row) : column.text(row)),
    new Intl.Collator("zh", { numeric: true }).compare,
  );
}
