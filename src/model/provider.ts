import type { JsonObject } from "../json/json.ts";
import { AppError } from "../runtime/errors.ts";
import type { Log } from "../runtime/log.ts";
import type { Endpoint } from "./endpoint.ts";
import { Outage, ProviderFault, tooLarge } from "./faults.ts";
import { countOf } from "./meter.ts";
import type { ModelMessage, ModelReply, ModelRequest, Usage } from "./model.ts";
import { createNegotiator, type Formats, type Negotiation } from "./negotiation.ts";
import { ReasoningFilter } from "./reasoning/filter.ts";
import type { View } from "./reasoning/visible-text.ts";
import { callsOf, marked, portableTools, type Vendor } from "./request.ts";
import type { Ending, RequestOptions, WireReply } from "./wire-format.ts";

export interface Patience {
  /** The longest wait for the next event. */
  silenceMs: number;
  /** The longest wait for a whole reply, retries included. */
  replyMs: number;
}

export interface TurnRequest extends ModelRequest {
  /** Narrows what `onText` is shown of each attempt. */
  newView?: () => View;
  replySchema?: JsonObject;
}

/** `leaked` is what the model wrote, when that holds the markup of a native call. */
export type Turn = ModelReply & { leaked?: string };

/** One model at one address. It learns what its provider demands, and how its replies begin. */
interface Provider {
  /** Returns a function that makes one attempt. That throws `ProviderFault`, or `AppError` at a time limit. */
  exchange(request: TurnRequest, deadline: number): () => Promise<Turn>;
}

type Heard = WireReply & { text: string; usage: Usage; ending: Ending };

/** Of text, reasoning and arguments together. Far more than any model writes in one reply. */
const MOST_CHARACTERS = 2_000_000;
/** About what a screenshot costs. */
const PICTURE_TOKENS = 1_500;
/** Only usage follows the ending, and that is not worth a long wait. */
const AFTER_ENDING_MS = 3000;

export function createProvider(
  endpoint: Endpoint,
  formats: Formats,
  config: { name: string } & RequestOptions & Patience,
  log: Log,
): Provider {
  const { name, temperature, maxTokens, usage = true, extraBody, silenceMs, replyMs } = config;
  const options = { model: name, temperature, maxTokens, usage, extraBody };
  const source = `${name} at ${endpoint.address}`;
  const filter = new ReasoningFilter();
  const negotiate = createNegotiator(formats, source, log);

  function exchange(request: TurnRequest, deadline: number): () => Promise<Turn> {
    const { messages, tools, replySchema } = request;
    const negotiation = negotiate({ ...options, messages, tools: portableTools(tools), replySchema });

    return async function attempt(): Promise<Turn> {
      try {
        const heard = await listen(negotiation, request, deadline);
        negotiation.succeeded();
        return turnOf(heard, request, { source, format: negotiation.format.name });
      } catch (fault) {
        if (!negotiation.adaptTo(fault)) throw fault;
        return attempt();
      }
    };
  }

  /** Reads one stream to its ending. */
  async function listen(negotiation: Negotiation, request: TurnRequest, deadline: number): Promise<Heard> {
    const { signal, onText, newView } = request;
    signal.throwIfAborted();
    const reader = negotiation.reader();
    const body = negotiation.body();
    const visible = filter.streaming(newView);
    let [text, reasoning, argumentChars] = ["", "", 0];
    let ending: Ending | undefined;
    let reply: WireReply & { usage: Usage };

    const stop = new AbortController();
    const onAbort = (): void => stop.abort();
    let overdue = false;
    /** One timer serves both limits: it is set to whichever comes first. */
    const allow = (ms: number): NodeJS.Timeout => {
      const left = deadline - Date.now();
      overdue = left <= ms;
      return setTimeout(onAbort, Math.max(0, Math.min(ms, left)));
    };
    let timer = allow(silenceMs);
    signal.addEventListener("abort", onAbort);
    try {
      for await (const event of endpoint.stream(negotiation.format.path, body, stop.signal)) {
        const added = reader.add(event);
        if (added.error !== undefined) throw endpoint.faultOf(added.error);
        text += added.text ?? "";
        reasoning += added.reasoning ?? "";
        argumentChars += added.argumentChars ?? 0;
        if (text.length + reasoning.length + argumentChars > MOST_CHARACTERS)
          throw tooLarge(MOST_CHARACTERS, "characters");
        // Some providers close a cut or failed reply with an ordinary ending.
        ending = added.ending === "complete" ? (ending ?? "complete") : (added.ending ?? ending);
        if (added.text) onText?.(visible(added.text, reasoning !== ""));
        clearTimeout(timer);
        timer = allow(ending ? Math.min(silenceMs, AFTER_ENDING_MS) : silenceMs);
        if (Date.now() >= deadline) stop.abort();
      }
    } catch (fault) {
      const onlyTheTailIsLost = ending && fault instanceof ProviderFault && fault.kind === "broken";
      if (!stop.signal.aborted && !onlyTheTailIsLost) throw fault;
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", onAbort);
      const read = reader.finish();
      reply = { ...read, usage: usageOf(read, text + reasoning, body, request.messages) };
      // A reply that broke off is billed too. One that never began is taken to be free.
      if (ending || reply.usage.output > 0) request.onUsage?.(reply.usage);
    }

    signal.throwIfAborted();
    if (ending === "failed") throw new ProviderFault("broken", "the provider gave up on the reply");
    if (ending) return { ...reply, text, ending };
    if (!stop.signal.aborted) throw new ProviderFault("broken", "the stream ended before the reply did");
    if (overdue) {
      const remedy = "Raise the limit on a whole reply, or use a faster model.";
      throw new AppError("model_slow", `${name} did not finish within ${replyMs / 1000} s. ${remedy}`);
    }
    const remedy = `Check ${endpoint.address}, or raise the limit on silence for a model that starts slowly.`;
    throw new Outage("model_silent", `${name} sent nothing for ${silenceMs / 1000} s. ${remedy}`);
  }

  function turnOf(heard: Heard, { tools }: TurnRequest, vendor: Vendor): Turn {
    const cutShort = heard.ending === "cut";
    const calls = cutShort ? [] : callsOf(heard, tools, vendor);
    const { text, leakedCall } = filter.final(heard.text, { cutShort, called: calls.length > 0 });
    return {
      ...(leakedCall && !cutShort && calls.length === 0 && { leaked: heard.text }),
      content: text,
      calls,
      cutShort,
      ...marked(heard.vendor, vendor),
      usage: heard.usage,
    };
  }

  return { exchange };
}

function usageOf(
  { usage, calls }: WireReply,
  prose: string,
  body: string,
  messages: readonly ModelMessage[],
): Usage {
  const input = countOf(usage?.input) ?? estimateTokens(body) + pictureCorrection(messages);
  const written = prose + calls.map((call) => call.name + call.arguments).join("");
  const output = countOf(usage?.output) ?? estimateTokens(written);
  return { input, output, cached: Math.min(input, countOf(usage?.cached) ?? 0) };
}

/** A picture costs far less than its bytes would as text. */
function pictureCorrection(messages: readonly ModelMessage[]): number {
  return messages
    .flatMap((message) => (message.role === "user" && message.pictures) || [])
    .reduce((sum, { base64 }) => sum + PICTURE_TOKENS - estimateTokens(base64), 0);
}

/** Four bytes a token is near enough for both English and Chinese. */
function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 4);
}
