import { setTimeout as sleep } from "node:timers/promises";
import { AppError } from "../core/errors.ts";
import type { JsonObject } from "../core/json.ts";
import type { Log } from "../core/log.ts";
import type { Model, ModelReply, ModelRequest } from "../core/model.ts";
import { Assembly } from "./assembly.ts";
import { type Endpoint, openEndpoint } from "./endpoint.ts";
import { demandIn, explain, ProviderFault } from "./faults.ts";
import { type Demand, requestBody, wireName } from "./request.ts";
import { finalText, streamingText } from "./visible-text.ts";

export interface ModelConfig {
  /** OpenAI's own, if absent. */
  baseUrl?: string;
  apiKey?: string;
  name: string;
  /** The longest wait for the next chunk. */
  silenceMs: number;
  /** The longest wait for a whole reply, retries included. */
  replyMs: number;
  /** Added to every request, for a provider's own switches. */
  extraBody?: JsonObject;
}

const ATTEMPTS = 3;
const FIRST_BACKOFF_MS = 500;
/** Only usage follows the finish reason, and that is not worth a long wait. */
const AFTER_FINISH_MS = 3000;

/** @throws `AppError` when the base URL or the key cannot be used at all. */
export function createModel(config: ModelConfig, log: Log): Model {
  return new ChatModel(config, log);
}

class ChatModel implements Model {
  readonly #config: ModelConfig;
  readonly #log: Log;
  readonly #endpoint: Endpoint;
  /** What this provider's refusals have taught us to send. */
  readonly #demands = new Set<Demand>();
  /** Its last reply began with reasoning that had no opening tag, so the next one probably will. */
  #startsInReasoning = false;

  constructor(config: ModelConfig, log: Log) {
    this.#config = config;
    this.#log = log;
    this.#endpoint = openEndpoint(config);
  }

  async reply(request: ModelRequest): Promise<ModelReply> {
    const { name, replyMs } = this.#config;
    const stop = new AbortController();
    const onAbort = (): void => stop.abort(request.signal.reason);
    const timer = setTimeout(() => {
      const remedy = "Raise the limit on a whole reply, or use a faster model.";
      stop.abort(new AppError("model_slow", `${name} did not finish within ${replyMs / 1000} s. ${remedy}`));
    }, replyMs);
    request.signal.addEventListener("abort", onAbort);
    try {
      request.signal.throwIfAborted();
      const onText = onlyChanges((text) => request.onText?.(text));
      return await this.#retry({ ...request, signal: stop.signal, onText }, Date.now() + replyMs);
    } catch (error) {
      throw stop.signal.aborted ? stop.signal.reason : error;
    } finally {
      clearTimeout(timer);
      request.signal.removeEventListener("abort", onAbort);
    }
  }

  async #retry(request: Required<Omit<ModelRequest, "userId">>, deadline: number): Promise<ModelReply> {
    const demands = new Set(this.#demands);
    let failures = 0;
    for (;;) {
      try {
        const reply = await this.#attempt(request, demands);
        for (const demand of demands) this.#demands.add(demand);
        return reply;
      } catch (fault) {
        if (!(fault instanceof ProviderFault)) throw fault;
        const demand = demandIn(fault);
        if (demand && !demands.has(demand)) {
          demands.add(demand);
          this.#log.info({ demand }, "adapting the request to the model's provider");
          continue;
        }
        const error = explain(fault, this.#config.name, this.#endpoint);
        failures += 1;
        const waitMs = (error.retryAfterMs ?? 0) + backoffMs(failures, error.retryAfterMs);
        const attempts = fault.kind === "leaked_call" ? 2 : ATTEMPTS;
        if (!error.retryable || failures >= attempts || Date.now() + waitMs >= deadline) throw error;
        this.#log.warn({ err: error, waitMs }, "asking the model again");
        request.onText("");
        await sleep(waitMs, undefined, { signal: request.signal });
      }
    }
  }

  async #attempt(
    request: Required<Omit<ModelRequest, "userId">>,
    demands: ReadonlySet<Demand>,
  ): Promise<ModelReply> {
    const { name, extraBody } = this.#config;
    const { source } = this.#endpoint;
    const body = requestBody(request, { name, extraBody, source, demands });
    const assembly = await this.#read(body, request);

    const { text, leakedCall, startedInReasoning } = finalText(assembly.text);
    if (assembly.text.trim()) this.#startsInReasoning = startedInReasoning;
    const cutShort = assembly.ending === "cut";
    const names = new Map(request.tools.map((tool) => [wireName(tool.name), tool.name]));
    const calls = cutShort ? [] : assembly.calls(source);
    if (leakedCall && !cutShort && calls.length === 0) throw new ProviderFault("leaked_call");

    request.onText(text);
    return {
      content: text,
      calls: calls.map((call) => ({ ...call, name: names.get(call.name) ?? call.name })),
      cutShort,
      ...assembly.vendor(source),
      usage: assembly.usage(body),
    };
  }

  /** Reads one stream to its finish reason. The SDK's own timeout ends when the headers arrive. */
  async #read(
    body: JsonObject,
    { signal, onText }: Required<Omit<ModelRequest, "userId">>,
  ): Promise<Assembly> {
    const { name, silenceMs } = this.#config;
    const assembly = new Assembly();
    const stop = new AbortController();
    const onAbort = (): void => stop.abort();
    let timer = setTimeout(onAbort, silenceMs);
    signal.addEventListener("abort", onAbort);
    try {
      signal.throwIfAborted();
      for await (const chunk of this.#endpoint.stream(body, stop.signal)) {
        const before = assembly.text.length;
        assembly.add(chunk);
        clearTimeout(timer);
        timer = setTimeout(onAbort, assembly.ending ? Math.min(silenceMs, AFTER_FINISH_MS) : silenceMs);
        if (assembly.text.length > before) onText(streamingText(assembly.text, this.#startsInReasoning));
      }
    } catch (fault) {
      const onlyTheTailIsLost = assembly.ending && fault instanceof ProviderFault && fault.kind === "broken";
      if (!stop.signal.aborted && !onlyTheTailIsLost) throw fault;
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", onAbort);
    }

    signal.throwIfAborted();
    if (assembly.ending === "failed") throw new ProviderFault("broken", "the provider gave up on the reply");
    if (assembly.ending) return assembly;
    if (!stop.signal.aborted) throw new ProviderFault("broken", "the stream ended with no finish_reason");
    const remedy = `Check ${this.#endpoint.address}, or raise the limit on silence for a model that starts slowly.`;
    throw new AppError("model_silent", `${name} sent nothing for ${silenceMs / 1000} s. ${remedy}`);
  }
}

/** Jitter keeps runs that failed together from returning together, even after one `Retry-After`. */
function backoffMs(failures: number, retryAfterMs: number | undefined): number {
  if (retryAfterMs !== undefined) return Math.round(Math.random() * Math.min(retryAfterMs, FIRST_BACKOFF_MS));
  return Math.round(FIRST_BACKOFF_MS * 2 ** (failures - 1) * (0.5 + Math.random() / 2));
}

function onlyChanges(show: (text: string) => void): (text: string) => void {
  let shown = "";
  return (text) => {
    if (text !== shown) show(text);
    shown = text;
  };
}
