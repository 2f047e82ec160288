import { AppError } from "../../runtime/errors.ts";
import type { Log } from "../../runtime/log.ts";
import type { ModelCall, ModelMessage, ModelPicture, ModelReply, ModelRequest, ToolSpec } from "../model.ts";
import type { Turn, TurnRequest } from "../provider.ts";
import type { View } from "../reasoning/visible-text.ts";
import { newCallId, parseObject, portableTools, replayed } from "../request.ts";
import { proseView, readCall } from "./calls.ts";
import { grammarFor, REPLY, replyView } from "./grammar.ts";
import {
  correctionPrompt,
  EXAMPLES_BEGIN,
  examplesEnd,
  MISTAKES,
  OPENING,
  resultPrompt,
  toolsPrompt,
} from "./prompt.ts";

/** The names of the tools that choose a skill and search for one, which a small model needs help with. */
export type Routing = { choose: string; search: string };

type Plain = { role: "user" | "assistant"; content: string; pictures?: readonly ModelPicture[] };

const CORRECTIONS = 2;

interface JsonMode {
  name: string;
  /** Whether the server can hold a reply to a schema. */
  grammar: boolean;
  routing: Routing | undefined;
  ask(request: TurnRequest): Promise<Turn>;
  log: Log;
}

/** One turn of a model without function calling. Its caller sees the same calls as from any other. */
export async function replyInJson(
  request: ModelRequest,
  { name, grammar, routing, ask, log }: JsonMode,
): Promise<ModelReply> {
  const knowsOfCalls = request.tools.length > 0 || request.messages.some(({ role }) => role === "tool");
  // Choosing a skill is taught by examples, which answer small talk in plain text.
  const held =
    grammar && request.tools.some(({ name }) => name !== routing?.choose && name !== routing?.search);
  const tools = portableTools(held ? [...request.tools, REPLY] : request.tools, (own) => own);
  const replySchema = held ? grammarFor(callableNow(tools, request.messages, routing)) : undefined;
  const messages = [
    ...systemOf(request.messages, tools),
    ...alternating([...rehearsal(request), ...asText(request.messages, routing)]),
  ];
  const usage = { input: 0, output: 0 };
  const answerView = (): View => {
    const [reply, prose] = [replyView(), proseView()];
    return (piece) => (held && reply(piece)) || prose(piece);
  };
  const newView = knowsOfCalls ? answerView : undefined;

  for (let corrections = 0; ; corrections++) {
    const { leaked, ...turn } = await ask({ ...request, messages, tools: [], newView, replySchema });
    usage.input += turn.usage.input;
    usage.output += turn.usage.output;
    const reply = { ...turn, usage };
    if (!knowsOfCalls && !leaked) return reply;

    const reading = leaked ? ({ kind: "broken", mistake: "not_alone" } as const) : readCall(reply.content);
    if (reading.kind === "answer") return reply;
    if (reply.cutShort) return { ...reply, content: answerView()(reply.content) };
    if (reading.kind === "call") {
      if (held && reading.name === REPLY.name)
        return { ...reply, content: String(parseObject(reading.arguments)?.text ?? "") };
      const call = { id: newCallId(), name: reading.name, arguments: reading.arguments };
      return { ...reply, content: "", calls: [call] };
    }
    const { mistake } = reading;
    if (corrections === CORRECTIONS) {
      const what = `${name} wrote a call that cannot be run, ${CORRECTIONS + 1} times: ${MISTAKES[mistake]}.`;
      throw new AppError("model_failed", `${what} Try again, or use a stronger model.`);
    }
    log.warn({ mistake }, "asking the model to mend its call");
    request.onText?.("");
    messages.push(
      { role: "assistant", content: leaked ?? reply.content, calls: [] },
      { role: "user", content: correctionPrompt(mistake) },
    );
  }
}

/** The tools follow the first system message, so that what a later one says of the day or the person spoils no cache. */
function systemOf(messages: readonly ModelMessage[], tools: readonly ToolSpec[]): ModelMessage[] {
  const system = messages.filter(({ role }) => role === "system");
  if (tools.length === 0) return system;
  return system.toSpliced(1, 0, { role: "system", content: toolsPrompt(tools) });
}

/** A small model would keep choosing its skill again, so it may switch only for a new message, or after a search. */
function callableNow(
  tools: readonly ToolSpec[],
  messages: readonly ModelMessage[],
  routing?: Routing,
): ToolSpec[] {
  const last = messages.findLast(({ role }) => role !== "tool");
  const choosing = last?.role !== "assistant" || last.calls.some(({ name }) => name === routing?.search);
  return tools.filter(({ name }) => name !== routing?.choose || choosing);
}

function rehearsal({ examples = [] }: ModelRequest): Plain[] {
  const [chooser] = examples.flatMap(({ reply }) => (typeof reply === "string" ? [] : reply.tool));
  if (!chooser) return [];
  const exchanges = examples.flatMap(({ message, reply }): Plain[] => [
    { role: "user", content: message },
    {
      role: "assistant",
      content: typeof reply === "string" ? reply : callText(reply.tool, JSON.stringify(reply.args)),
    },
  ]);
  return [...EXAMPLES_BEGIN, ...exchanges, ...examplesEnd(chooser)];
}

function callText(tool: string, args: string): string {
  return `{"tool": ${JSON.stringify(tool)}, "args": ${args}}`;
}

/** Each call is a reply of its own, with no text beside it, since a model imitates its history. */
function asText(messages: readonly ModelMessage[], routing?: Routing): Plain[] {
  let open: readonly ModelCall[] = [];
  return messages.flatMap((message): Plain[] => {
    const { role, content } = message;
    if (role === "system") return [];
    if (message.role === "user") return [message];
    if (message.role === "assistant") {
      open = message.calls;
      return open.length === 0 && content.trim() ? [{ role: "assistant", content }] : [];
    }
    const call = open.find(({ id }) => "callId" in message && id === message.callId);
    if (!call) return [];
    // A switch's result is Deskhand's own words, and needs no frame.
    const result = call.name === routing?.choose ? content : resultPrompt(call.name, content);
    return [
      { role: "assistant", content: callText(call.name, replayed(call)) },
      { role: "user", content: result },
    ];
  });
}

function alternating(messages: readonly Plain[]): ModelMessage[] {
  const merged: Plain[] = messages[0]?.role === "assistant" ? [{ role: "user", content: OPENING }] : [];
  for (const message of messages) {
    const last = merged.at(-1);
    if (last?.role === message.role) {
      last.content += `\n\n${message.content}`;
      if (message.pictures) last.pictures = [...(last.pictures ?? []), ...message.pictures];
    } else merged.push({ ...message });
  }
  return merged.map(({ role, ...said }) =>
    role === "user" ? { role, ...said } : { role, content: said.content, calls: [] },
  );
}
