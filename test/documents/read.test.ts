import { constants, deflateRawSync } from "node:zlib";
import fc from "fast-check";
import { strToU8, zipSync, zlibSync } from "fflate";
import Papa from "papaparse";
import { describe, expect, test } from "vitest";
import { DOCUMENT_LIMITS } from "../../src/documents/limits.ts";
import { readOffice } from "../../src/documents/office.ts";
import { readDocument } from "../../src/documents/read.ts";
import { readingOf } from "../../src/documents/reading.ts";
import { WORDS } from "../../src/documents/wording.ts";
import { docx, drawn, pdf, pdfOfStreams } from "../support/documents.ts";
import { workbook } from "../support/workbook.ts";

const { en } = WORDS;
const slow = { tags: ["slow"] };

function read(name: string, content: string | Uint8Array, signal = new AbortController().signal) {
  return readDocument({ name, bytes: Buffer.from(content) }, { language: "en", signal });
}

/** What the reader's process does with a zip file, without the wait for one. */
const readZip = (bytes: Uint8Array) => readingOf(() => readOffice(bytes, en), en);

const text = (words: string) => ({ kind: "text", text: words });
const table = (...rows: string[][]) => ({ kind: "table", rows });
const whole = (...parts: object[]) => ({ kind: "read", parts });
const unread = (problem: string) => ({ kind: "unread", problem });
const latin1 = (bytes: string) => Buffer.from(bytes, "latin1");

describe("text", () => {
  test.for([
    ["UTF-8", Buffer.from("\uFEFF退款 80\r\nok")],
    ["UTF-16", Buffer.from("\uFEFF退款 80\r\nok", "utf16le")],
    ["UTF-16, big end first", Buffer.from("\uFEFF退款 80\r\nok", "utf16le").swap16()],
  ] as const)("is read in %s", async ([, bytes]) => {
    expect(await read("note.txt", bytes)).toEqual(whole(text("退款 80\nok")));
  });

  test("that is not Unicode is read as GB18030, which only a Chinese team need not be told", async () => {
    const bytes = latin1("\xcd\xcb\xbf\xee 80");
    const signal = new AbortController().signal;
    expect(await readDocument({ bytes }, { language: "zh", signal })).toEqual(whole(text("退款 80")));
    expect(await read("note.txt", bytes)).toEqual({ ...whole(text("退款 80")), problem: en.readAsChinese });
    expect(await read("note.txt", latin1("M\xfcller"))).toMatchObject({ problem: en.readAsChinese });
    expect(await read("note.txt", latin1("caf\xe9 5"))).toMatchObject({ problem: en.badCharacters });
  });

  test("loses a log's colours and control characters", async () => {
    const start = "a".repeat(2_000);
    expect(await read("app.log", `${start}\x1b[31mERROR\x1b[0m\0\tdown`)).toEqual(
      whole(text(`${start}ERROR\tdown`)),
    );
  });

  test("of any bytes gives an answer that a database can store", async () => {
    const property = fc.asyncProperty(
      fc.uint8Array({ maxLength: 60 }),
      fc.constantFrom("a.csv", "a.txt"),
      async (bytes, name) => {
        const reading = await read(name, bytes);
        expect(JSON.stringify(reading)).not.toMatch(/(?<!\\)\\u(0000|d[89a-f])/);
        expect(reading).not.toEqual(unread(en.damaged));
      },
    );
    await fc.assert(property, { seed: 14 });
  });
});

describe("CSV", () => {
  const orders = table(["Region", "Amount"], ["East", "1,5"], ["West", "2,25"]);

  test.for([
    'Region,Amount\nEast,"1,5"\nWest,"2,25"',
    'Region, Amount\r\nEast, "1,5"\r\n\r\n,\r\nWest, "2,25"\r\n',
    "Region;Amount\rEast;1,5\rWest;2,25\r",
    "\tRegion\tAmount\t\n\tEast\t1,5\t\n\tWest\t2,25\t\n",
    "```csv\nRegion;Amount\nEa\0st;1,5\nWest;2,25\n```\n",
    "Region;Amount\n\x1b[32mEast\x1b[0m;1,5\nWest;2,25",
    "sep=^\nRegion^Amount\nEast^1,5\nWest^2,25",
  ])("%j is a table", async (content) => {
    expect(await read("orders.csv", content)).toEqual(whole(orders));
  });

  test("is split at semicolons despite a title and decimal commas", async () => {
    expect(await read("a.csv", "Orders, March\n\nRegion;Amount\nEast;1,5\n\nWest;2,25")).toEqual(
      whole(text("Orders, March"), orders),
    );
  });

  test("keeps what stands above the header as text", async () => {
    expect(
      await read("a.csv", "Orders, March\nExported:;2026-04-01\n\nId;Region;Amount\n1;East;5\n2;;6"),
    ).toEqual(
      whole(
        text("Orders, March\nExported:\t2026-04-01"),
        table(["Id", "Region", "Amount"], ["1", "East", "5"], ["2", "", "6"]),
      ),
    );
  });

  test.for([
    [",2025,2026\nEast,1,2\nWest,3,4", ["", "2025", "2026"]],
    [",Amount\nEast,1\nWest,3", ["", "Amount"]],
    ["Id,Tags\n1,a;b;c\n2,d;e;f", ["Id", "Tags"]],
    ["Amount\n1,5\n2,5\n3", ["Amount"]],
    ["Name\nLin\nDoe, Jo\nMei\nKim", ["Name", ""]],
  ] as const)("finds the header of %j", async ([content, header]) => {
    expect(await read("a.csv", content)).toMatchObject({ parts: [{ rows: { 0: header } }] });
  });

  test("names rows that have shifted, and a quote that is not closed", async () => {
    expect(await read("a.csv", "Id,Amount\n1,5\n2,1,200\n3,7")).toMatchObject({
      problem: en.shiftedRows("3"),
    });
    expect(await read("a.csv", 'Id,Note\n1,"open\n2,b')).toEqual(unread(en.openQuote(2)));
  });

  test.for([
    "Exported,today\nId;A;B;C;D\n1;1,5;2,5;x;y\n2;3,5;4,5;x;y\n3;1,5;2,5;x;y",
    "Exported,today\nRegion;Amount\nEast;1,5\nWest;2,25",
  ])("names the separator that it may have missed in %j", async (content) => {
    expect(await read("a.csv", content)).toMatchObject({
      problem: expect.stringContaining(en.otherSeparator(";")),
    });
  });

  test("gives back whatever cells were written", async () => {
    const cell = fc.string({ unit: fc.constantFrom(...'a1 ,;|"\n\t款') }).map((inner) => `x${inner}x`);
    const rows = fc.array(fc.tuple(cell, cell, cell), { minLength: 1 });
    const property = fc.asyncProperty(rows, fc.constantFrom(",", ";", "\t", "|"), async (body, delimiter) => {
      const all = [["A", "B", "C"], ...body];
      expect(await read("a.csv", Papa.unparse(all, { delimiter }))).toEqual(whole(table(...all)));
    });
    await fc.assert(property, { seed: 14, numRuns: 300 });
  });
});

describe("a workbook", () => {
  test("gives each visible sheet as a named table, and says which are hidden", async () => {
    const sheets = {
      Orders: [
        ["March"],
        [],
        ["Id", "Day", "Amount"],
        ["007", new Date("2026-03-01"), 0.1 + 0.2],
        [
          { xml: "><v>1843920571162349571</v></c>" },
          new Date("2026-03-02T09:30Z"),
          { xml: "><f>C4*2</f><v/></c>" },
        ],
      ],
      Salaries: [["secret"]],
      Blank: [],
    };
    expect(await read("orders.xlsx", workbook(sheets, { hidden: ["Salaries"] }))).toEqual({
      ...whole(text("March"), {
        ...table(
          ["Id", "Day", "Amount"],
          ["007", "2026-03-01", "0.3"],
          ["1843920571162349571", "2026-03-02 09:30:00", "=C4*2"],
        ),
        name: "Orders",
      }),
      problem: `${en.hiddenSheets('"Salaries"')} ${en.uncalculated(1)}`,
    });
  });

  test.for([
    ["0.0%", 0.1234, "12.34%"],
    ['0"%"', 12, "12"],
    ["00000", 501, "00501"],
    ["[$€-407]#,##0", 1200.55, "€1200.55"],
    ['"¥"#,##0.00', -5, "¥-5"],
    ["[$-409]0.00", 5, "5"],
    ["h:mm", 0.5625, "13:30:00"],
    ["[h]:mm", 1.5, "36:00:00"],
  ] as const)("keeps what the format %s means", async ([format, value, shown]) => {
    const styles = `<styleSheet><numFmt numFmtId="164" formatCode='${format}'/><cellXfs><xf numFmtId="164"/></cellXfs></styleSheet>`;
    const bytes = workbook({ S: [["A"], [value]] }, { parts: { "xl/styles.xml": styles } });
    expect(await readZip(bytes)).toMatchObject({ parts: [table(["A"], [shown])] });
  });

  test("repeats a merged label in each of its rows, but no merged figure", async () => {
    const row = (...cells: string[]) =>
      `<row>${cells.map((cell) => `<c t="str"><v>${cell}</v></c>`).join("")}</row>`;
    const sheet = `<worksheet>${row("Region", "Item", "Budget")}${row("East", "a", "5")}${row("", "b")}${row("", "c")}
      <mergeCell ref="A2:A3"/><mergeCell ref="C2:C3"/></worksheet>`;
    expect(
      await readZip(workbook({ S: [] }, { parts: { "xl/worksheets/sheet1.xml": sheet } })),
    ).toMatchObject({
      parts: [table(["Region", "Item", "Budget"], ["East", "a", "5"], ["East", "b", ""], ["", "c", ""])],
    });
  });

  test("with one cell in its farthest corner is a small table", async () => {
    const sheet = '<worksheet><row r="1048576"><c r="XFD1048576"><v>1</v></c></row></worksheet>';
    const bytes = workbook({ S: [] }, { parts: { "xl/worksheets/sheet1.xml": sheet } });
    expect(await readZip(bytes)).toMatchObject({ parts: [table(["1"])] });
  });
});

describe("a Word document", () => {
  test("keeps its headings, lists and tables", async () => {
    const bytes = docx([
      { heading: "退款" },
      "Steps & notes",
      { item: "Check" },
      { item: "Pay" },
      [
        ["Order", "Amount"],
        ["Z-7", "80"],
      ],
      "End",
    ]);
    expect(await read("a.docx", bytes)).toEqual(
      whole(
        text("# 退款\nSteps & notes\n1. Check\n2. Pay"),
        table(["Order", "Amount"], ["Z-7", "80"]),
        text("End"),
      ),
    );
  });

  test("keeps cells under their headings when others are merged, and marks what is struck out", async () => {
    const cell = (words: string, merge = "") =>
      `<w:tc><w:tcPr>${merge}</w:tcPr><w:p><w:r><w:t>${words}</w:t></w:r></w:p></w:tc>`;
    const rows = [
      cell("A") + cell("B") + cell("C"),
      cell("tall", '<w:vMerge w:val="restart"/>') + cell("wide", '<w:gridSpan w:val="2"/>'),
      cell("", "<w:vMerge/>") + cell("b") + cell("c"),
    ];
    const xml = `<w:tbl>${rows.map((row) => `<w:tr>${row}</w:tr>`).join("")}</w:tbl>
      <w:p><w:r><w:rPr><w:strike/></w:rPr><w:t>100</w:t></w:r><w:r><w:t>80</w:t></w:r></w:p>`;
    expect(await readZip(docx([{ xml }]))).toEqual(
      whole(table(["A", "B", "C"], ["tall", "wide", ""], ["", "b", "c"]), text("~~100~~80")),
    );
  });

  test("keeps the value of a field", async () => {
    const xml = '<w:p><w:fldSimple w:instr="=IF(A1>0,80,0)"><w:r><w:t>80</w:t></w:r></w:fldSimple></w:p>';
    expect(await readZip(docx([{ xml }]))).toEqual(whole(text("80")));
  });

  test("gives its header too", async () => {
    expect(await readZip(docx(["Dear Lin"], "Ref. Z-7"))).toEqual(
      whole(text("Dear Lin"), text("[Headers and footers: Ref. Z-7]")),
    );
  });

  test("that unpacks too far is refused, also when it lies about its size", async () => {
    const bomb = docx(["a".repeat(DOCUMENT_LIMITS.unpackedWordBytes)]);
    expect(await readZip(bomb)).toEqual(unread(en.unpacksTooFar));
    // In the archive's index, a part's size stands 22 bytes before its name.
    bomb.writeUInt32LE(1_000, bomb.lastIndexOf("word/document.xml") - 22);
    expect(await readZip(bomb)).toEqual(unread(en.damaged));
  });
});

describe("a PDF", () => {
  test("keeps each label with its amount, in Chinese too, and names pages without text", async () => {
    expect(
      await read("receipt.pdf", pdf([["Receipt", ["Total", "80.00"], ["退款金额", "80元"]], [], ["Thanks"]])),
    ).toEqual({
      ...whole(text("[Page 1]\nReceipt\nTotal\t80.00\n退款金额\t80元\n\n[Page 3]\nThanks")),
      problem: en.pagesWithoutText("2"),
    });
  });

  test("in two columns is read one column after the other", slow, async () => {
    const column = (side: string) =>
      [1, 2, 3, 4, 5, 6].map((line) => `Line ${line} of the ${side} column, which is prose`);
    const stream = ["left", "right"].flatMap((side, at) =>
      column(side).map((line, n) => drawn(line, 50 + at * 250, 800 - n * 12)),
    );
    expect(await read("a.pdf", pdfOfStreams([zlibSync(strToU8(stream.join("\n")))]))).toEqual(
      whole(text(["[Page 1]", ...column("left"), ...column("right")].join("\n"))),
    );
  });

  test("gives what was typed into its form", slow, async () => {
    const annotations = "<< /Subtype /Widget /FT /Tx /T (order) /V (Z-7) /Rect [200 796 300 812] >>";
    expect(await read("a.pdf", pdf([["Order"]], { annotations }))).toEqual(
      whole(text("[Page 1]\nOrder\tZ-7")),
    );
  });

  test.for([
    ["a scan", () => pdf([[], []]), en.scan],
    ["a password", () => pdf([["x"]], { locked: true }), en.password],
    ["damage", () => pdf([["x"]]).subarray(0, 200), en.damaged],
    ["too many pages", () => pdf(Array(301).fill(["x"])), en.tooManyPages(301)],
  ] as const)("with %s says so", slow, async ([, make, problem]) => {
    expect(await read("a.pdf", make())).toEqual(unread(problem));
  });

  test("that unpacks to a gigabyte ends only its own process", slow, async () => {
    const bomb = pdfOfStreams([deflatedSpaces(1_000)]);
    expect([unread(en.tooHeavy), unread(en.tooSlow)]).toContainEqual(await read("a.pdf", bomb));
  });

  test("is given up when its signal fires", async () => {
    const stop = new AbortController();
    const reading = read("a.pdf", pdf([["x"]]), stop.signal);
    stop.abort(new Error("stopping"));
    await expect(reading).rejects.toThrow("stopping");
  });
});

/** A zlib stream made of one flushed block, over and over. */
function deflatedSpaces(megabytes: number): Buffer {
  const block = deflateRawSync(Buffer.alloc(1e6, " "), { finishFlush: constants.Z_FULL_FLUSH });
  return Buffer.concat([latin1("\x78\x9c"), ...Array(megabytes).fill(block), latin1("\x03\x00")]);
}

test.for([
  ["\x89PNG\r\n\x1a\n", "image/png"],
  ["\xff\xd8\xff\xe0", "image/jpeg"],
  ["GIF89a", "image/gif"],
  ["RIFF\n\0\0\0WEBP", "image/webp"],
] as const)("a picture is known by its bytes, %j", async ([start, mediaType]) => {
  expect(await read("wrong.pdf", latin1(start))).toEqual({ kind: "picture", mediaType });
});

test.for([
  ["a.xls", latin1("\xd0\xcf\x11\xe0"), en.oldOffice],
  [
    "a.xlsx",
    Buffer.concat([latin1("\xd0\xcf\x11\xe0"), Buffer.from("EncryptedPackage", "utf16le")]),
    en.password,
  ],
  ["a.doc", "{\\rtf1", en.otherOffice],
  ["a.tar.gz", latin1("\x1f\x8b\x08\0"), en.archive],
  ["a.mp3", "ID3\x04\0", en.recording],
  ["a.heic", "\0\0\0\x18ftypheic", en.otherPicture],
  ["a.exe", "MZ\0\0\0", en.unknown],
  ["a.pdf", "<html>Sign in</html>", en.damaged],
  ["a.txt", "", en.empty],
  ["a.csv", " ,\n", en.empty],
] as const)("%s says what to send instead", async ([name, content, problem]) => {
  expect(await read(name, content)).toEqual(unread(problem));
});

test("other zip files say what to send instead", async () => {
  expect(await readZip(zipSync({ "a.txt": strToU8("a") }))).toEqual(unread(en.archive));
  expect(await readZip(zipSync({ "ppt/presentation.xml": strToU8("a") }))).toEqual(unread(en.otherOffice));
  expect(await readZip(docx(["a"]).subarray(0, 300))).toEqual(unread(en.damaged));
});
