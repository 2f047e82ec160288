import { appendFileSync, fdatasyncSync, fstatSync, ftruncateSync, openSync, readFileSync } from "node:fs";
import { tryLock } from "fs-native-extensions";
import { stringify } from "safe-stable-stringify";
import { z } from "zod";
import { asJson } from "../json/json.ts";
import { AppError, messageOf } from "../runtime/errors.ts";
import { type CaseLabel, type Result, resultShape } from "./result.ts";

// A results file has one JSON value on each line: a start for each time that the command ran, then its results.

/** Every results file begins so. */
const MARK = '{"deskhandEval":1,';

const setupShape = z.object({ model: z.string(), toolCalling: z.string() }).catchall(z.unknown());
/** Whatever would make two attempts at one case incomparable. */
export type Setup = z.infer<typeof setupShape>;

const startShape = z.object({
  deskhandEval: z.literal(1),
  setup: setupShape,
  /** A digest of the skills. */
  skills: z.string(),
  /** The ids of each chosen skill's cases at that time. */
  cases: z.record(z.string(), z.array(z.string())),
});
type Start = z.infer<typeof startShape>;
const lineShape = z.union([startShape, resultShape]);

export interface Kept {
  starts: Start[];
  results: Result[];
}

export interface ResultsFile {
  /** Returns the results so far. @throws if they came of other skills. */
  begin(skills: string, cases: readonly CaseLabel[]): Result[];
  /** It is on the disk when this returns. */
  add(result: Result): void;
}

export function holdsResults(text: string): boolean {
  return text.startsWith(MARK);
}

/** A last line that a break has cut is left out. */
export function parseResults(text: string, file: string): Kept {
  const kept: Kept = { starts: [], results: [] };
  for (const [at, line] of withoutCutLine(text).split("\n").entries()) {
    if (line.trim() === "") continue;
    const { data } = lineShape.safeParse(asJson(line));
    if (!data) throw refusal(`${file}:${at + 1}: This line is damaged. Delete it, and try again.`);
    if ("setup" in data) kept.starts.push(data);
    else kept.results.push(data);
  }
  return kept;
}

/** Without those of cases that had been edited or removed by the latest start. */
export function currentResults({ starts, results }: Kept): Result[] {
  const ids = new Map(starts.flatMap(({ cases }) => Object.entries(cases)));
  return results.filter((result) => ids.get(result.case.skill)?.includes(result.case.id));
}

/** Holds the file until the process ends. @throws rather than lose or mix results. */
export function openResults(file: string, setup: Setup, resume: boolean): ResultsFile {
  const fd = writing(file, () => openSync(file, "a+", 0o600));
  if (!fstatSync(fd).isFile()) throw refusal(`${file} is not a file. Give --out another path.`);
  if (!tryLock(fd)) throw refusal(`Another eval is using ${file}. Wait for it, or give --out another path.`);
  const text = readFileSync(fd, "utf8");
  if (!holdsResults(text) && !MARK.startsWith(text))
    throw refusal(`${file} exists, and is not a results file. Give --out another path.`);
  const { starts, results } = parseResults(text, file);
  // One without results, as after a mistyped key, holds nothing to lose.
  const [first] = results.length > 0 ? starts : [];
  const refuseToMix = (differences: string): never => {
    throw refusal(
      `The results in ${file} cannot be mixed with this run's: ${differences}. Restore that, or give --out another path.`,
    );
  };
  if (first && !resume)
    throw refusal(`${file} already holds results. Add --resume to go on, or give --out another path.`);
  const differences = first ? differencesOf(first.setup, setup) : [];
  if (differences.length > 0) refuseToMix(differences.join("; "));

  const append = (line: Start | Result, before = ""): void =>
    writing(file, () => {
      appendFileSync(fd, `${before}${JSON.stringify(line)}\n`);
      fdatasyncSync(fd);
    });
  return {
    begin(skills, cases) {
      if (first && first.skills !== skills) refuseToMix("a skill has been added, edited or removed since");
      const whole = first ? withoutCutLine(text) : "";
      writing(file, () => ftruncateSync(fd, Buffer.byteLength(whole)));
      const idsOf = (name: string): string[] =>
        cases.filter(({ skill }) => skill === name).map(({ id }) => id);
      const ids = Object.fromEntries(cases.map(({ skill }) => [skill, idsOf(skill)]));
      append({ deskhandEval: 1, setup, skills, cases: ids }, /[^\n]$/.test(whole) ? "\n" : "");
      return results;
    },
    add: (result) => append(result),
  };
}

function withoutCutLine(text: string): string {
  const last = text.lastIndexOf("\n") + 1;
  return lineShape.safeParse(asJson(text.slice(last))).success ? text : text.slice(0, last);
}

function differencesOf(before: Setup, now: Setup): string[] {
  return Object.keys({ ...before, ...now }).flatMap((key) => {
    const [was, is] = [before, now].map((setup) => stringify(setup[key]) ?? "not set");
    return was === is ? [] : `${key} was ${was}, and is now ${is}`;
  });
}

function writing<T>(file: string, write: () => T): T {
  try {
    return write();
  } catch (error) {
    throw refusal(`Cannot write ${file}: ${messageOf(error)}. Give --out another path, or make room.`);
  }
}

function refusal(message: string): AppError {
  return new AppError("usage", message);
}
