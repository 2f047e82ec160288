import { asText, type Json, type JsonObject, listOf, objectOf, textOf } from "../../json/json.ts";
import { tooLarge } from "../faults.ts";
import { countOf } from "../meter.ts";
import type { ModelCall, ModelMessage } from "../model.ts";
import { dataUrlOf } from "../request.ts";
import type { Progress, ReplyReader, WireFormat, WireReply, WireRequest } from "../wire-format.ts";

const DEMANDS = {
  no_reasoning: /encrypted.content|items are not persisted|required following item/i,
  no_include: /encrypted.content|['"`]include['"`]|\binclude\)/i,
  no_temperature: /temperature/i,
};
type Demand = keyof typeof DEMANDS;

/** OpenAI's Responses API, used with no state on the server: each request brings the reasoning back. */
export const responses: WireFormat<Demand> = {
  name: "responses",
  path: "/responses",
  askedFor: /v1\/responses/,
  demands: DEMANDS,
  // Reasoning that was sealed under another key spoils one conversation, and says nothing of the next.
  passing: ["no_reasoning"],
  body: bodyOf,
  reader: ({ maxTokens, extraBody = {} }) =>
    new EventReader(Number(translated(extraBody).max_output_tokens ?? maxTokens)),
};

function bodyOf(request: WireRequest, demands: ReadonlySet<Demand>): JsonObject {
  const { model, messages, tools, replySchema, temperature, maxTokens } = request;
  const extra = translated(request.extraBody ?? {});
  // Left to be strict, a model fills each optional argument with "" or 0.
  const lenient = { strict: false };
  const format = { type: "json_schema", name: "call", schema: replySchema, ...lenient };
  return {
    store: false,
    ...(!demands.has("no_include") && { include: ["reasoning.encrypted_content"] }),
    ...(typeof temperature === "number" && !demands.has("no_temperature") && { temperature }),
    ...(maxTokens && { max_output_tokens: maxTokens }),
    ...extra,
    ...(replySchema && { text: { ...objectOf(extra.text), format } }),
    model,
    instructions: messages.find(({ role }) => role === "system")?.content,
    input: messages
      .flatMap(itemsOf)
      .filter(({ type }) => type !== "reasoning" || !demands.has("no_reasoning")),
    stream: true,
    tools: tools.length > 0 ? tools.map((tool) => ({ type: "function", ...tool, ...lenient })) : undefined,
  };
}

/** An extra body that was written for Chat Completions must outlast a switch that nobody asked for. */
function translated(extraBody: JsonObject): JsonObject {
  const { reasoning_effort: effort, verbosity, max_tokens, max_completion_tokens, ...own } = extraBody;
  const most = max_completion_tokens ?? max_tokens;
  return {
    ...(most !== undefined && { max_output_tokens: most }),
    ...own,
    ...(effort !== undefined && { reasoning: { effort, ...objectOf(own.reasoning) } }),
    ...(verbosity !== undefined && { text: { verbosity, ...objectOf(own.text) } }),
  };
}

function itemsOf(message: ModelMessage): JsonObject[] {
  const { role, content } = message;
  switch (message.role) {
    case "system":
      return [];
    case "tool":
      return [{ type: "function_call_output", call_id: message.callId, output: content }];
    case "assistant":
      return replay(content, message.calls, listOf(message.vendor?.outline).map(objectOf));
    case "user": {
      const pictures = (message.pictures ?? []).map((picture) => ({
        type: "input_image",
        image_url: dataUrlOf(picture),
        detail: "auto",
      }));
      return [
        {
          role,
          content: pictures.length > 0 ? [{ type: "input_text", text: content }, ...pictures] : content,
        },
      ];
    }
  }
}

/** Between the messages of one reply. */
const BREAK = "\n\n";

/**
 * A turn's items in their first order. The outline holds its reasoning, and only the places of its words and calls,
 * since the engine may have changed or dropped those. They go without item ids, which would tie them to the reasoning.
 */
function replay(content: string, calls: readonly ModelCall[], outline: readonly JsonObject[]): JsonObject[] {
  const places = outline.filter(({ type }) => type === "message");
  const texts = cutUp(
    content,
    places.map(({ length }) => Number(length)),
  );
  const said = (text: string | undefined, phase?: Json): JsonObject[] =>
    text?.trim() ? [{ type: "message", role: "assistant", content: text, phase }] : [];
  const called = ({ id, name, arguments: args }: ModelCall): JsonObject => ({
    type: "function_call",
    call_id: id,
    name,
    arguments: args,
  });
  const unplaced = new Map(calls.map((call) => [call.id, call]));
  const placed = outline.flatMap((item): JsonObject[] => {
    if (item.type === "reasoning") return [item];
    if (item.type === "message") return said(texts.shift(), item.phase);
    const call = unplaced.get(textOf(item.call_id));
    return call && unplaced.delete(call.id) ? [called(call)] : [];
  });
  const items = [...placed, ...said(texts.shift()), ...[...unplaced.values()].map(called)];
  // Reasoning is refused without something that came of it.
  return items.slice(0, items.findLastIndex(({ type }) => type !== "reasoning") + 1);
}

/** A text for each length. Content that has changed since goes whole into the last. */
function cutUp(content: string, lengths: readonly number[]): string[] {
  let from = 0;
  const texts = lengths.map((length) => {
    from += length + BREAK.length;
    return content.slice(from - BREAK.length - length, from - BREAK.length);
  });
  return lengths.length > 1 && texts.join(BREAK) === content
    ? texts
    : [...lengths.slice(1).map(() => ""), content];
}

const MOST_ITEMS = 1_000;

/** Puts a reply together from its events, trusting none of them to have the documented shape. */
class EventReader implements ReplyReader {
  readonly #items: JsonObject[] = [];
  #usage: JsonObject = {};
  /** The item whose text came last. */
  #speaking: string | undefined;
  #argumentChars = 0;

  /** `mostTokens` is NaN where there is no limit. */
  constructor(private readonly mostTokens: number) {}

  add(given: Json): Progress {
    const event = objectOf(given);
    const response = objectOf(event.response);
    this.#usage = objectOf(response.usage ?? this.#usage);
    switch (event.type) {
      case "response.output_text.delta":
      case "response.refusal.delta":
        return { text: this.#say(textOf(event.delta), asText(event.output_index ?? event.item_id)) };
      case "response.reasoning_text.delta":
      case "response.reasoning_summary_text.delta":
        return { reasoning: textOf(event.delta) };
      case "response.function_call_arguments.delta":
        this.#argumentChars += textOf(event.delta).length;
        return { argumentChars: textOf(event.delta).length };
      case "response.output_item.done":
        this.#keep(event.item);
        return {};
      case "response.completed":
      case "response.incomplete":
        return this.#end(response, event.type === "response.incomplete");
      case "response.failed":
        return { error: response.error ?? "the provider gave up on the reply" };
      case "error":
        return { error: { ...event, type: undefined } };
      default:
        return {};
    }
  }

  finish(): WireReply {
    const { input_tokens: input, output_tokens: output, input_tokens_details: details } = this.#usage;
    return {
      calls: this.#calls(),
      vendor: { outline: this.#items.flatMap(outlineOf) },
      usage: { input, output, cached: objectOf(details).cached_tokens },
    };
  }

  #say(text: string, item: string): string {
    if (text === "") return "";
    const isAnother = (this.#speaking ?? item) !== item;
    this.#speaking = item;
    return isAnother ? BREAK + text : text;
  }

  #keep(item: Json | undefined): void {
    if (this.#items.push(objectOf(item)) > MOST_ITEMS) throw tooLarge(MOST_ITEMS, "items");
  }

  /** Some servers stream nothing, and give the whole reply here. */
  #end(response: JsonObject, isCut: boolean): Progress {
    if (this.#items.length === 0) for (const item of listOf(response.output)) this.#keep(item);
    const unheard = this.#speaking === undefined ? this.#items.map(wordsOf).filter(Boolean) : [];
    const argumentChars = this.#calls().reduce(
      (sum, call) => sum + call.arguments.length,
      -this.#argumentChars,
    );
    this.#argumentChars += argumentChars;
    // llama.cpp calls a reply complete even when it has stopped at the limit.
    const isSpent = (countOf(this.#usage.output_tokens) ?? 0) >= this.mostTokens;
    const cut = isCut || isSpent || [response, ...this.#items].some(({ status }) => status === "incomplete");
    return { text: this.#say(unheard.join(BREAK), ""), argumentChars, ending: cut ? "cut" : "complete" };
  }

  #calls(): ModelCall[] {
    return this.#items
      .filter(({ type }) => type === "function_call")
      .map((item) => ({
        id: textOf(item.call_id),
        name: textOf(item.name),
        arguments: asText(item.arguments ?? "").trim() || "{}",
      }));
  }
}

function outlineOf(item: JsonObject): JsonObject[] {
  const { type, id, encrypted_content: sealed, content } = item;
  if (type === "function_call") return [{ type, call_id: textOf(item.call_id) }];
  if (type === "message") {
    const { length } = wordsOf(item);
    return length > 0 ? [{ type, length, phase: textOf(item.phase) || undefined }] : [];
  }
  if (type !== "reasoning") return [];
  // OpenAI takes reasoning back only sealed, and llama.cpp only as text.
  const reasoning = { type, id, summary: listOf(item.summary) };
  if (textOf(sealed)) return [{ ...reasoning, encrypted_content: sealed }];
  return listOf(content).length > 0 ? [{ ...reasoning, content }] : [];
}

function wordsOf({ type, content }: JsonObject): string {
  const parts = type === "message" ? listOf(content).map(objectOf) : [];
  return parts.map(({ text, refusal }) => textOf(text ?? refusal)).join("");
}
