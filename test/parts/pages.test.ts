import fc from "fast-check";
import { expect, test } from "vitest";
import { linesOf, type Position, pageOf, positionAfter, searchOf } from "../../src/parts/pages.ts";
import { createMasker, maskingConfig } from "../../src/text/masking.ts";
import { redactor } from "../../src/text/secrets.ts";
import { concealRows, concealText } from "../../src/tools/conceal.ts";

const START = { from: 1, skip: 0 };
const texts = fc
  .array(fc.constantFrom("\n", "\r\n", "\u2028", "😀", "磁盘", "[The end.]", "x".repeat(90)), {
    maxLength: 80,
  })
  .map((pieces) => pieces.join(""));

test("pages hold all that follows a beginning, once, within their size and with every line numbered", () => {
  const property = fc.property(texts, texts, fc.integer({ min: 40, max: 300 }), (shown, rest, chars) => {
    const lines = linesOf(shown + rest);
    let read = "";
    for (let at: Position | undefined = positionAfter(shown); at; ) {
      const page = pageOf(lines, at, chars);
      expect(page.lines.join("\n").length).toBeLessThanOrEqual(chars);
      for (const line of page.lines) read += /^\d+(?:\+\d+)?: (.*)$/.exec(line)![1];
      expect(read.isWellFormed()).toBe(true);
      at = page.next;
    }
    expect(read).toBe(linesOf(rest).join(""));
  });
  fc.assert(property, { seed: 14 });
});

test("a search takes its phrase as it is, counts every match, and goes on within one long line", () => {
  const lines = ["a.* or A.*", "abc", Array(30).fill("a.*").join("-".repeat(400))];
  const found: string[] = [];
  for (let at: Position | undefined = START; at; ) {
    const page = searchOf(lines, "a.*", at, 1000);
    expect(page).toMatchObject({ matches: 32, matchingLines: 2 });
    found.push(...page.lines);
    at = page.next;
  }
  expect([found[0], found.length]).toEqual(["1: a.* or A.*", 31]);
});

test("large content is masked in pieces, by its keys and headings, and keeps its amounts and long ids", async () => {
  const masker = createMasker(maskingConfig.parse({}));
  const pieces: number[] = [];
  const measured = <T>(piece: T) => {
    pieces.push(JSON.stringify(piece).length);
    return piece;
  };
  const how: any = {
    ...{
      language: "en",
      spare: "",
      signal: new AbortController().signal,
      redact: redactor(["hunter2-secret"]),
    },
    masker: {
      text: (text: string) => masker.text(measured(text)),
      data: (data: any) => masker.data(measured(data)),
    },
  };
  const record = '{"id":1843920571162349571,"amount":13812345678,"phone":"55501234","note":"hunter2-secret"}';
  const json = `Found.\n{"page":{"phones":[${Array(9000).fill('"55501234"')}],"all":[${Array(2000).fill(record)}]}}`;
  expect(await concealText(json, how)).toBe(
    json.replaceAll("55501234", "••••1234").replaceAll("hunter2-secret", "[secret]"),
  );
  const rows = [["订单号", "电话"], ...Array(9000).fill(["13812345678", "55501234"]), ["ragged"]];
  expect((await concealRows(rows, how)).slice(-2)).toEqual([["13812345678", "••••1234"], ["ragged"]]);
  expect(Math.max(...pieces)).toBeLessThan(70_000);
});
