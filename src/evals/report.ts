import { relative } from "node:path";
import type { EvalCase } from "./cases.ts";
import type { Attempt } from "./play.ts";
import type { Skipped } from "./select.ts";
import type { Miss } from "./verdict.ts";

interface Share {
  right: number;
  of: number;
}

/** Each repeat of a case counts once. */
interface Scores {
  routes: Share;
  calls: Share;
  passed: Share;
}

interface CaseReport extends Pick<EvalCase, "skill" | "file" | "line" | "say" | "tags">, Scores {
  flaky: boolean;
  misses: Miss[];
}

export interface Report {
  model: string;
  threshold: number;
  /** Every case ran, and enough of them passed. */
  ok: boolean;
  /** Attempts that an outage or an interruption left unplayed. */
  notRun: number;
  total: Scores;
  skills: ({ skill: string } & Scores)[];
  skipped: Skipped[];
  cases: CaseReport[];
}

export function reportOn(
  attempts: readonly Attempt[],
  about: Pick<Report, "model" | "threshold" | "notRun" | "skipped">,
): Report {
  const total = scoresOf(attempts);
  const tests = [...new Set(attempts.map(({ test }) => test))];
  return {
    ...about,
    ok: about.notRun === 0 && total.passed.right / total.passed.of >= about.threshold,
    total,
    skills: [...new Set(tests.map(({ skill }) => skill))].map((skill) => ({
      skill,
      ...scoresOf(attempts.filter(({ test }) => test.skill === skill)),
    })),
    cases: tests.map((test) => {
      const { skill, file, line, say, tags } = test;
      const own = attempts.filter((attempt) => attempt.test === test);
      const scores = scoresOf(own);
      const distinct = new Map(own.flatMap(({ misses }) => misses).map((it) => [JSON.stringify(it), it]));
      const flaky = scores.passed.right > 0 && scores.passed.right < own.length;
      return { skill, file, line, say, tags, ...scores, flaky, misses: [...distinct.values()] };
    }),
  };
}

export function reportText(report: Report): string {
  const { cases, skills, total, skipped, threshold, notRun } = report;
  const rows = [
    ["Skill", "Routes", "Calls", "Passed"],
    ...[...skills, { skill: "Total", ...total }].map(({ skill, routes, calls, passed }) => [
      skill,
      ...[routes, calls, passed].map(shareText),
    ]),
  ];
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0)) + 3;
  const table = rows.map((row) => row.map((cell, column) => cell.padEnd(width(column))).join(""));
  const closing =
    notRun > 0
      ? `Stopped early, with ${notRun} still to run.`
      : `${report.model} passed ${shareText(total.passed)}, which ${report.ok ? "meets" : "is below"} the threshold of ${threshold}.`;
  return [
    ...cases.filter(({ misses }) => misses.length > 0).map(failureText),
    table.map((line) => line.trimEnd()).join("\n"),
    skipped.map(skippedText).join("\n"),
    closing,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function skippedText({ skill, cases, why }: Skipped): string {
  return `Skipped ${cases} of ${skill}: ${why}`;
}

export function titleOf({ file, line, say }: Pick<EvalCase, "file" | "line" | "say">): string {
  const near = relative(".", file);
  return `${near.startsWith("..") ? file : near}:${line} ${JSON.stringify(say.at(-1))}`;
}

export function missesText(misses: readonly Miss[]): string[] {
  return misses.flatMap(({ expected, got }) => [`  expected ${expected}`, `       got ${got}`]);
}

function failureText(report: CaseReport): string {
  const { right, of } = report.passed;
  const mark = `${report.flaky ? "FLAKY" : "FAIL"}${of > 1 ? ` (${right}/${of})` : ""}`;
  return [`${mark} ${titleOf(report)}`, ...missesText(report.misses)].join("\n");
}

function scoresOf(attempts: readonly Attempt[]): Scores {
  const share = (results: (boolean | null)[]): Share => ({
    right: results.filter(Boolean).length,
    of: results.filter((result) => result !== null).length,
  });
  return {
    routes: share(attempts.map(({ route }) => route)),
    calls: share(attempts.map(({ calls }) => calls)),
    passed: share(attempts.map(({ passed }) => passed)),
  };
}

/** Rounded down, so that a miss never reads as 100%. */
function shareText({ right, of }: Share): string {
  return of === 0 ? "-" : `${right}/${of} (${Math.floor((100 * right) / of)}%)`;
}
