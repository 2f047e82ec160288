import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { compare, comparisonText, parseRun } from "../../src/evals/compare.ts";
import { reportOn, reportText } from "../../src/evals/report.ts";
import { openResults, parseResults } from "../../src/evals/results-file.ts";
import { folderWith } from "../model/configured.ts";

const setup = { model: "m", toolCalling: "native" };
const cost = { turns: 2, promptTokens: 300, cachedTokens: 100, outputTokens: 20, seconds: 1.5 };
const result = (say: string, passed = true, id = say) => ({
  case: { id, skill: "s", file: "evals.yaml", line: 2, say: [say], tags: [] },
  ...{ passed, route: true, calls: null, misses: [], cost },
});
type Result = ReturnType<typeof result>;
const textOf = (results: Result[]) =>
  [{ deskhandEval: 1, setup, skills: "d1", cases: { s: results.map((it) => it.case.id) } }, ...results]
    .map((line) => `${JSON.stringify(line)}\n`)
    .join("");
function fileWith(text: string) {
  const file = join(folderWith({}), "run.jsonl");
  writeFileSync(file, text);
  return file;
}

test("a file that is cut at any byte gives its whole results, and takes more", () => {
  const says = fc.array(fc.string({ unit: "grapheme" }), { maxLength: 3 });
  const property = fc.property(says, fc.nat(), (texts, cut) => {
    const results = texts.map((text) => result(text));
    const bytes = Buffer.from(textOf(results));
    const file = fileWith("");
    const left = bytes.subarray(0, cut % (bytes.length + 1));
    writeFileSync(file, left);
    const lines = `${bytes.subarray(0, left.length + 1)}`.split("\n").length - 1;
    const whole = results.slice(0, Math.max(0, lines - 1));

    const opened = openResults(file, setup, true);
    expect(opened.begin("d1", [])).toEqual(whole);
    opened.add(result("new"));
    expect(parseResults(readFileSync(file, "utf8"), file).results).toEqual([...whole, result("new")]);
  });
  fc.assert(property, { seed: 17, numRuns: 30 });
});

test("a last result that lacks only its line end is kept", () => {
  const file = fileWith(textOf([result("a")]).trimEnd());
  openResults(file, setup, true).begin("d1", []);
  expect(parseResults(readFileSync(file, "utf8"), file).results).toEqual([result("a")]);
});

test.each([
  ["other text", "notes", setup, "d1", "is not a results file"],
  ["a damaged line", `${textOf([result("a")])}{oops\n`, setup, "d1", "run.jsonl:3: This line is damaged"],
  ["another model", textOf([result("a")]), { ...setup, model: "n" }, "d1", 'model was "m", and is now "n"'],
  ["other options", textOf([result("a")]), { ...setup, temperature: 1 }, "d1", "temperature was not set"],
  ["other skills", textOf([result("a")]), setup, "d2", "a skill has been added, edited or removed"],
])("a file with %s is refused, and left as it was", (_, text, now, skills, why) => {
  const file = fileWith(text);
  expect(() => openResults(file, now, true).begin(skills, [])).toThrow(why);
  expect(readFileSync(file, "utf8")).toBe(text);
});

test("the report adds up what was spent", () => {
  const report = reportOn([result("a"), result("b")], { ...setup, threshold: 1, notRun: 0, skipped: [] });
  expect(report.total.cost).toMatchObject({ turns: 4, cachedTokens: 200, cachedShare: 0.333 });
  expect(reportText(report)).toMatch(/Total +4 +600 +200 \(33%\) +40 +3\.0/);
});

test("a report of the first release is compared by its messages, whatever the lines and repeats", () => {
  const share = (right: number, of: number) => ({ right, of });
  const scores = (right: number, of = 2) => ({
    routes: share(of, of),
    calls: share(0, 0),
    passed: share(right, of),
  });
  const cases = Object.entries({ up: 1, down: 2, level: 2, gone: 0 }).map(([say, right]) => ({
    ...{ skill: "s", file: "evals.yaml", line: 90, say: [say], ...scores(right) },
  }));
  const released = parseRun(JSON.stringify({ model: "old", total: scores(5, 8), cases }), "a.json");
  const now = parseRun(textOf([result("level"), result("down", false), result("up"), result("new")]), "b");
  const text = comparisonText(compare(released, now));

  expect(text).toMatch(
    /Better in B:\n.*"up".*\n\nWorse in B:\n.*"down".*\n\nOnly in A:\n.*"gone"\n\nOnly in B:\n.*"new"/,
  );
  expect(text).toMatch(/Passed, of cases in both +5\/6 \(83%\) +2\/3 \(66%\)\nTurns +- +8/);
  const edited = parseRun(textOf([result("down", true, "other id")]), "c");
  expect(compare(now, edited).better).toMatchObject([{ say: ["down"], edited: true }]);
  expect(() => parseRun("{}", "d.json")).toThrow("d.json holds no run's results");
});
