import fc from "fast-check";
import { expect, test } from "vitest";
import { parseDecision } from "../../src/channel-api/typed-decision.ts";
import { readLineNumbers, writeLineNumbers } from "../../src/text/line-numbers.ts";

const TWELVE = Array.from({ length: 12 }, (_, index) => index + 1);
const read = (text: string, lines = TWELVE) => {
  const named = readLineNumbers(text, lines);
  return named && [...named];
};

test.for([
  ["approve L7QM2X except 3, 7", [3, 7]],
  ["Approve l7qm2x, except for #3 and 7.", [3, 7]],
  ["approve L7QM2X all except 3 - 5 12", [3, 4, 5, 12]],
  ["approve L7QM2X except 10 to 12", [10, 11, 12]],
  ["批准 L7QM2X 除了 3、7", [3, 7]],
  ["批准L7QM2X，除了第３项和第 ７ 项。", [3, 7]],
  ["同意 L7QM2X 除了 3到5，9～10", [3, 4, 5, 9, 10]],
] as const)("%s leaves out %j", ([text, lines]) => {
  const { action, code, values } = parseDecision(text)!;
  expect([action, code, read(values!.except!)]).toEqual(["leaveOut", "L7QM2X", lines]);
});

test.for([
  "",
  ",",
  "0",
  "13",
  "3, 13",
  "5-3",
  "3-",
  "-3",
  "1.5",
  "1e1",
  "3-999999999999",
  "3 if over 500",
  "the last",
])("%j names no lines", (text) => expect(read(text)).toBeNull());

test("a range on a card with gaps names only the lines that are on it", () => {
  expect(read("2-9", [2, 5, 9, 11])).toEqual([2, 5, 9]);
  expect(read("3", [2, 5])).toBeNull();
});

test("what is written is read back, and no text names a line that is not there", () => {
  fc.assert(
    fc.property(fc.subarray(TWELVE, { minLength: 1 }), fc.stringMatching(/^[\d, -]{0,8}$/), (lines, text) => {
      expect(read(writeLineNumbers(lines))).toEqual(lines);
      expect(read(writeLineNumbers(lines, "、"))).toEqual(lines);
      expect(lines).toEqual(expect.arrayContaining(read(text, lines) ?? []));
    }),
    { seed: 1 },
  );
});
