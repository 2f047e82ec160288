import type { JsonObject } from "../json/json.ts";

export type ModelCall = {
  /** The provider's id: unique within its turn and no further, so nothing is keyed on it. */
  id: string;
  name: string;
  /** As the model wrote them, which may be broken JSON. */
  arguments: string;
  /** Fields that the provider wants back with this call. */
  vendor?: JsonObject;
};

export type ModelPicture = { mediaType: string; base64: string };

export type ModelMessage =
  /** `besideExamples` takes its place where the request's examples are shown, and leaves out what they repeat. */
  | { role: "system"; content: string; besideExamples?: string }
  | { role: "user"; content: string; pictures?: readonly ModelPicture[] }
  | { role: "assistant"; content: string; calls: readonly ModelCall[]; vendor?: JsonObject }
  | { role: "tool"; callId: string; content: string };

export interface ToolSpec {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: JsonObject;
  /** It only saves a turn, so a model without function calling is spared the choice. */
  shortcut?: boolean;
  /** It comes and goes with what a conversation holds, so a prompt describes it after what a server can cache. */
  passing?: boolean;
}

export type ExampleStep = { tool: string; args: JsonObject };

export interface Example {
  message: string;
  /** The calls that come before the reply. A note says what matters in a result. */
  before?: readonly (ExampleStep & { result: string; note?: string })[];
  reply: string | ExampleStep;
}

/** A short request that only names the skill for a message. */
export interface Sorting {
  instructions: string;
  examples: readonly { message: string; name: string }[];
  message: string;
  names: readonly string[];
  /** The name that stands for no skill. */
  none: string;
  /** The skill that is active already. */
  active?: string;
}

export interface Usage {
  input: number;
  output: number;
  /** The part of `input` that the provider read from its cache. */
  cached?: number;
}

export interface ModelRequest {
  messages: readonly ModelMessage[];
  tools: readonly ToolSpec[];
  /** Shown only to a model without function calling, which learns more from them than from rules. */
  examples?: readonly Example[];
  /** Asked first, of a model that is held to a grammar. */
  sorting?: () => Sorting;
  signal: AbortSignal;
  /** Whose token budget it counts against. */
  userId?: string;
  /** Gets the whole visible text so far. A retry starts it afresh. */
  onText?(text: string): void;
  /** Told the cost of each request to a provider, also of one that is repeated or comes to nothing. */
  onUsage?(usage: Usage): void;
}

export interface ModelReply {
  /** Free of reasoning. May be empty. */
  content: string;
  /** Empty when the reply was cut short, since a cut call must never run. */
  calls: ModelCall[];
  /** The provider stopped it, at a length limit or by a filter. */
  cutShort: boolean;
  /** Fields that the provider wants back with this turn. */
  vendor?: JsonObject;
  /** It was written without the request's pictures. */
  picturesUnseen?: boolean;
  /** As the provider counted them, or else estimated. */
  usage: Usage;
}

export interface Model {
  /**
   * One turn, retried within its deadlines.
   *
   * @throws the signal's reason, or an `AppError` with the code `model_silent`, `model_slow`,
   * `model_overflow` (the request is too long) or `model_failed`.
   */
  reply(request: ModelRequest): Promise<ModelReply>;
}

export interface Embedder {
  /** One vector for each text, in order. @throws AppError */
  embed(texts: readonly string[], signal: AbortSignal): Promise<number[][]>;
}
