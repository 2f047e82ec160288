import type { Json, JsonObject } from "../json/json.ts";
import type { ModelCall, ModelMessage, ToolSpec, Usage } from "./model.ts";

/**
 * How one API spells a request and a streamed reply. It only translates: deadlines, retries, fallback, size limits,
 * JSON mode and hiding reasoning are the client's, and work for every format.
 */
export interface WireFormat<Demand extends string = string> {
  /** Stored with vendor fields, so that they never return in another format. */
  name: string;
  /** Follows the base URL. */
  path: string;
  /** The words of a refusal, in another format, that asks for this one. */
  askedFor?: RegExp;
  /** What some providers require and others would refuse, by the words of the refusal that asks for it. */
  demands: Readonly<Record<Demand, RegExp>>;
  /** The demands that hold for one request, and are not remembered. */
  passing?: readonly Demand[];
  body(request: WireRequest, demands: ReadonlySet<Demand>): JsonObject;
  /** A reader for one reply. */
  reader(request: WireRequest): ReplyReader;
}

export interface RequestOptions {
  /** Null sends none. If absent, the format decides. */
  temperature?: number | null;
  maxTokens?: number;
  /** Whether to ask for the provider's own count of tokens. */
  usage?: boolean;
  /** Added to every request, for a provider's own switches. */
  extraBody?: JsonObject;
}

/** Names, schemas and texts are ones that providers accept. Each `vendor` is as this format's reader gave it. */
export interface WireRequest extends RequestOptions {
  model: string;
  /** At most one is a system message, and it comes first. */
  messages: readonly ModelMessage[];
  tools: readonly ToolSpec[];
  /** A JSON Schema that the server must hold the reply to. */
  replySchema?: JsonObject;
}

export interface ReplyReader {
  /** Takes the stream's next event, which may have any shape. @throws `ProviderFault` */
  add(event: Json): Progress;
  /** Asked once, after the last event, also of a stream that broke off. */
  finish(): WireReply;
}

export type Ending = "complete" | "cut" | "failed";

/** What one event adds to the reply. */
export interface Progress {
  /** May hold reasoning in tags. */
  text?: string;
  /** Reasoning that came in a field of its own. */
  reasoning?: string;
  /** By how much the calls' arguments grew. */
  argumentChars?: number;
  /** A stream that never gives one has broken off. */
  ending?: Ending;
  /** The provider's error, which ends the attempt. */
  error?: Json;
}

export interface WireReply {
  /** A call with an empty or repeated id is given a new one. */
  calls: ModelCall[];
  /** What the provider wants back with this turn. */
  vendor?: JsonObject;
  /** What is missing, or is no count, is estimated. */
  usage?: { [Kind in keyof Usage]?: Json };
}
