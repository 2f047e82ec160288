import type { Config } from "../config/load.ts";
import type { ModelConfig } from "../model/client.ts";
import type { Embedder, Model } from "../model/model.ts";
import type { Log } from "../runtime/log.ts";
import type { Observer } from "../telemetry/observer.ts";
import { USE_SKILL } from "../tools/own-names.ts";

type Place = { baseUrl?: string; apiKey?: string };

/** With a fallback at hand, a long `Retry-After` is not worth waiting out. */
const WAIT_BEFORE_FALLBACK_MS = 2000;
const ROUTING = { choose: USE_SKILL };

/** The main model and then its fallback, as far as they are set. */
export function modelConfigs({ model, modelOptions, openai, limits }: Config): ModelConfig[] {
  if (!model) return [];
  const { fallback, ...options } = modelOptions;
  const shared = { silenceMs: limits.modelSilence, replyMs: limits.modelReply, routing: ROUTING };
  const main = { ...model, ...options, ...shared };
  if (!fallback) return [main];
  return [
    { ...main, longestWaitMs: WAIT_BEFORE_FALLBACK_MS },
    { ...fallback, ...placeOf(fallback, openai), ...shared, role: "fallback" },
  ];
}

export async function createConfiguredModel(
  config: Config,
  observer: Pick<Observer, "model">,
  log: Log,
): Promise<Model | null> {
  if (!config.model) return null;
  const { createModel } = await import("../model/client.ts");
  const { withFallback } = await import("../model/fallback.ts");
  // Each is observed by itself, so that telemetry names the one that answered.
  const [main, fallback] = modelConfigs(config).map((each) => ({
    name: each.name,
    model: observer.model(createModel(each, log), each.name),
  }));
  return main && fallback ? withFallback(main, fallback, log) : (main?.model ?? null);
}

export async function createConfiguredEmbedder(
  { embeddings, openai, limits }: Config,
  log: Log,
): Promise<Embedder | null> {
  if (!embeddings) return null;
  const { createEmbedder } = await import("../model/embedder.ts");
  const place = placeOf(embeddings, openai);
  return createEmbedder(
    { name: embeddings.model, ...place, role: "embeddings", deadlineMs: limits.modelSilence },
    log,
  );
}

/** OPENAI_API_KEY goes to OPENAI_BASE_URL, and nowhere else. */
function placeOf(own: Place, openai: Config["openai"]): Place {
  const baseUrl = own.baseUrl ?? openai.baseUrl;
  const plain = (url: string): string => url.replace(/\/+$/, "");
  return {
    baseUrl,
    apiKey: own.apiKey ?? (plain(baseUrl) === plain(openai.baseUrl) ? openai.apiKey : undefined),
  };
}

/** Whether the model or its fallback may be sent pictures. */
export function seesPictures(config: Config): boolean {
  return modelConfigs(config).some(({ vision }) => vision !== false);
}
