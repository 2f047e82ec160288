import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { ResponseOutputItem } from "openai/resources/responses/responses";
import { expect, onTestFinished } from "vitest";
import { fails, isObjectText, pictureFault, schemaFaults, type Turn } from "./model-stand-in.ts";

const API_KEY = "sk-stand-in-0123456789abcdef";

export const refusal = (message: string, more: object = {}, status = 400) =>
  fails(status, { error: { message, type: "invalid_request_error", param: null, code: null, ...more } });

export const USE_RESPONSES = refusal(
  "Function tools with reasoning_effort are not supported for m in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
  { param: "reasoning_effort" },
);

export const thought = (id: string): ResponseOutputItem => ({
  ...{ type: "reasoning", id: `rs_${id}`, summary: [], content: [] },
  encrypted_content: `sealed-rs_${id}`,
});

export const message = (
  text: string,
  phase: "commentary" | "final_answer" = "final_answer",
): ResponseOutputItem => ({
  ...{ type: "message", id: `msg_${text.length}`, role: "assistant", status: "completed", phase },
  content: [{ type: "output_text", text, annotations: [] }],
});

export const call = (id: string, name: string, args: object = {}): ResponseOutputItem => ({
  ...{ type: "function_call", id: `fc_${id}`, status: "completed" },
  ...{ call_id: id, name, arguments: JSON.stringify(args) },
});

const USAGE = {
  ...{ input_tokens: 90, input_tokens_details: { cached_tokens: 64 } },
  ...{ output_tokens: 7, output_tokens_details: { reasoning_tokens: 5 }, total_tokens: 97 },
};

/** The events of a reply. It ends with `response.STATUS`, or with nothing. */
export function eventsOf(output: any[], status: string | null = "completed", more: object = {}): object[] {
  const streamed = output.flatMap((item, output_index) => {
    const isCall = item.type === "function_call";
    const whole: string = item.type === "message" ? item.content[0].text : (item.arguments ?? "");
    const type = isCall ? "response.function_call_arguments.delta" : "response.output_text.delta";
    const begun = { ...item, content: [], ...(isCall && { arguments: "" }), encrypted_content: undefined };
    return [
      { type: "response.output_item.added", output_index, item: begun },
      ...(whole.match(/.{1,4}/gs) ?? []).map((delta) => ({ type, output_index, item_id: item.id, delta })),
      { type: "response.output_item.done", output_index, item },
    ];
  });
  return [
    { type: "response.created", response: { status: "in_progress", output: [], error: null, usage: null } },
    ...streamed,
    ...(status
      ? [{ type: `response.${status}`, response: { status, output, error: null, usage: USAGE, ...more } }]
      : []),
  ];
}

export function streams(events: any[]): Turn {
  const framed = events.map(
    (each, sequence_number) =>
      `event: ${each.type}\ndata: ${JSON.stringify({ ...each, sequence_number })}\n\n`,
  );
  return {
    label: "streams",
    async send(response) {
      response.writeHead(200, { "content-type": "text/event-stream" }).end(framed.join(""));
    },
  };
}

export const gives = (...output: object[]): Turn => streams(eventsOf(output));

/** A provider with both APIs, which gives its turns in order on either. It refuses what OpenAI would on `/responses`. */
export async function startResponses(turns: Turn[]) {
  const requests: any[] = [];
  const paths: string[] = [];
  const violations: string[] = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const path = request.url!.replace("/v1/", "");
    requests.push(body);
    paths.push(path);
    const faults = path === "chat/completions" ? [] : [...faultsOf(body)];
    if (!["chat/completions", "responses"].includes(path)) faults.push(`Unknown route: ${path}`);
    if (request.headers.authorization !== `Bearer ${API_KEY}`) faults.push("Wrong API key");
    if (turns.length === 0) faults.push("Extra turn");
    violations.push(...faults);
    await (faults[0] ? refusal(faults[0]) : turns.shift()!).send(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
    expect([...violations, ...turns.map(({ label }) => `Unused turn: ${label}`)]).toEqual([]);
  });
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return { requests, paths, env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: API_KEY, OPENAI_MODEL: "m" } };
}

const FIELDS = {
  request:
    "model input instructions stream store include tools tool_choice parallel_tool_calls reasoning text temperature top_p max_output_tokens metadata prompt_cache_key service_tier truncation",
  tool: "type name description parameters strict",
  message: "type role content phase",
  reasoning: "type id summary encrypted_content",
  function_call: "type call_id name arguments",
  function_call_output: "type call_id output",
};

function* unknownFields(kind: string, value: object): Generator<string> {
  const known = FIELDS[kind]?.split(" ") ?? [];
  for (const field of Object.keys(value))
    if (!known.includes(field)) yield `Unknown parameter: ${kind}.${field}`;
}

function* faultsOf(request: any): Generator<string> {
  yield* unknownFields("request", request);
  if (!request.model || request.stream !== true) yield "It needs a model, and must stream";
  if (request.store !== false) yield "The conversation would be stored";
  if (request.max_output_tokens < 16) yield "max_output_tokens is below 16";
  if (request.tools?.length === 0) yield "tools is an empty array";
  for (const tool of request.tools ?? []) {
    yield* unknownFields("tool", tool);
    if (tool.type !== "function" || !/^[\w-]{1,64}$/.test(tool.name ?? "")) yield `Bad tool: ${tool.name}`;
    if (tool.strict !== false) yield `${tool.name} would be made strict`;
    yield* schemaFaults(tool.parameters);
  }
  const format = request.text?.format;
  if (format && !(format.type === "json_schema" && format.name && format.schema)) yield "Bad text.format";
  if (!request.input?.length) yield "input is empty";
  yield* itemFaults(request.input ?? []);
}

function* itemFaults(input: any[]): Generator<string> {
  const unanswered = new Set<string>();
  for (const [at, item] of input.entries()) {
    const { type = "message", role, content } = item;
    yield* unknownFields(type, item);
    if (type === "reasoning") {
      if (!Array.isArray(item.summary)) yield `input[${at}].summary is missing`;
      if (item.encrypted_content !== `sealed-${item.id}`) yield `${item.id} is not as it was given`;
      const next = input[at + 1];
      if (!["reasoning", "function_call"].includes(next?.type) && next?.role !== "assistant")
        yield `${item.id} came without its required following item`;
    } else if (type === "function_call") {
      if (!item.call_id || unanswered.has(item.call_id)) yield `input[${at}]: a missing or repeated call_id`;
      if (!isObjectText(item.arguments)) yield `input[${at}]: arguments are not a JSON object`;
      unanswered.add(item.call_id);
    } else if (type === "function_call_output") {
      if (!unanswered.delete(item.call_id)) yield `No tool call found for output ${item.call_id}`;
    } else if (role === "assistant") {
      if (item.type !== "message" || !content.trim()) yield `input[${at}]: a bad assistant message`;
      if (![undefined, "commentary", "final_answer"].includes(item.phase)) yield `input[${at}]: bad phase`;
    } else if (role !== "user" || item.phase) yield `input[${at}]: bad role`;
    else if (typeof content !== "string") yield* content.flatMap((part) => partFault(part) ?? []);
  }
  if (unanswered.size > 0) yield `No tool output found for function call ${[...unanswered]}`;
}

function partFault({ type, text, image_url: url, detail }: any): string | undefined {
  if (type === "input_text") return typeof text === "string" ? undefined : "A text part without text";
  return type === "input_image" && detail ? pictureFault(url) : `Bad content part: ${type}`;
}
