import { z } from "zod";
import { asJson } from "../json/json.ts";
import { AppError } from "../runtime/errors.ts";
import { COST_HEADINGS, costCells, type Share, shareText, tallyOf, titleOf } from "./report.ts";
import { costShape } from "./result.ts";
import { currentResults, holdsResults, parseResults } from "./results-file.ts";
import { tableText } from "./table.ts";

const shareShape = z.object({ right: z.number().min(0), of: z.number().min(0) });
const scores = { routes: shareShape, calls: shareShape, passed: shareShape };
const SCORES = ["routes", "calls", "passed"] as const;

/** What is compared of a report. Those of earlier releases lack what is optional. */
const runShape = z.object({
  model: z.string(),
  toolCalling: z.string().optional(),
  total: z.object({ ...scores, cost: costShape.optional() }),
  cases: z.array(
    z.object({
      ...{ id: z.string().optional(), skill: z.string(), file: z.string(), line: z.number() },
      ...{ say: z.array(z.string()), ...scores },
    }),
  ),
});
type Run = z.infer<typeof runShape>;
type Case = Run["cases"][number];
type Scores = Pick<Case, (typeof SCORES)[number]>;

interface Side extends Omit<Run, "cases"> {
  /** Over the cases that both runs have. */
  shared: Scores;
}

interface Change extends Pick<Case, "skill" | "file" | "line" | "say"> {
  a: Scores;
  b: Scores;
  /** The messages are the same, and something else in the case is not. */
  edited: boolean;
}

export interface Comparison {
  a: Side;
  b: Side;
  /** In B than in A. */
  better: Change[];
  worse: Change[];
  same: number;
  onlyA: Case[];
  onlyB: Case[];
}

/** Reads a results file, or a report that `--json` printed. */
export function parseRun(text: string, file: string): Run {
  const { data } = runShape.safeParse(holdsResults(text) ? reportFrom(text, file) : asJson(text));
  if (data?.cases.length) return data;
  throw new AppError(
    "usage",
    `${file} holds no run's results. Give a file that \`deskhand eval --out\` wrote, or one model's --json report.`,
  );
}

function reportFrom(text: string, file: string): object {
  const kept = parseResults(text, file);
  return { ...kept.starts[0]?.setup, ...tallyOf(currentResults(kept)) };
}

export function compare({ cases: inA, ...a }: Run, { cases: inB, ...b }: Run): Comparison {
  const pairs = pairsOf(inA, inB);
  const changes = [...pairs].map(([before, after]): Change => {
    const { skill, file, line, say } = after;
    const edited = Boolean(before.id && after.id && before.id !== after.id);
    return { skill, file, line, say, a: added([before]), b: added([after]), edited };
  });
  const side = ({ model, toolCalling, total }: Omit<Run, "cases">, shared: Iterable<Case>): Side => ({
    ...{ model, toolCalling, total },
    shared: added([...shared]),
  });
  const paired = new Set(pairs.values());
  return {
    a: side(a, pairs.keys()),
    b: side(b, paired),
    better: changes.filter((change) => gainOf(change) > 0),
    worse: changes.filter((change) => gainOf(change) < 0),
    same: changes.filter((change) => gainOf(change) === 0).length,
    onlyA: inA.filter((each) => !pairs.has(each)),
    onlyB: inB.filter((each) => !paired.has(each)),
  };
}

/** Lines move, so a case is known by its id, or else by its skill and messages. */
function pairsOf(inA: readonly Case[], inB: readonly Case[]): Map<Case, Case> {
  const pairs = new Map<Case, Case>();
  const free = new Set(inB);
  const keys = [({ id }: Case) => id, ({ skill, say }: Case) => JSON.stringify([skill, say])];
  for (const keyOf of keys) {
    for (const before of inA.filter((each) => !pairs.has(each))) {
      const key = keyOf(before);
      const after = key && [...free].find((each) => keyOf(each) === key);
      if (after && free.delete(after)) pairs.set(before, after);
    }
  }
  return pairs;
}

/** Passing counts first, then the route, then the calls. Shares, since the repeats may differ. */
function gainOf({ a, b }: Change): number {
  const gain = (key: keyof Scores): number => b[key].right * a[key].of - a[key].right * b[key].of;
  return gain("passed") || gain("routes") || gain("calls");
}

function added(cases: readonly Scores[]): Scores {
  const sum = (key: keyof Scores): Share => ({
    right: cases.reduce((total, each) => total + each[key].right, 0),
    of: cases.reduce((total, each) => total + each[key].of, 0),
  });
  return { routes: sum("routes"), calls: sum("calls"), passed: sum("passed") };
}

export function comparisonText({ a, b, better, worse, same, onlyA, onlyB }: Comparison): string {
  const row = (heading: string, cell: (side: Side) => string | undefined): string[] => [
    heading,
    ...[a, b].map((side) => cell(side) ?? "-"),
  ];
  const scoreRows = (over: "total" | "shared", suffix: string): string[][] =>
    SCORES.map((key) =>
      row(key.replace(/^./, (first) => first.toUpperCase()) + suffix, (side) => shareText(side[over][key])),
    );
  const table = tableText([
    ["", "A", "B"],
    row("Model", ({ model }) => model),
    row("Tool calling", ({ toolCalling }) => toolCalling),
    ...scoreRows("total", ""),
    ...(onlyA.length + onlyB.length > 0 ? scoreRows("shared", ", of cases in both") : []),
    ...COST_HEADINGS.map((heading, at) =>
      row(heading, ({ total }) => total.cost && costCells(total.cost)[at]),
    ),
  ]);
  const list = (heading: string, lines: string[]): string[] =>
    lines.length > 0 ? [[`${heading}:`, ...lines].join("\n  ")] : [];
  return [
    ...list("Better in B", better.map(changeText)),
    ...list("Worse in B", worse.map(changeText)),
    ...list("Only in A", onlyA.map(titleOf)),
    ...list("Only in B", onlyB.map(titleOf)),
    table,
    `Of the cases in both, B is better in ${better.length}, worse in ${worse.length} and the same in ${same}.`,
  ].join("\n\n");
}

function changeText(change: Change): string {
  const moves = SCORES.flatMap((key) => {
    const [before, after] = [change.a[key], change.b[key]].map(({ right, of }) => `${right}/${of}`);
    return before === after ? [] : `${key} ${before} → ${after}`;
  });
  return `${titleOf(change)} (${[...moves, ...(change.edited ? ["the case was edited"] : [])].join(", ")})`;
}
