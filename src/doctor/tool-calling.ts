import { createModel, type ModelConfig } from "../model/client.ts";
import { Outage } from "../model/faults.ts";
import type { Model } from "../model/model.ts";
import { hasCode, messageOf } from "../runtime/errors.ts";
import { type Finding, off, ok, partsOf, warning } from "../runtime/findings.ts";
import type { Language } from "../text/language.ts";
import { quiet } from "./log.ts";
import { keepsToSchema, PROBES, runProbes } from "./probes.ts";

/** Of two that do equally well, the earlier is better, unless the other is in use. */
const WAYS = ["native", "grammar", "json"] as const;
type Way = (typeof WAYS)[number];

/** Three requests take a slow local model most of this. */
const WAY_MS = 60_000;
export const ALL_WAYS_MS = WAYS.length * WAY_MS;
/** Leaves room for reasoning, and bounds the bill for a model that runs on. */
const MOST_TOKENS = 2048;
const LONGEST_WAIT_MS = 2000;

interface Trial {
  way: Way;
  /**
   * How many probes it passed, or 0 if it is of no use. Null if time ran out or the provider was down,
   * which says nothing of the way.
   */
  score: number | null;
  account: string;
}

/**
 * Tries each way in turn, since a local server has one processor for them all.
 * `works` is whether the way in use has just made a call.
 */
export async function compareWays(
  config: ModelConfig,
  { language, works, wayMs = WAY_MS }: { language: Language; works: boolean; wayMs?: number },
): Promise<Finding> {
  const trials: Trial[] = [];
  for (const way of WAYS) trials.push(await trialOf(way, config, language, wayMs));
  const inUse = config.toolCalling ?? "native";
  const own = trials.find(({ way }) => way === inUse) as Trial;
  const best = trials.reduce((a, b) => ((b.score ?? 0) > (a.score ?? 0) ? b : a), own);
  const told = (verdict: string): string =>
    [verdict, ...trials.map(({ way, account }) => `${way}: ${account}`)].join("\n");

  if (!best.score || (works && own.score === null)) {
    return off(
      told(`No way of calling tools can be named the best for ${config.name}.`),
      "Run deskhand doctor again, or compare two ways with deskhand eval --demo --tool-calling native --tool-calling grammar.",
    );
  }
  const verdict = `The best way of calling tools for ${config.name} is ${best.way}`;
  if (best === own) return ok(told(`${verdict}, which is in use.`));
  return warning(
    told(`${verdict}, and ${inUse} is in use.`),
    `Set model.toolCalling to ${best.way} in deskhand.yaml: model: { toolCalling: ${best.way} }`,
  );
}

async function trialOf(way: Way, config: ModelConfig, language: Language, ms: number): Promise<Trial> {
  const signal = AbortSignal.timeout(ms);
  const maxTokens = Math.min(config.maxTokens ?? MOST_TOKENS, MOST_TOKENS);
  const modelFor = (toolCalling: Way): Model =>
    createModel({ ...config, toolCalling, maxTokens, longestWaitMs: LONGEST_WAIT_MS }, quiet);
  try {
    if (way === "grammar" && !(await keepsToSchema(modelFor("native"), signal)))
      return { way, score: 0, account: "the server ignores the schema." };
    const { calledRightTool, missed } = await runProbes(modelFor(way), language, signal);
    const passed = PROBES - missed.length;
    const misses = missed.length > 0 ? ` (${missed.join(", ")})` : "";
    return {
      way,
      score: calledRightTool ? passed : 0,
      account: `passed ${passed} of ${PROBES} probes${misses}.`,
    };
  } catch (thrown) {
    if (signal.aborted) return { way, score: null, account: `did not finish within ${ms / 1000} s.` };
    const [account] = partsOf(messageOf(thrown), "");
    return { way, score: thrown instanceof Outage || hasCode(thrown, "model_slow") ? null : 0, account };
  }
}
