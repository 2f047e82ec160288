import { createHash } from "node:crypto";
import { stringify } from "safe-stable-stringify";
import { z } from "zod";
import type { EvalCase } from "./cases.ts";

const count = z.number().min(0);

/** What people wait for. Cached tokens are a part of the prompt tokens. */
export const costShape = z.object({
  turns: count,
  promptTokens: count,
  cachedTokens: count,
  outputTokens: count,
  seconds: count,
});
export type Cost = z.infer<typeof costShape>;

const caseShape = z.object({
  id: z.string(),
  skill: z.string(),
  file: z.string(),
  line: z.number(),
  say: z.array(z.string()),
  tags: z.array(z.string()),
});
export type CaseLabel = z.infer<typeof caseShape>;

/** What is kept of one attempt. */
export const resultShape = z.object({
  case: caseShape,
  passed: z.boolean(),
  route: z.boolean(),
  calls: z.boolean().nullable(),
  misses: z.array(z.object({ expected: z.string(), got: z.string() })),
  cost: costShape,
});
export type Result = z.infer<typeof resultShape>;

/** The id changes with what is said or expected, and not with the case's line or its tags. */
export function labelOf(test: EvalCase, earlier: readonly CaseLabel[]): CaseLabel {
  const { file, line, lineOf: _, tags, ...content } = test;
  const digest = digestOf(content);
  const twins = earlier.filter(({ id }) => id.startsWith(digest)).length;
  return {
    id: twins > 0 ? `${digest}-${twins}` : digest,
    skill: content.skill,
    file,
    line,
    say: content.say,
    tags,
  };
}

export function digestOf(value: object): string {
  return createHash("sha256").update(stringify(value)).digest("hex").slice(0, 16);
}

export function sumOf(costs: readonly Cost[]): Cost {
  const sum = (key: keyof Cost): number => costs.reduce((total, cost) => total + cost[key], 0);
  return {
    turns: sum("turns"),
    promptTokens: sum("promptTokens"),
    cachedTokens: sum("cachedTokens"),
    outputTokens: sum("outputTokens"),
    seconds: Math.round(sum("seconds") * 1000) / 1000,
  };
}
