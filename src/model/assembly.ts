import { randomBytes } from "node:crypto";
import { isJsonObject, type Json, type JsonObject } from "../core/json.ts";
import type { ModelCall, ModelReply } from "../core/model.ts";
import { isObjectText } from "./request.ts";

type Fields = Record<string, Json>;

interface PartialCall {
  index: Json | undefined;
  id: string;
  name: string;
  arguments: string;
  fields: Fields;
}

/** What providers want back with a turn. Other additions to a delta would be refused in a request. */
const TURN_FIELDS = ["reasoning_content", "reasoning", "reasoning_details", "extra_content"];
const CUT = /^(length|max_tokens|model_length|model_context_window_exceeded|content_filter|sensitive)/i;
const FAILED = /error|abort|insufficient_system_resource|malformed/i;

/** Puts a reply together from its chunks, trusting none of them to have the documented shape. */
export class Assembly {
  /** May still hold reasoning. */
  text = "";
  /** Null until a finish reason has come. */
  ending: "complete" | "cut" | "failed" | null = null;
  readonly #calls: PartialCall[] = [];
  readonly #fields: Fields = {};
  #usage: JsonObject = {};

  add(chunk: unknown): void {
    const { choices, usage } = objectOf(chunk);
    const choice = objectOf(listOf(choices)[0]);
    const delta = objectOf(choice.delta);
    this.#usage = objectOf(usage ?? choice.usage ?? this.#usage);
    this.text += contentOf(delta.content) + textOf(delta.refusal);
    for (const fragment of listOf(delta.tool_calls)) this.#addToCall(objectOf(fragment));
    for (const field of TURN_FIELDS) {
      const value = delta[field] ?? null;
      if (value !== null) this.#fields[field] = joined(this.#fields[field], value);
    }

    const reason = textOf(choice.finish_reason);
    if (CUT.test(reason)) this.ending = "cut";
    else if (FAILED.test(reason)) this.ending = "failed";
    else if (reason) this.ending ??= "complete";
  }

  /** The server has sent reasoning in a field of its own, so the text does not begin with any. */
  get reasonsApart(): boolean {
    return Boolean(textOf(this.#fields.reasoning_content) || textOf(this.#fields.reasoning));
  }

  calls(source: string): ModelCall[] {
    const taken = new Set([""]);
    return this.#calls
      .filter((call) => call.name || call.arguments)
      .map((call) => {
        const id = taken.has(call.id) ? newCallId() : call.id;
        taken.add(id);
        return {
          id,
          name: call.name,
          arguments: call.arguments.trim() || "{}",
          ...marked(call.fields, source),
        };
      });
  }

  vendor(source: string): { vendor?: JsonObject } {
    return marked(this.#fields, source);
  }

  usage(request: JsonObject): ModelReply["usage"] {
    const { prompt_tokens: input, completion_tokens: output } = this.#usage;
    const written = [this.text, this.#fields, this.#calls.map((call) => call.name + call.arguments)];
    return {
      input: typeof input === "number" ? input : estimateTokens([request.messages, request.tools]),
      output: typeof output === "number" ? output : estimateTokens(written),
    };
  }

  #addToCall({ index, id, type: _type, function: given, ...fields }: JsonObject): void {
    const { name, arguments: args } = objectOf(given);
    const fragment: PartialCall = {
      index: index ?? undefined,
      id: textOf(id),
      name: textOf(name),
      arguments: typeof args === "object" && args !== null ? JSON.stringify(args) : `${args ?? ""}`,
      fields: Object.fromEntries(Object.entries(fields).filter(([, value]) => value != null)) as Fields,
    };
    const peers = this.#calls.filter((call) => fragment.index === undefined || call.index === index);
    const call = peers.findLast((peer) => fragment.id && peer.id === fragment.id) ?? peers.at(-1);
    if (!call || startsAnother(fragment, call)) {
      this.#calls.push(fragment);
      return;
    }
    call.id ||= fragment.id;
    call.name ||= fragment.name;
    call.arguments += fragment.arguments;
    Object.assign(call.fields, fragment.fields);
  }
}

/** Nine letters and digits suit the strictest provider. */
export function newCallId(): string {
  return `c${randomBytes(4).toString("hex")}`;
}

/** Some providers give every call one index, or none; others repeat the id and name on every fragment. */
function startsAnother(fragment: PartialCall, call: PartialCall): boolean {
  if (!fragment.name || !call.name) return false;
  if (fragment.name !== call.name || (fragment.id && call.id && fragment.id !== call.id)) return true;
  // With no id to tell them apart, two whole sets of arguments are two calls.
  return !fragment.id && !call.id && fragment.arguments.startsWith("{") && isObjectText(call.arguments);
}

function joined(earlier: Json | undefined, more: Json): Json {
  if (typeof earlier === "string" && typeof more === "string") return earlier + more;
  if (Array.isArray(earlier) && Array.isArray(more)) return more.reduce(withDetail, earlier);
  return isJsonObject(earlier) && isJsonObject(more) ? { ...earlier, ...more } : more;
}

/** A block of `reasoning_details` streams in pieces, but its signature covers the whole text. */
function withDetail(details: readonly Json[], piece: JsonObject | null): readonly Json[] {
  const last = objectOf(details.at(-1));
  const continues =
    piece?.type === "reasoning.text" && last.type === piece.type && last.index === piece.index;
  if (!continues) return [...details, piece];
  const signature = piece.signature || last.signature;
  return details.with(-1, { ...last, ...piece, text: textOf(last.text) + textOf(piece.text), signature });
}

function marked(fields: Fields, source: string): { vendor?: JsonObject } {
  return Object.keys(fields).length > 0 ? { vendor: { source, fields } } : {};
}

/** Four bytes a token is near enough for both English and Chinese. */
function estimateTokens(value: unknown): number {
  return Math.ceil(Buffer.byteLength(JSON.stringify(value)) / 4);
}

/** Content may come as parts, of which only the text is for people. */
function contentOf(content: Json | undefined): string {
  const parts = listOf(content).map(objectOf);
  return textOf(content) + parts.map((part) => (part.type === "text" ? textOf(part.text) : "")).join("");
}

function objectOf(value: unknown): JsonObject {
  return isJsonObject(value) ? value : {};
}

function listOf(value: Json | undefined): readonly Json[] {
  return Array.isArray(value) ? value : [];
}

function textOf(value: Json | undefined): string {
  return typeof value === "string" ? value : "";
}
