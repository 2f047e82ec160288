import { createConfiguredEmbedder, modelConfigs } from "../app/models.ts";
import type { Config } from "../config/load.ts";
import type { ModelConfig } from "../model/client.ts";
import { probeToolCalling } from "../model/diagnose.ts";
import { ENABLE_TOOLS, remedyFor } from "../model/faults.ts";
import { error, type Finding, failure, off, ok, warning } from "../runtime/findings.ts";
import { noAnswer } from "./findings.ts";
import { quiet } from "./log.ts";
import { compareWays } from "./tool-calling.ts";

const STRONGER_MODEL = "Set OPENAI_MODEL to a stronger model.";
const NO_MODEL = off(
  "No model is set, so only commands work.",
  "To add one, set OPENAI_MODEL, OPENAI_API_KEY and OPENAI_BASE_URL.",
);

/** Whether the model works as it is set up, within `ms`, and then which way of calling tools suits it. */
export async function checkModel(config: Config, ms: number): Promise<Finding[]> {
  const [main] = modelConfigs(config);
  if (!main) return [NO_MODEL];
  const signal = AbortSignal.timeout(ms);
  const asSet = await probe(main, signal).catch(failure);
  if (signal.aborted) return [noAnswer(ms)];
  const best = await compareWays(main, { language: config.language, works: asSet.status === "ok" });
  if (asSet.status === "ok" || best.status === "ok") return [asSet, best];
  // A measured remedy takes the place of the general one. Without one, the fault says it all.
  return best.status === "warning" ? [{ ...asSet, remedy: best.remedy }, best] : [asSet];
}

/** Asked directly: behind a main model that works, a broken fallback would go unnoticed until an outage. */
export async function checkFallback(config: Config, signal: AbortSignal): Promise<Finding[]> {
  if (!config.modelOptions.fallback) return [];
  const [, fallback] = modelConfigs(config);
  if (fallback) return [await probe(fallback, signal)];
  return [warning("With no main model, the fallback is never asked.", "Set OPENAI_MODEL.")];
}

export async function checkEmbeddings(config: Config, signal: AbortSignal): Promise<Finding[]> {
  const embedder = await createConfiguredEmbedder(config, quiet);
  if (!embedder) return [];
  const [vector = []] = await embedder.embed(["What time is it?", "现在几点？"], signal);
  return [ok(`${config.embeddings?.model} answers, with vectors of ${vector.length} numbers.`)];
}

async function probe(model: ModelConfig, signal: AbortSignal): Promise<Finding> {
  const { outcome, api } = await probeToolCalling(model, signal, quiet);
  const inJson = (model.toolCalling ?? "native") !== "native";
  if (outcome === "called")
    return ok(
      `${model.name} answers, and calls tools${inJson ? " in JSON mode" : ""}. It is asked through ${api}.`,
    );
  const fault = outcome === "ignored" ? "did not call the tool it was told to" : "garbled its tool call";
  const remedy = remedyFor(model.role, inJson ? STRONGER_MODEL : ENABLE_TOOLS);
  return error(`${model.name} answers, but ${fault}.`, remedy);
}
