import type { Usage } from "../../src/model/model.ts";
import { type ChatRequest, type Script, serveScript } from "../../src/testing/scripted-model.ts";
import { chunk, fails, raw, type Turn } from "../../src/testing/turns.ts";

export * from "../../src/testing/turns.ts";
export type { ChatRequest, Script };

const TOOL_NAME = /^[\w-]{1,64}$/;

/** Gives a text its vector. To fail the whole request, it returns a turn such as `fails(503)`. */
export type Embed = (text: string) => readonly number[] | Turn;

export type ModelStandIn = Awaited<ReturnType<typeof startModel>>;

/**
 * The scripted model, made to refuse what real providers refuse.
 * With `apiKey: null` it stands for a local server, and expects no key. With `embed` it serves embeddings too.
 */
export async function startModel(
  script: Script = [],
  {
    apiKey = undefined as string | null | undefined,
    embed = undefined as Embed | undefined,
    insists = true,
  } = {},
) {
  const embeddings = {
    /** May be replaced at any time. */
    embed,
    /** Every text that was asked for, and the same texts by request. */
    inputs: [] as string[],
    requests: [] as { model: string; input: string[] }[],
  };
  const answerEmbeddings = (request: any) => {
    const [fault] = embeddingFaults(request);
    if (fault) return fault;
    if (!embeddings.embed) return "Embeddings were asked for, and the test gave no embed";
    const { model, input } = request as { model: string; input: string[] };
    embeddings.requests.push({ model, input });
    embeddings.inputs.push(...input);
    const vectors = input.map((text) => embeddings.embed!(text));
    const data = vectors.map((embedding, index) => ({ object: "embedding", index, embedding }));
    // Backwards, because only the index says which text a vector belongs to.
    return vectors.find((each) => "send" in each) ?? fails(200, { model, data: data.reverse() });
  };
  return {
    ...(await serveScript(script, { apiKey, insists, faultsOf, embeddings: answerEmbeddings })),
    embeddings,
  };
}

function* faultsOf(request: ChatRequest): Generator<string> {
  if (!request.model) yield "model is missing";
  if (request.stream !== true) yield "stream must be true";
  if (!request.messages?.length) yield "messages is empty";
  yield* messageFaults(request.messages);
  if (request.tools?.length === 0) yield "tools is an empty array";
  const names = new Set<string>();
  for (const { type, function: tool } of request.tools ?? []) {
    if (type !== "function" || !TOOL_NAME.test(tool.name ?? "")) yield `Bad tool name: ${tool.name}`;
    if (names.has(tool.name)) yield `Repeated tool name: ${tool.name}`;
    names.add(tool.name);
    const schema = tool.parameters;
    if (schema?.type !== "object") yield `${tool.name}: the schema must be of type object`;
    for (const keyword of ["anyOf", "oneOf", "allOf", "enum", "not"]) {
      if (keyword in schema) yield `${tool.name}: the schema has ${keyword} at its top level`;
    }
    for (const fault of schemaFaults(schema)) yield `${tool.name}: ${fault}`;
  }
  if (names.size > 128) yield "More than 128 tools";
}

function* embeddingFaults({ model, input, encoding_format: format, ...others }: any): Generator<string> {
  if (!model) yield "model is missing";
  if (format !== "float") yield "encoding_format must be float";
  for (const field of Object.keys(others)) yield `Unknown field: ${field}`;
  if (!Array.isArray(input) || input.length === 0) yield "input must be a list of texts";
  if (input.length > 10) yield "More than 10 texts";
  if (input.some((text) => typeof text !== "string" || !text || !text.isWellFormed())) {
    yield "input holds an empty or malformed text";
  }
}

function* messageFaults(messages: any[]): Generator<string> {
  const unanswered = new Set<string>();
  for (const [index, message] of messages.entries()) {
    const { role, content, tool_calls: toolCalls } = message;
    const at = `messages[${index}]`;
    if (!["system", "user", "assistant", "tool"].includes(role)) yield `${at}: unknown role ${role}`;
    if (role === "user" && Array.isArray(content)) yield* content.flatMap((part) => partFault(part) ?? []);
    else if (role !== "assistant" && typeof content !== "string") yield `${at}: content must be a string`;
    if (role === "tool") {
      if (!unanswered.delete(message.tool_call_id)) yield `${at}: a tool message without its call`;
      continue;
    }
    if (unanswered.size > 0) yield `${at}: comes before the result of call ${[...unanswered]}`;
    if (role === "system" && index > 0) yield `${at}: a system message must be the first, and the only one`;
    if (role === "assistant" && !content?.trim() && !toolCalls) yield `${at}: an empty assistant turn`;
    if (toolCalls?.length === 0) yield `${at}: tool_calls is an empty array`;
    for (const { id, function: call } of toolCalls ?? []) {
      if (!id || unanswered.has(id)) yield `${at}: a missing or repeated call id`;
      if (!TOOL_NAME.test(call.name ?? "")) yield `${at}: bad tool name: ${call.name}`;
      if (!isObjectText(call.arguments)) yield `${at}: arguments are not a JSON object`;
      unanswered.add(id);
    }
  }
  if (unanswered.size > 0) yield `A call without its result: ${[...unanswered]}`;
}

const SIGNATURES = { png: /^\x89PNG/, jpeg: /^\xff\xd8\xff/, gif: /^GIF8/, webp: /^RIFF.{4}WEBP/s };

function partFault({ type, text, image_url: image, ...others }: any): string | undefined {
  if (Object.keys(others).length > 0) return `Unknown field in a content part: ${Object.keys(others)}`;
  if (type === "text") return typeof text === "string" && text !== "" ? undefined : "An empty text part";
  return type === "image_url" ? pictureFault(image?.url) : "A content part must be text or a picture";
}

export function pictureFault(url: string): string | undefined {
  const [head = "", format] = /^data:image\/(png|jpeg|gif|webp);base64,/.exec(url) ?? [];
  if (!format) return "A picture must be in a data URL";
  const base64 = url.slice(head.length);
  const bytes = Buffer.from(base64, "base64");
  if (bytes.toString("base64") !== base64) return "A picture is not valid base64";
  if (bytes.length > 5 * 2 ** 20) return "A picture is over 5 MB";
  return SIGNATURES[format].test(bytes.toString("latin1", 0, 12)) ? undefined : `A picture is no ${format}`;
}

export function* schemaFaults(schema: any): Generator<string> {
  if (typeof schema !== "object" || schema === null) return;
  const types = [schema.type].flat();
  if (types.includes("object") && !schema.properties) yield "an object schema without properties";
  if (types.includes("array") && !schema.items) yield "an array schema without items";
  if ("$schema" in schema || "$ref" in schema) yield "$schema and $ref are not supported";
  const children = [Object.values(schema.properties ?? {}), schema.items, schema.anyOf, schema.oneOf];
  for (const child of [...children, schema.allOf, schema.additionalProperties].flat()) {
    yield* schemaFaults(child);
  }
}

export function isObjectText(text: unknown): boolean {
  try {
    return typeof text === "string" && Object.getPrototypeOf(JSON.parse(text)) === Object.prototype;
  } catch {
    return false;
  }
}

/** A reply with the provider's own count of its tokens. */
export function costing({ input, output, cached }: Usage, content: string): Turn {
  const usage = {
    prompt_tokens: input,
    completion_tokens: output,
    prompt_tokens_details: { cached_tokens: cached },
  };
  return raw([chunk({ content }, "stop"), { choices: [], usage }]);
}
