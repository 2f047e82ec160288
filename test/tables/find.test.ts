import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { readOffice } from "../../src/documents/office.ts";
import { WORDS } from "../../src/documents/wording.ts";
import { parseJson } from "../../src/json/json.ts";
import { tableIn, tablesIn } from "../../src/tables/find.ts";
import { workbookOf } from "../../src/tables/workbook.ts";

test.for([
  "Total these:\r\nId\tNote\r\n007\ta|b\r\n8\t\r\nthanks",
  "```\nId\tNote\n007\ta|b\n\n8\t\n```",
  "Total these:\n| Id | Note |\n|---|:-:|\n| **007** | a\\|b |\n| 8 | |\nthanks",
])("a table is found in %j", (text) => {
  expect(tableIn(text)?.rows).toEqual([
    ["Id", "Note"],
    ["007", "a|b"],
    ["8", ""],
  ]);
});

test("a pasted cell keeps its line break, or its quotes", () => {
  expect(tableIn('Id\tNote\n1\t"two\nlines"')?.rows[1]).toEqual(["1", "two\nlines"]);
  expect(tableIn('Id\tNote\n1\t"Pro" plan\n2\tb')?.rows.slice(1)).toEqual([
    ["1", '"Pro" plan'],
    ["2", "b"],
  ]);
});

test.for(["hello", "a\tb", "Error\n\tat one\n\tat two", "ls | wc\nps | less"])(
  "%j holds no table",
  (text) => {
    expect(tableIn(text)).toBeUndefined();
  },
);

test("each list of records in a result is a table, with every digit", () => {
  const json = parseJson(`{"tags":["a"],"none":[],"data":{"orders":[
    {"id":1843920571162349571,"customer":{"name":"Lin"},"note":null},{"id":2,"lines":[1,2]}]}}`);
  expect(tablesIn(json)).toEqual([
    {
      kind: "table",
      name: "data.orders",
      rows: [
        ["id", "customer.name", "note", "lines"],
        ["1843920571162349571", "Lin", "", ""],
        ["2", "", "", "[1,2]"],
      ],
    },
  ]);
});

test("a workbook holds every cell as text", async () => {
  const rows = [
    ["Id", "Note"],
    ["007", '=HYPERLINK("x")'],
    ["1843920571162349571", "<b> & 退款 😀\nnext"],
    ["constructor", "__proto__"],
    ["_x0041_", ""],
  ];
  const bytes = await workbookOf({ kind: "table", name: "Q1/Q2: [all]", rows });
  expect((await readOffice(bytes, WORDS.en)).parts).toContainEqual({
    kind: "table",
    name: "Q1 Q2 all",
    rows,
  });
  const sheet = strFromU8(unzipSync(bytes)["xl/worksheets/sheet1.xml"] ?? new Uint8Array());
  expect(sheet.match(/<c [^>]*t="s"/g)).toHaveLength(9);
  expect(sheet).not.toContain("<f");
});

test("a large workbook comes from a process of its own", { tags: ["slow"] }, async () => {
  const rows = Array.from({ length: 5_001 }, (_, at) => [`0${at}`, "退款"]);
  const { parts } = await readOffice(await workbookOf({ kind: "table", rows }), WORDS.en);
  expect(parts).toContainEqual({ kind: "table", name: "Sheet1", rows });
});
