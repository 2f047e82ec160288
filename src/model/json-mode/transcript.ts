import type { JsonObject } from "../../json/json.ts";
import type {
  Example,
  ExampleStep,
  ModelCall,
  ModelMessage,
  ModelPicture,
  ModelRequest,
  ToolSpec,
} from "../model.ts";
import { parseObject, replayed } from "../request.ts";
import { REPLY } from "./grammar.ts";
import {
  argumentsOf,
  EXAMPLES_BEGIN,
  EXAMPLES_END,
  moreToolsPrompt,
  OPENING,
  resultPrompt,
  toolsPrompt,
} from "./prompt.ts";

type Plain = { role: "user" | "assistant"; content: string; pictures?: readonly ModelPicture[] };

interface Style {
  tools: readonly ToolSpec[];
  /** Every reply is a call, and so is an answer. */
  held: boolean;
  /** The tool that chooses a skill. */
  chooser: string | undefined;
}

/**
 * A request as plain turns. The first system message, the tools and the examples are the same for everyone, so they
 * come before the later system messages, and a server reads them only once.
 */
export function transcriptOf(request: ModelRequest, style: Style): ModelMessage[] {
  const { messages, examples = [] } = request;
  const opening = messages.findIndex(({ role }) => role !== "system");
  const system = messages.slice(0, opening < 0 ? undefined : opening);
  const steady = system.slice(0, 1).map((first): ModelMessage => {
    const shorter = examples.length > 0 && first.role === "system" && first.besideExamples;
    return { role: "system", content: shorter || first.content };
  });
  const changing = system.slice(1);
  const passing = request.tools.filter((tool) => tool.passing && examples.length > 0).map(({ name }) => name);
  const early = style.tools.filter(({ name }) => !passing.includes(name));
  const late = style.tools.filter(({ name }) => passing.includes(name));
  if (style.tools.length > 0) steady.push({ role: "system", content: toolsPrompt(early, style.held) });
  if (late.length > 0) changing.unshift({ role: "system", content: moreToolsPrompt(late) });
  const conversation = asText(messages.slice(system.length), style);
  if (examples.length === 0) return [...steady, ...changing, ...alternating(conversation)];
  const rehearsal = [fromUser(EXAMPLES_BEGIN), ...examples.flatMap((example) => rehearsed(example, style))];
  const setting = [EXAMPLES_END, ...changing.map(({ content }) => content)].map(fromUser);
  return [...steady, ...alternating([...rehearsal, ...setting, ...conversation])];
}

function rehearsed({ message, before = [], reply }: Example, style: Style): Plain[] {
  const noteBefore = (at: number): string | undefined => (style.held ? before[at - 1]?.note : undefined);
  const step = ({ tool, args }: ExampleStep, at: number): Plain =>
    called(tool, requiredFirst(tool, args, style), noteBefore(at));
  return [
    fromUser(message),
    ...before.flatMap((call, at) => [step(call, at), fromUser(resultPrompt(call.tool, call.result))]),
    typeof reply === "string" ? answer(reply, style, noteBefore(before.length)) : step(reply, before.length),
  ];
}

/** A grammar admits them in no other place. */
function requiredFirst(tool: string, args: JsonObject, { tools }: Style): JsonObject {
  const { parameters = {} } = tools.find(({ name }) => name === tool) ?? {};
  const first = argumentsOf(parameters).filter(({ name, required }) => required && name in args);
  return { ...Object.fromEntries(first.map(({ name }) => [name, null])), ...args };
}

/** Each call is a reply of its own, with no text beside it, since a model imitates its history. */
function asText(messages: readonly ModelMessage[], style: Style): Plain[] {
  let open: readonly ModelCall[] = [];
  return messages.flatMap((message): Plain[] => {
    const { content } = message;
    if (message.role === "system") return [fromUser(content)];
    if (message.role === "user") return [message];
    if (message.role === "assistant") {
      open = message.calls;
      return open.length === 0 && content.trim() ? [answer(content, style)] : [];
    }
    const call = open.find(({ id }) => id === message.callId);
    // The system message says which skill was chosen, and a model that saw the choice would make it again.
    if (!call || (call.name === style.chooser && !parseObject(content)?.error)) return [];
    return [called(call.name, replayed(call)), fromUser(resultPrompt(call.name, content))];
  });
}

function fromUser(content: string): Plain {
  return { role: "user", content };
}

function answer(text: string, { held }: Style, note?: string): Plain {
  return held ? called(REPLY.name, { text }, note) : { role: "assistant", content: text };
}

function called(tool: string, args: JsonObject | string, note?: string): Plain {
  const written = typeof args === "string" ? args : JSON.stringify(args);
  const noted = note ? `"note": ${JSON.stringify(note)}, ` : "";
  return { role: "assistant", content: `{${noted}"tool": ${JSON.stringify(tool)}, "args": ${written}}` };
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
