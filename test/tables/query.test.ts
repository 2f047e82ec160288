import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { amountOf } from "../../src/tables/amount.ts";
import { answerQuery } from "../../src/tables/answer.ts";
import { queryTable } from "../../src/tables/query.ts";
import { type Filter, type TableQuery, tableQuery } from "../../src/tables/query-schema.ts";

const SUM: TableQuery = { compute: [{ fn: "sum", column: "Amount" }] };

/** Rows are written with `|` between their cells. */
function ask(lines: string[], query: TableQuery) {
  const answer = queryTable(
    { kind: "table", rows: lines.map((line) => line.split("|")) },
    tableQuery.parse(query),
  );
  if ("problem" in answer) return { ...answer, rows: [], notes: "" };
  return {
    ...answer,
    problem: undefined,
    rows: answer.table.rows.slice(1).map((row) => row.join("|")),
    notes: answer.notes.join("\n"),
  };
}

const sumOf = (cells: string[], more: TableQuery = {}) =>
  ask(["Name|Amount", ...cells.map((cell) => `x|${cell}`)], { ...SUM, ...more });

describe("numbers", () => {
  test.for([
    [["0.1", "0.2"], "0.3"],
    [["1,200.50", "1,200", "1 200", "1\u202f200", "1'200"], "6000.50"],
    [["1.200,50", "1.200", "0,5"], "2401.00"],
    [["1,20,000", ".5"], "120000.5"],
    [["(30)", "−5", "5-", "+1", " １２ "], "-27"],
    [["¥1,200", "￥3.5", "80元", "RMB 1", "-¥2", "¥(1)", "4"], "¥1285.5"],
    [["300元", "1.5"], "301.5元"],
    [["USD 5", "(7)"], "-USD 2"],
    [["5 €", "1€"], "6 €"],
    [["1.5万", "2亿"], "200015000"],
    [["12%", "0.5 %"], "12.5%"],
    [["1.5E+3"], "1500"],
    [["1843920571162349571", "1"], "1843920571162349572"],
  ] as [string[], string][])("%j add up to %s", ([cells, sum]) => {
    expect(sumOf(cells).rows).toEqual([sum]);
  });

  test.for([
    "OPS-12",
    "ALL-12",
    "2026-03-01",
    "01.02.2026",
    "1,2,3",
    "12 34",
    "--5",
    "(5",
    "$5€",
    "10.0.0.1",
    "1e+999",
  ])("%s is no number", (cell) => expect(amountOf(cell)).toBeUndefined());

  test("formulas with no saved value have their own remedy", () => {
    expect(sumOf(["=B2*C2"]).problem).toContain("open the file in Excel");
  });

  test("cells that are empty or no numbers are said", () => {
    const { rows, notes } = sumOf(["5", "", "n/a", "n/a", "7"], {
      compute: [{ fn: "average", column: "Amount" }],
    });
    expect(rows).toEqual(["6"]);
    expect(notes).toContain('Empty cells of "Amount" were left out (1)');
    expect(notes).toContain('not numbers were left out (2): "n/a"');
    expect(sumOf(["soon"]).problem).toBe('"Amount" holds no numbers, but "soon".');
  });

  test("a mark that the column does not settle is said, and can be chosen", () => {
    expect(sumOf(["1.200", "3"])).toMatchObject({
      rows: ["4.2"],
      notes: expect.stringContaining('"1.200" in "Amount" was read as 1.2'),
    });
    expect(sumOf(["1.200", "3"], { decimalMark: "," })).toMatchObject({ rows: ["1203"], notes: "" });
    expect(sumOf(["1.5", "1,5"])).toMatchObject({
      rows: ["3.0"],
      notes: expect.stringContaining("mixes decimal marks"),
    });
    expect(sumOf(["1.5", "1,5", "1,200"]).problem).toContain('"1,200" can be read in two ways');
  });

  test("two currencies are never added", () => {
    expect(sumOf(["$5", "€5"]).problem).toContain("mixes $ and €");
    expect(sumOf(["5%", "5"]).problem).toContain("mixes % and plain numbers");
    expect(ask(["Region|Amount", "US|$5", "EU|5 EUR"], { ...SUM, groupBy: ["Region"] }).rows).toEqual([
      "US|$5",
      "EU|5 EUR",
    ]);
    expect(ask(["Currency|Amount", "USD|5", "EUR|5"], SUM).notes).toContain('Add "Currency" to groupBy');
  });

  test("sums by group are exact in every locale's spelling", () => {
    const records = fc.array(
      fc.tuple(fc.constantFrom("East", " east", "WEST"), fc.bigInt(-(10n ** 22n), 10n ** 22n)),
      { minLength: 1 },
    );
    const property = fc.property(
      records,
      fc.constantFrom("en", "de", "fr", "de-CH", "en-IN", "sv", "zh"),
      (rows, locale) => {
        const format = new Intl.NumberFormat(locale, { minimumFractionDigits: 2 });
        const lines = rows.map(
          ([region, cents]) => `${region}|${format.format(`${cents}E-2` as `${number}`)}`,
        );
        const expected = new Map<string, bigint>();
        for (const [region, cents] of rows) {
          const key = region.trim().toLowerCase();
          expected.set(key, (expected.get(key) ?? 0n) + cents);
        }
        const found = ask(["Region|Amount", ...lines], { ...SUM, groupBy: [" region"] }).rows.map((row) => {
          const [region = "", whole, fraction = ""] = row.split(/[|.]/);
          return [region.toLowerCase(), BigInt(whole + fraction.padEnd(2, "0"))];
        });
        expect(found).toEqual([...expected]);
      },
    );
    fc.assert(property, { seed: 14, numRuns: 200 });
  });

  test("no cells make a query throw", () => {
    const cell = fc.string({ unit: fc.constantFrom(..."019.,-+()%$E /:万", "Total", "2026"), maxLength: 8 });
    const property = fc.property(fc.array(fc.array(cell, { maxLength: 3 })), cell, (rows, value) => {
      const lines = ["Name|Amount", ...rows.map((row) => row.join("|"))];
      const queries: TableQuery[] = [
        SUM,
        { sort: { column: "Amount" } },
        { where: [{ column: "Amount", is: "above", value }] },
      ];
      for (const query of queries) expect(() => ask(lines, query)).not.toThrow();
    });
    fc.assert(property, { seed: 14, numRuns: 60 });
  });
});

describe("rows that are no records", () => {
  const sales = ["Region|Item|Amount", "East|a|10", "East|b|20"];

  test.for([
    ["Total||30"],
    ["合 计：||30"],
    ["|Grand total|31"],
    ["East|Subtotal|30"],
    ["East Total||30"],
    ["||30"],
    ["小计||30", "总计||30"],
    ["Region|Item|Amount"],
  ])("%j is left out, and that is said", (last) => {
    expect(ask([...sales, ...last], SUM)).toMatchObject({
      rows: ["30"],
      matched: 2,
      notes: expect.stringContaining("were left out"),
    });
  });

  test.for([
    [["A1|华东|1,200.50", "A2|华北|300", "A3|华东|待定", "小计|华东|1200.5", "合计||1500.5"], "1500.50"],
    [["East|a|10", "East|b|20", "East Total||30", "South|c|5", "South Total||5"], "35"],
    [["华东|a|10", "华北|b|5", "华东小计||10", "华北小计||5"], "15"],
  ] as [string[], string][])("the subtotals of %j are left out, also of one record", ([rows, sum]) => {
    expect(ask(["Region|Item|Amount", ...rows], SUM)).toMatchObject({
      rows: [sum],
      caveats: expect.arrayContaining([expect.objectContaining({ kind: "totals", count: 2 })]),
    });
  });

  test("a record that only sounds like a total is counted", () => {
    expect(ask([...sales, "West|Total outage|30"], SUM)).toMatchObject({ rows: ["60"], notes: "" });
    expect(ask([...sales, "West|Total|5"], SUM)).toMatchObject({
      rows: ["35"],
      notes: expect.stringContaining("were counted"),
    });
    expect(ask([...sales, "Total||5"], { ...SUM, keepTotals: true }).rows).toEqual(["35"]);
  });

  test("rows that the table lost earlier are said", () => {
    expect(queryTable({ kind: "table", rows: [["Amount"], ["1"]], cut: 9 }, SUM)).toMatchObject({
      notes: [expect.stringContaining("last 9 rows")],
    });
  });
});

describe("orders", () => {
  const orders = [
    "Id|Status|Amount|Day",
    "007|Open|900|31/03/2026 23:30",
    "7| open |1,000.50|01/04/2026",
    "1843920571162349571|Paid|80.00|2026年2月1日",
    "1843920571162349572|||",
  ];
  const ids = (query: TableQuery) =>
    ask(orders, { ...query, columns: ["id"] }).rows.map((id) => id.slice(-3));

  test.for([
    ["Status", "equals", "OPEN.", ["007", "7"]],
    ["Status", "not", "open", ["571", "572"]],
    ["Status", "contains", "ai", ["571"]],
    ["Status", "empty", undefined, ["572"]],
    ["Status", "filled", undefined, ["007", "7", "571"]],
    ["Id", "equals", 7, ["7"]],
    ["Id", "equals", "007", ["007"]],
    ["Id", "equals", "1843920571162349571", ["571"]],
    ["Amount", "equals", 80, ["571"]],
    ["Amount", "above", 900, ["7"]],
    ["Amount", "atLeast", "900", ["007", "7"]],
    ["Amount", "below", 900, ["571"]],
    ["Day", "atMost", "2026-03-31", ["007", "571"]],
    ["Day", "equals", "2026-04", ["7"]],
  ] as [string, Filter["is"], string, string[]][])("where %s %s %s", ([column, is, value, expected]) => {
    expect(ids({ where: [{ column, is, value }] })).toEqual(expected);
  });

  test("are sorted by value with empty cells last, and paged", () => {
    expect(ids({ sort: { column: "Amount", descending: true } })).toEqual(["7", "007", "571", "572"]);
    expect(ids({ sort: { column: "Day" } })).toEqual(["571", "007", "7", "572"]);
    expect(ask(orders, { columns: ["Id"], offset: 1, limit: 1 })).toMatchObject({
      rows: ["7"],
      matched: 4,
      table: { cut: 2 },
    });
  });

  test("are grouped, and sorted by a figure", () => {
    const compute: TableQuery["compute"] = [
      { fn: "count" },
      { fn: "countDistinct", column: "Status" },
      { fn: "min", column: "Amount" },
      { fn: "max", column: "Day" },
    ];
    expect(ask(orders, { groupBy: ["Status"], compute, sort: { column: "amount" } }).rows).toEqual([
      "Paid|1|1|80.00|2026-02-01",
      "Open|2|1|900.00|2026-04-01",
      "|1|0||",
    ]);
    expect(ask(orders, { groupByDate: { column: "Day", unit: "month" } }).rows).toEqual([
      "|1",
      "2026-02|1",
      "2026-03|1",
      "2026-04|1",
    ]);
  });

  test("are grouped under the commonest spelling", () => {
    expect(ask(["Status", "OPEN", "Open", "Open"], { groupBy: ["Status"] }).rows).toEqual(["Open|3"]);
  });

  test("that match nothing count as none", () => {
    expect(ask(orders, { where: [{ column: "Id", is: "empty" }], compute: [{ fn: "count" }] }).rows).toEqual([
      "0",
    ]);
  });

  test("an unknown column lists the real ones, also those with no heading of their own", () => {
    expect(ask(["Id|Id|", "1|2|3"], SUM).problem).toBe(
      'There is no column "Amount". The columns are "Id", "Id (2)", "Column 3".',
    );
  });

  test("dates that can be read in two ways are asked about", () => {
    const query: TableQuery = { groupByDate: { column: "Day", unit: "month" } };
    expect(ask(["Day", "01/02/2026"], query).problem).toContain("set dateOrder");
    expect(ask(["Day", "01/02/2026"], { ...query, dateOrder: "mdy" }).rows).toEqual(["2026-01|1"]);
    expect(ask(["Day", "2026-02-01T00:30:00+08:00"], query).rows).toEqual(["2026-02|1"]);
  });
});

test("a large table is queried in a process of its own, with the same answer", {
  tags: ["slow"],
}, async () => {
  const rows = [["Name", "Amount"], ...Array.from({ length: 10_001 }, () => ["退款", "0.10"])];
  const ask = (query: TableQuery) =>
    answerQuery({ kind: "table", rows }, query, new AbortController().signal);
  expect(await ask(SUM)).toMatchObject({
    matched: 10_001,
    table: { rows: [["sum of Amount"], ["1000.10"]] },
  });
  expect(await ask({ columns: ["Price"] })).toEqual({
    problem: expect.stringContaining('no column "Price"'),
  });
});
