import { createCeiling } from "../runtime/concurrency.ts";
import { AppError } from "../runtime/errors.ts";
import type { Log } from "../runtime/log.ts";
import { type EndpointConfig, openEndpoint } from "./endpoint.ts";
import { explain, ProviderFault, remedyFor } from "./faults.ts";
import { chatCompletions } from "./formats/chat-completions.ts";
import { responses } from "./formats/responses.ts";
import { type Routing, replyInJson } from "./json-mode/reply.ts";
import { metered } from "./meter.ts";
import type { Model, ModelReply, ModelRequest } from "./model.ts";
import { createProvider, type Patience, type Turn, type TurnRequest } from "./provider.ts";
import { withRetries } from "./retry.ts";
import { withVision } from "./vision.ts";
import type { RequestOptions, WireFormat } from "./wire-format.ts";

export interface ModelConfig extends EndpointConfig, RequestOptions, Patience {
  /** If absent, Chat Completions until the provider asks for Responses. */
  api?: keyof typeof APIS;
  /** Takes the place of `api`. */
  format?: WireFormat;
  /** The longest pause before another attempt. A provider that asks for more has failed. */
  longestWaitMs?: number;
  toolCalling?: "native" | "json" | "grammar";
  /** Whether it takes pictures. If absent, its provider's answer decides. */
  vision?: boolean;
  routing?: Routing;
  /** The most requests in flight. */
  concurrency?: number;
}

const APIS = { chat: chatCompletions, responses };
const CONCURRENCY = 100;
/** The most that OpenAI takes in one request. */
const MOST_TOOLS = 128;

/** @throws `AppError` when the base URL or the key cannot be used at all. */
export function createModel(config: ModelConfig, log: Log): Model {
  const { name, role, routing, replyMs, longestWaitMs, toolCalling = "native" } = config;
  const endpoint = openEndpoint(config);
  const format = config.format ?? (config.api && APIS[config.api]);
  const provider = createProvider(endpoint, format ? [format] : [chatCompletions, responses], config, log);
  const ceiling = createCeiling(config.concurrency ?? CONCURRENCY);

  function ask(request: TurnRequest, deadline: number): Promise<Turn> {
    const exchange = provider.exchange(request, deadline);
    const attempt = async (): Promise<Turn> => {
      const turn = await exchange();
      if (turn.leaked && toolCalling === "native") throw new ProviderFault("leaked_call");
      return turn;
    };
    return withRetries(attempt, {
      signal: request.signal,
      deadline,
      longestWaitMs,
      explain: (fault) => explain(fault, name, endpoint),
      onRetry(err, waitMs) {
        log.warn({ err, waitMs }, "asking the model again");
        request.onText?.("");
      },
    });
  }

  function turn(request: ModelRequest, deadline: number): Promise<ModelReply> {
    if (toolCalling !== "native") {
      const grammar = toolCalling === "grammar";
      return replyInJson(request, { name, grammar, routing, ask: (plain) => ask(plain, deadline), log });
    }
    if (request.tools.length <= MOST_TOOLS) return ask(request, deadline);
    // Leaving some out would hide them from the model without anyone knowing.
    const what = `${name} would be offered ${request.tools.length} tools, and providers take at most ${MOST_TOOLS}.`;
    const remedy = "List fewer tools in the skill, split it in two, or set model.toolCalling to json.";
    throw new AppError("model_failed", `${what} ${remedyFor(role, remedy)}`);
  }

  const model: Model = {
    // Waiting for room is not the model's slowness, so its deadline starts afterwards.
    reply: (request) =>
      ceiling(request.signal, async () => {
        const onText = onlyChanges((text) => request.onText?.(text));
        try {
          const reply = await turn({ ...request, onText }, Date.now() + replyMs);
          onText(reply.content);
          return reply;
        } catch (error) {
          throw request.signal.aborted ? request.signal.reason : error;
        }
      }),
  };
  const seeing = withVision(model, config.vision, log);
  return {
    async reply(request) {
      const meter = metered(seeing);
      return { ...(await meter.reply(request)), usage: meter.spent };
    },
  };
}

function onlyChanges(show: (text: string) => void): (text: string) => void {
  let shown = "";
  return (text) => {
    if (text !== shown) show(text);
    shown = text;
  };
}
