import {
  asText,
  isJsonObject,
  type Json,
  type JsonObject,
  listOf,
  objectOf,
  textOf,
} from "../../json/json.ts";
import { ArgumentFrames } from "../argument-frames.ts";
import { tooLarge } from "../faults.ts";
import type { ModelCall, ModelMessage } from "../model.ts";
import { dataUrlOf, parseObject } from "../request.ts";
import type { Ending, Progress, ReplyReader, WireFormat, WireReply } from "../wire-format.ts";

const DEMANDS = {
  no_reasoning_effort: /reasoning_effort/i,
  reasoning_on_every_turn: /reasoning_content/i,
  signature_on_every_call: /thought[_ ]signature/i,
  no_temperature: /temperature/i,
  no_usage: /stream_options|include_usage/i,
  max_completion_tokens:
    /max_completion_tokens|(unsupported|unknown|unrecognized).*max_tokens|max_tokens.*not (supported|permitted)/i,
};
type Demand = keyof typeof DEMANDS;

const TEMPERATURE = 0.2;

/** What Gemini accepts on a call that it did not make, such as a workflow's. */
const NO_SIGNATURE = { extra_content: { google: { thought_signature: "skip_thought_signature_validator" } } };

/** OpenAI's Chat Completions, with the least in a request that every provider accepts. */
export const chatCompletions: WireFormat<Demand> = {
  name: "chat",
  path: "/chat/completions",
  demands: DEMANDS,
  body: ({ model, messages, tools, replySchema, temperature, maxTokens, usage, extraBody }, demands) => ({
    ...(temperature !== null &&
      !demands.has("no_temperature") && { temperature: temperature ?? TEMPERATURE }),
    ...(maxTokens && {
      [demands.has("max_completion_tokens") ? "max_completion_tokens" : "max_tokens"]: maxTokens,
    }),
    ...(usage && !demands.has("no_usage") && { stream_options: { include_usage: true } }),
    ...(demands.has("no_reasoning_effort") && { reasoning_effort: "none" }),
    ...extraBody,
    ...(replySchema && {
      response_format: { type: "json_schema", json_schema: { name: "call", schema: replySchema } },
    }),
    model,
    messages: messages.map((message) => wireMessage(message, demands)),
    stream: true,
    tools: tools.length > 0 ? tools.map((tool) => ({ type: "function", function: { ...tool } })) : undefined,
  }),
  reader: () => new ChunkReader(),
};

function wireMessage(message: ModelMessage, demands: ReadonlySet<Demand>): JsonObject {
  const { role, content } = message;
  if (message.role === "tool") return { role, tool_call_id: message.callId, content };
  if (message.role === "user" && message.pictures?.length) {
    const pictures = message.pictures.map((picture) => ({
      type: "image_url",
      image_url: { url: dataUrlOf(picture) },
    }));
    return { role, content: [{ type: "text", text: content }, ...pictures] };
  }
  if (message.role !== "assistant") return { role, content };
  const calls = message.calls.map(({ id, name, arguments: args, vendor }) => ({
    ...(demands.has("signature_on_every_call") && NO_SIGNATURE),
    ...vendor,
    id,
    type: "function",
    function: { name, arguments: args },
  }));
  const lacksReasoning = demands.has("reasoning_on_every_turn") && !message.vendor?.reasoning_content;
  return {
    ...message.vendor,
    // A space, because a provider may take an empty string for a missing one.
    ...(lacksReasoning && { reasoning_content: " " }),
    role,
    content,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
}

type Fields = Record<string, Json>;

interface PartialCall {
  id: string;
  name: string;
  arguments: ArgumentFrames;
  fields: Fields;
}

type Fragment = { id: string; name: string; arguments: string };

const MOST_CALLS = 1_000;

/** What providers want back with a turn. Other additions to a delta would be refused in a request. */
const TURN_FIELDS = ["reasoning_content", "reasoning", "reasoning_details", "extra_content"];
const CUT = /^(length|max_tokens|model_length|model_context_window_exceeded|content_filter|sensitive)/i;
const FAILED = /error|abort|insufficient_system_resource|malformed/i;

/** Puts a reply together from its chunks, trusting none of them to have the documented shape. */
class ChunkReader implements ReplyReader {
  readonly #calls: PartialCall[] = [];
  /** The latest call with each index, each id, and each pair of them. */
  readonly #latest = new Map<string, PartialCall>();
  readonly #fields: Fields = {};
  #usage: JsonObject = {};

  add(chunk: Json): Progress {
    const { choices, usage } = objectOf(chunk);
    const choice = objectOf(listOf(choices)[0]);
    const delta = objectOf(choice.delta);
    this.#usage = objectOf(usage ?? choice.usage ?? this.#usage);
    let argumentChars = 0;
    for (const fragment of listOf(delta.tool_calls)) argumentChars += this.#addToCall(objectOf(fragment));
    for (const field of TURN_FIELDS) {
      const value = delta[field] ?? null;
      if (value !== null) this.#fields[field] = joined(this.#fields[field], value);
    }
    return {
      text: contentOf(delta.content) + textOf(delta.refusal),
      reasoning: textOf(delta.reasoning_content) || textOf(delta.reasoning),
      argumentChars,
      ending: endingOf(textOf(choice.finish_reason)),
    };
  }

  finish(): WireReply {
    const seen = new Set<string>();
    const calls = this.#calls.flatMap(({ id, name, arguments: frames, fields }): ModelCall[] => {
      if (!name && frames.length === 0) return [];
      const args = frames.read();
      // With nothing to tell it from an earlier call, it is that call sent again.
      const whole = JSON.stringify([id, name, parseObject(args) ?? args]);
      if (seen.has(whole)) return [];
      seen.add(whole);
      return [{ id, name, arguments: args, vendor: fields }];
    });
    return { calls, vendor: this.#fields, usage: usageOf(this.#usage) };
  }

  /** Returns how much longer the call's arguments are. */
  #addToCall({ index, id, type: _type, function: given, ...fields }: JsonObject): number {
    const { name, arguments: args } = objectOf(given);
    const fragment: Fragment = { id: textOf(id), name: textOf(name), arguments: asText(args ?? "") };
    const place = index == null ? "" : asText(index);
    let call = this.#latest.get(`${place} ${fragment.id}`) ?? this.#latest.get(`${place} `);
    if (!call || startsAnother(fragment, call)) {
      call = { id: "", name: "", arguments: new ArgumentFrames(), fields: {} };
      if (this.#calls.push(call) > MOST_CALLS) throw tooLarge(MOST_CALLS, "calls");
      this.#latest.set(" ", call).set(`${place} `, call);
    }
    if (!call.id && fragment.id) {
      call.id = fragment.id;
      this.#latest.set(` ${call.id}`, call).set(`${place} ${call.id}`, call);
    }
    call.name ||= fragment.name;
    const before = call.arguments.length;
    call.arguments.add(fragment.arguments);
    for (const [field, value] of Object.entries(fields)) if (value != null) call.fields[field] = value;
    return call.arguments.length - before;
  }
}

function endingOf(reason: string): Ending | undefined {
  if (reason === "") return undefined;
  if (CUT.test(reason)) return "cut";
  return FAILED.test(reason) ? "failed" : "complete";
}

/** Some providers give every call one index, or none; others repeat the id and name on every fragment. */
function startsAnother(fragment: Fragment, call: PartialCall): boolean {
  if (!fragment.name || !call.name) return false;
  if (fragment.name !== call.name || (fragment.id && call.id && fragment.id !== call.id)) return true;
  // With no id to tell them apart, two whole sets of arguments are two calls.
  return !fragment.id && !call.id && call.arguments.endBefore(fragment.arguments);
}

/** Changes `earlier` in place, since a copy for each chunk would take quadratic time. */
function joined(earlier: Json | undefined, more: Json): Json {
  if (typeof earlier === "string" && typeof more === "string") return earlier + more;
  if (Array.isArray(earlier) && Array.isArray(more)) return more.reduce(withDetail, earlier);
  return isJsonObject(earlier) && isJsonObject(more) ? Object.assign(earlier, more) : more;
}

/** A block of `reasoning_details` streams in pieces, but its signature covers the whole text. */
function withDetail(details: Json[], piece: JsonObject | null): Json[] {
  const last = objectOf(details.at(-1));
  if (piece?.type === "reasoning.text" && last.type === piece.type && last.index === piece.index) {
    const signature = piece.signature || last.signature;
    Object.assign(last, piece, { text: textOf(last.text) + textOf(piece.text), signature });
  } else details.push(piece);
  return details;
}

/** Content may come as parts, of which only the text is for people. */
function contentOf(content: Json | undefined): string {
  const parts = listOf(content).map(objectOf);
  return textOf(content) + parts.map((part) => (part.type === "text" ? textOf(part.text) : "")).join("");
}

function usageOf(usage: JsonObject): WireReply["usage"] {
  const details = objectOf(usage.prompt_tokens_details);
  // OpenAI's name, then DeepSeek's, Kimi's, and that of proxies for Claude.
  const cached =
    details.cached_tokens ||
    usage.prompt_cache_hit_tokens ||
    usage.cached_tokens ||
    usage.cache_read_input_tokens;
  return { input: usage.prompt_tokens, output: usage.completion_tokens, cached };
}
