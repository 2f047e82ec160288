import fc from "fast-check";
import { expect, test } from "vitest";
import { checkNotes } from "../../src/doctor/notes.ts";
import { parseMemory, parseRemember } from "../../src/memory/commands.ts";
import { newNoteId, readNoteId } from "../../src/text/note-id.ts";

test.for([
  ["replace n7k2qx4m: Finance UK", { text: "Finance UK", replaces: "N7K2QX4M" }],
  ["替换N7K2QX4M走英国财务", { text: "走英国财务", replaces: "N7K2QX4M" }],
  ["replace `N7K2QX4M`", { text: "", replaces: "N7K2QX4M" }],
  ["replace notebook batteries yearly", { text: "replace notebook batteries yearly" }],
  ["记住：周三盘点", { text: "周三盘点" }],
  ["记住密码的选项不要勾", { text: "记住密码的选项不要勾" }],
] as const)("/remember %s", ([rest, expected]) => {
  expect(parseRemember(rest)).toEqual(expected);
});

test.for([
  ["", { kind: "list", search: "", page: 1 }],
  ["acme refunds page 2", { kind: "list", search: "acme refunds", page: 2 }],
  ["List", { kind: "list", search: "", page: 1 }],
  ["第3页", { kind: "list", search: "", page: 3 }],
  ["forgetful", { kind: "list", search: "forgetful", page: 1 }],
  ["Forget n7k2qx4m.", { kind: "forget", id: "N7K2QX4M" }],
  ["删除Ｎ７Ｋ２ＱＸ４Ｍ", { kind: "forget", id: "N7K2QX4M" }],
  ["forget everything", { kind: "forget", id: null }],
  ["forget N7K2QX4M N8K2QX4M", { kind: "forget", id: null }],
] as const)("/memory %s", ([rest, expected]) => {
  expect(parseMemory(rest)).toEqual(expected);
});

test("any words are kept whole, and any id is read back", () => {
  const words = fc.string({ unit: "binary" }).map((text) => `x${text}`);
  fc.assert(
    fc.property(words, (text) => {
      const id = newNoteId();
      expect(readNoteId(id.toLowerCase())).toBe(id);
      expect(parseRemember(text)).toEqual({ text });
      expect(parseRemember(`replace ${id} ${text}`)).toEqual({ text, replaces: id });
      expect(parseMemory(text).kind).toBe("list");
    }),
    { seed: 1 },
  );
});

test("doctor warns where a note could be too long for any prompt", () => {
  expect(checkNotes({ noteChars: 1000, memoryChars: 4000 })).toEqual([]);
  expect(JSON.stringify(checkNotes({ noteChars: 1000, memoryChars: 1000 }))).toContain(
    "limits.memoryChars to 1200",
  );
});
