import type { JsonObject } from "../../json/json.ts";
import type { Example, ModelCall, ModelMessage, ModelPicture, ModelRequest, ToolSpec } from "../model.ts";
import { parseObject, replayed } from "../request.ts";
import { REPLY } from "./grammar.ts";
import { EXAMPLES_BEGIN, EXAMPLES_END, OPENING, resultPrompt, toolsPrompt } from "./prompt.ts";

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
export function transcriptOf({ messages, examples = [] }: ModelRequest, style: Style): ModelMessage[] {
  const opening = messages.findIndex(({ role }) => role !== "system");
  const system = messages.slice(0, opening < 0 ? undefined : opening);
  const steady = system.slice(0, 1).map((first): ModelMessage => {
    const shorter = examples.length > 0 && first.role === "system" && first.besideExamples;
    return { role: "system", content: shorter || first.content };
  });
  const changing = system.slice(1);
  if (style.tools.length > 0) steady.push({ role: "system", content: toolsPrompt(style.tools, style.held) });
  const conversation = asText(messages.slice(system.length), style);
  if (examples.length === 0) return [...steady, ...changing, ...alternating(conversation)];
  const setting = [EXAMPLES_END, ...changing.map(({ content }) => content)].map(fromUser);
  return [...steady, ...alternating([...rehearsal(examples, style), ...setting, ...conversation])];
}

function rehearsal(examples: readonly Example[], style: Style): Plain[] {
  const exchanges = examples.flatMap(({ message, before = [], reply }): Plain[] => [
    fromUser(message),
    ...before.flatMap(({ tool, args, result }) => [called(tool, args), fromUser(resultPrompt(tool, result))]),
    typeof reply === "string" ? answer(reply, style) : called(reply.tool, reply.args),
  ]);
  return [fromUser(EXAMPLES_BEGIN), ...exchanges];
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

function answer(text: string, { held }: Style): Plain {
  return held ? called(REPLY.name, { text }) : { role: "assistant", content: text };
}

function called(tool: string, args: JsonObject | string): Plain {
  const written = typeof args === "string" ? args : JSON.stringify(args);
  return { role: "assistant", content: `{"tool": ${JSON.stringify(tool)}, "args": ${written}}` };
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
