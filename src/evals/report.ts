import { relative } from "node:path";
import { type CaseLabel, type Cost, type Result, sumOf } from "./result.ts";
import type { Skipped } from "./select.ts";
import { tableText } from "./table.ts";
import type { Miss } from "./verdict.ts";

export interface Share {
  right: number;
  of: number;
}

/** Each repeat of a case counts once. */
interface Scores {
  routes: Share;
  calls: Share;
  passed: Share;
  cost: Cost & { cachedShare: number };
}

interface CaseReport extends CaseLabel, Scores {
  flaky: boolean;
  misses: Miss[];
}

interface Tally {
  total: Scores;
  skills: ({ skill: string } & Scores)[];
  tags: ({ tag: string } & Scores)[];
  cases: CaseReport[];
}

export interface Report extends Tally {
  model: string;
  toolCalling: string;
  threshold: number;
  /** Every case ran, and enough of them passed. */
  ok: boolean;
  /** Attempts that an outage or an interruption left unplayed. */
  notRun: number;
  skipped: Skipped[];
}

export const COST_HEADINGS = ["Turns", "Prompt tokens", "Cached", "Output tokens", "Seconds"];

export function reportOn(results: readonly Result[], about: Omit<Report, keyof Tally | "ok">): Report {
  const tally = tallyOf(results);
  const { right, of } = tally.total.passed;
  return { ...about, ok: about.notRun === 0 && right / of >= about.threshold, ...tally };
}

export function tallyOf(results: readonly Result[]): Tally {
  const by = (keysOf: (label: CaseLabel) => string[]): [string, Result[]][] => {
    const groups = new Map<string, Result[]>();
    for (const result of results)
      for (const key of new Set(keysOf(result.case))) groups.set(key, [...(groups.get(key) ?? []), result]);
    return [...groups];
  };
  return {
    total: scoresOf(results),
    skills: by(({ skill }) => [skill]).map(([skill, own]) => ({ skill, ...scoresOf(own) })),
    tags: by(({ tags }) => tags.map((tag) => tag.toLowerCase()))
      .map(([tag, own]) => ({ tag, ...scoresOf(own) }))
      .sort((a, b) => (a.tag < b.tag ? -1 : 1)),
    cases: by(({ id }) => [id]).map(([, own]) => {
      const scores = scoresOf(own);
      const distinct = new Map(own.flatMap(({ misses }) => misses).map((it) => [JSON.stringify(it), it]));
      const flaky = scores.passed.right > 0 && scores.passed.right < own.length;
      return { ...(own.at(-1) as Result).case, ...scores, flaky, misses: [...distinct.values()] };
    }),
  };
}

export function reportText(report: Report): string {
  const { cases, skills, tags, total, skipped, threshold, notRun } = report;
  const bySkill = [...skills, { skill: "Total", ...total }];
  const headings = ["Routes", "Calls", "Passed"];
  const cells = ({ routes, calls, passed }: Scores): string[] => [routes, calls, passed].map(shareText);
  const closing =
    notRun > 0
      ? `Stopped early, with ${notRun} still to run.`
      : `${report.model} passed ${shareText(total.passed)}, which ${report.ok ? "meets" : "is below"} the threshold of ${threshold}.`;
  return [
    ...cases.filter(({ misses }) => misses.length > 0).map(failureText),
    tableText([["Skill", ...headings], ...bySkill.map((row) => [row.skill, ...cells(row)])]),
    tags.length > 0 && tableText([["Tag", ...headings], ...tags.map((row) => [row.tag, ...cells(row)])]),
    tableText([
      ["Skill", ...COST_HEADINGS],
      ...bySkill.map(({ skill, cost }) => [skill, ...costCells(cost)]),
    ]),
    skipped.map(skippedText).join("\n"),
    closing,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** In the order of `COST_HEADINGS`. */
export function costCells(cost: Cost): string[] {
  const { turns, promptTokens, cachedTokens, outputTokens, seconds } = cost;
  const share = Math.round(100 * cachedShareOf(cost));
  return [
    `${turns}`,
    `${promptTokens}`,
    `${cachedTokens} (${share}%)`,
    `${outputTokens}`,
    seconds.toFixed(1),
  ];
}

export function skippedText({ skill, cases, why }: Skipped): string {
  return `Skipped ${cases} of ${skill}: ${why}`;
}

export function titleOf({ file, line, say }: Pick<CaseLabel, "file" | "line" | "say">): string {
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

function scoresOf(results: readonly Result[]): Scores {
  const share = (marks: (boolean | null)[]): Share => ({
    right: marks.filter(Boolean).length,
    of: marks.filter((mark) => mark !== null).length,
  });
  const cost = sumOf(results.map(({ cost }) => cost));
  return {
    routes: share(results.map(({ route }) => route)),
    calls: share(results.map(({ calls }) => calls)),
    passed: share(results.map(({ passed }) => passed)),
    cost: { ...cost, cachedShare: cachedShareOf(cost) },
  };
}

/** Rounded down, so that a miss never reads as 100%. */
export function shareText({ right, of }: Share): string {
  return of === 0 ? "-" : `${right}/${of} (${Math.floor((100 * right) / of)}%)`;
}

function cachedShareOf({ promptTokens, cachedTokens }: Cost): number {
  return promptTokens && Math.round((1000 * cachedTokens) / promptTokens) / 1000;
}
