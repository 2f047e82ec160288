import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import type { Card, CardAction } from "../../src/channel-api/card.ts";
import { commandsFor, pressFor, promptFor } from "../../src/terminal/answers.ts";
import { Attachments } from "../../src/terminal/attachments.ts";
import { pathsIn } from "../../src/terminal/paths.ts";
import { saveFile } from "../../src/terminal/save-file.ts";
import { CARD } from "../../src/testing/contract/samples.ts";
import { wordingFor } from "../../src/text/wording/wording.ts";

function folder(files: Record<string, string> = {}) {
  const dir = mkdtempSync(join(tmpdir(), "attach-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, name), text);
  return dir;
}

test.each([
  ["'/in/my file.pdf' \"/in/it's.csv\"", ["/in/my file.pdf", "/in/it's.csv"]],
  [String.raw`/in/my\ file\ \(1\).pdf /in/收据.pdf`, ["/in/my file (1).pdf", "/in/收据.pdf"]],
  ["~/no\\ such.pdf ~mei/a", [join(homedir(), "no such.pdf"), "~mei/a"]],
  ["file:///in/my%20file.pdf file:///in/50%", ["/in/my file.pdf", "file:///in/50%"]],
])("the paths in %s", (typed, paths) => expect(pathsIn(typed)).toEqual(paths));

test("a path that was copied with its spaces is one path", () => {
  const path = join(folder({ "Mei's notes.txt": "x" }), "Mei's notes.txt");
  expect(pathsIn(path)).toEqual([path]);
});

test("any names survive the quoting of either kind of terminal", () => {
  const path = fc.string({ unit: fc.constantFrom(..."a '\"\\$中~\u202f") }).map((name) => `/in/${name}`);
  const quotings = [
    (text: string) => `'${text.replaceAll("'", "'\\''")}'`,
    (text: string) => text.replace(/[ '"\\$~]/g, "\\$&"),
  ];
  fc.assert(
    fc.property(fc.array(path), fc.constantFrom(...quotings), (paths, quote) => {
      expect(pathsIn(paths.map(quote).join(" "))).toEqual(paths);
    }),
    { seed: 1 },
  );
});

test("a file that cannot be attached is named, and those attached before it stay", async () => {
  const dir = folder({ "a.txt": "12345", "big.txt": "123456" });
  const attachments = new Attachments({ fileSize: 5, filesPerMessage: 3 }, "en");
  const add = (...names: string[]) => attachments.add(names.map((name) => join(dir, name)));
  await add("a.txt");
  await expect(add("a.txt", "big.txt")).rejects.toThrow("big.txt is over the limit of 5B");
  await expect(add("nope.txt")).rejects.toThrow(/no file at .*nope\.txt/);
  await expect(add(".")).rejects.toThrow("is not a file");
  await expect(add("a.txt", "a.txt", "a.txt")).rejects.toThrow("for one message is 3");
  expect(attachments.take()).toEqual([{ name: "a.txt", base64: btoa("12345") }]);
  expect(attachments.names).toEqual([]);
});

test("a workbook is saved in place of its text, and overwrites nothing", async () => {
  const dir = folder({ "t.xlsx": "mine" });
  const binary = { name: "t.xlsx", mediaType: "application/zip", base64: "UEv/AA==" };
  const path = await saveFile(dir, { name: "t.csv", content: "a", binary });
  expect([path, readFileSync(path, "base64")]).toEqual([join(dir, "t-2.xlsx"), binary.base64]);
});

const offering = (kind: Card["kind"], ...actions: CardAction[]): Card => ({
  ...CARD,
  kind,
  buttons: actions.map((action) => ({ action, label: action, command: action })),
});

test("at a list's prompt, only a yes or `except` approves anything", () => {
  const list = offering("list", "approve", "leaveOut", "deny");
  expect(["y", "n", "except 2, 5", "除了2", "2", "e", ""].map((line) => pressFor(list, line))).toEqual([
    { action: "approve" },
    { action: "deny" },
    { action: "leaveOut", values: { except: "2, 5" } },
    { action: "leaveOut", values: { except: "2" } },
    ...[undefined, undefined, undefined],
  ]);
  expect(commandsFor(list)).toEqual(["approve", "deny"]);
});

test("a no at a question's prompt is an answer, and does not cancel it", () => {
  const question = offering("question", "choice1", "choice2", "deny");
  expect(pressFor(question, "no")).toBeUndefined();
  expect(pressFor({ ...question, elsewhere: true }, "never mind")).toEqual({ action: "deny" });
  const presses = ["no", "/help", "cancel K7QM2X", ""].map((line) =>
    pressFor({ ...question, elsewhere: true }, line),
  );
  expect(presses).toEqual([{ action: "answer", values: { "*": "no" } }, undefined, undefined, undefined]);
});

test("a sign-in's prompt takes r and n, and leaves any other line, such as an address, as a message", () => {
  const card = { ...offering("question", "answer", "deny"), signIn: true, elsewhere: true };
  expect(promptFor(card, wordingFor("en", "UTC"))).toContain("[r = new link, n = cancel]");
  expect(
    ["r", "n", "http://127.0.0.1:3000/oauth/callback?code=1"].map((line) => pressFor(card, line)),
  ).toEqual([{ action: "answer" }, { action: "deny" }, undefined]);
});
