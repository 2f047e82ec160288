import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const MODEL = "stand-in";
const API_KEY = "sk-stand-in-0123456789abcdef";
const TOOL_NAME = /^[\w-]{1,64}$/;

export interface ChatRequest {
  model: string;
  messages: any[];
  tools?: { type: string; function: { name: string; description: string; parameters: any } }[];
  [field: string]: any;
}

export interface Turn {
  label: string;
  send(response: ServerResponse): Promise<void>;
}

export type Script = readonly Turn[] | ((request: ChatRequest) => Turn | Promise<Turn>);

/** Gives a text its vector. To fail the whole request, it returns a turn such as `fails(503)`. */
export type Embed = (text: string) => readonly number[] | Turn;

export type ModelStandIn = Awaited<ReturnType<typeof startModel>>;

/**
 * A Chat Completions server on loopback that refuses what real providers refuse.
 * With `apiKey: null` it stands for a local server, and expects no key. With `embed` it serves embeddings too.
 */
export async function startModel(
  script: Script = [],
  { apiKey = API_KEY as string | null, embed = undefined as Embed | undefined } = {},
) {
  const embeddings = {
    /** May be replaced at any time. */
    embed,
    /** Every text that was asked for, and the same texts by request. */
    inputs: [] as string[],
    requests: [] as { model: string; input: string[] }[],
  };
  const turns = typeof script === "function" ? [] : [...script];
  const requests: ChatRequest[] = [];
  const headers: IncomingHttpHeaders[] = [];
  const violations: string[] = [];

  const refuse = (status: number, message: string) => {
    violations.push(message);
    return fails(status, { error: { type: "invalid_request_error", message } });
  };
  const answerEmbeddings = (request: any) => {
    const [fault] = embeddingFaults(request);
    if (fault) return refuse(400, fault);
    if (!embeddings.embed) return refuse(400, "Embeddings were asked for, and the test gave no embed");
    const { model, input } = request as { model: string; input: string[] };
    embeddings.requests.push({ model, input });
    embeddings.inputs.push(...input);
    const vectors = input.map((text) => embeddings.embed!(text));
    const data = vectors.map((embedding, index) => ({ object: "embedding", index, embedding }));
    // Backwards, because only the index says which text a vector belongs to.
    return vectors.find((each) => "send" in each) ?? fails(200, { model, data: data.reverse() });
  };
  const answer = async (route: string, sent: IncomingHttpHeaders, body: string) => {
    if (!/^POST \/v1\/(chat\/completions|embeddings)$/.test(route))
      return refuse(404, `Unknown route: ${route}`);
    if (sent.authorization !== (apiKey ? `Bearer ${apiKey}` : undefined)) return refuse(401, "Wrong API key");
    if (route.endsWith("/embeddings")) return answerEmbeddings(JSON.parse(body));
    const request: ChatRequest = JSON.parse(body);
    requests.push(request);
    headers.push(sent);
    const [fault] = faultsOf(request);
    if (fault) return refuse(400, fault);
    const turn = turns.shift() ?? (typeof script === "function" ? await script(request) : undefined);
    return turn ?? refuse(400, `Extra turn, after ${JSON.stringify(request.messages.at(-1)).slice(0, 300)}`);
  };
  const server = createServer(async (request, response) => {
    // A client that is killed while sending has asked nothing.
    const body = await readText(request).catch(() => null);
    if (body === null) return;
    const turn = await answer(`${request.method} ${request.url?.split("?")[0]}`, request.headers, body).catch(
      (error) => refuse(400, `The request or the script failed: ${error}`),
    );
    await turn.send(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;

  return {
    url,
    env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: apiKey ?? "", OPENAI_MODEL: MODEL },
    /** The body of each request, and at the same index its headers. */
    requests,
    headers,
    embeddings,
    /** Complete after `close`, which adds the turns that nobody asked for. */
    violations,
    /** Queues more turns. They come before those of a script that is a function. */
    push: (...more: Turn[]) => void turns.push(...more),
    async close() {
      violations.push(...turns.splice(0).map((turn) => `Unused turn: ${turn.label}`));
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

export function chunk(delta: object, finishReason: string | null = null) {
  return { object: "chat.completion.chunk", choices: [{ index: 0, delta, finish_reason: finishReason }] };
}

/** A model's first reply streams only after this, so it opens every turn that is meant to be watched. */
export const REASONING = chunk({ reasoning_content: "Reasoning that nobody may see." });

/** `chunks` is how many pieces the text comes in, or the pieces. `delayMs` passes before each. */
export function says(text: string, { chunks = 2 as number | string[], delayMs = 0 } = {}): Turn {
  const pieces = typeof chunks === "number" ? split(text, chunks) : chunks;
  const events = [...pieces.map((content) => chunk({ content })), chunk({}, "stop")];
  if (delayMs) events.unshift(REASONING);
  return { ...raw(events, { delayMs }), label: `says ${text}` };
}

/** Arguments given as a string are sent as they are, so they may be broken. */
type ScriptedCall = [name: string, args?: object | string];

export function calls(name: string, args: object | string = {}, text = ""): Turn {
  return callsAll([name, args], text);
}

/** A string among the calls is text that accompanies them. Ids restart each turn, as some providers' do. */
export function callsAll(...parts: (ScriptedCall | string)[]): Turn {
  const content = parts.filter((part) => typeof part === "string").join("");
  const scripted = parts.filter((part) => typeof part !== "string");
  const fragments = scripted.flatMap(([name, args = {}], index) => [
    { index, id: `call_${index}`, type: "function", function: { name, arguments: "" } },
    ...split(typeof args === "string" ? args : JSON.stringify(args), 2).map((piece) => ({
      index,
      function: { arguments: piece },
    })),
  ]);
  const events = [
    chunk({ role: "assistant", content: content || null }),
    ...fragments.map((fragment) => chunk({ tool_calls: [fragment] })),
    chunk({}, "tool_calls"),
  ];
  return { ...raw(events), label: `calls ${scripted.map(([name]) => name).join(", ")}` };
}

export function fails(
  status: number,
  body: object | string = "",
  headers: Record<string, string> = {},
): Turn {
  return {
    label: `fails with ${status}`,
    async send(response) {
      const isText = typeof body === "string";
      response.writeHead(status, { "content-type": isText ? "text/plain" : "application/json", ...headers });
      response.end(isText ? body : JSON.stringify(body));
    },
  };
}

/** Sends its headers and any `text`, then nothing more. */
export function stalls(text = ""): Turn {
  return { ...raw(text ? [REASONING, chunk({ content: text })] : [], { end: "stall" }), label: "stalls" };
}

/** Sends each object as an event, and each string as it is. */
export function raw(
  chunks: readonly (object | string)[],
  { delayMs = 0, end = "done" as "done" | "stall" | "drop" } = {},
): Turn {
  return {
    label: "raw chunks",
    async send(response) {
      response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
      for (const each of chunks) {
        if (delayMs) await sleep(delayMs);
        if (response.destroyed) return;
        response.write(typeof each === "string" ? each : `data: ${JSON.stringify(each)}\n\n`);
      }
      if (end === "done") response.end("data: [DONE]\n\n");
      if (end === "drop") response.socket?.end();
    },
  };
}

function split(text: string, count: number): string[] {
  const characters = [...text];
  const edge = (piece: number) => Math.ceil((characters.length * piece) / count);
  return Array.from({ length: count }, (_, piece) => characters.slice(edge(piece), edge(piece + 1)).join(""));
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
    if (role !== "assistant" && typeof content !== "string") yield `${at}: content must be a string`;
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

function* schemaFaults(schema: any): Generator<string> {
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

function isObjectText(text: unknown): boolean {
  try {
    return typeof text === "string" && Object.getPrototypeOf(JSON.parse(text)) === Object.prototype;
  } catch {
    return false;
  }
}
