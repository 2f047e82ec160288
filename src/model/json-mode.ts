import { AppError } from "../core/errors.ts";
import type { Log } from "../core/log.ts";
import type { ModelCall, ModelMessage, ModelReply, ModelRequest } from "../core/model.ts";
import { newCallId } from "./assembly.ts";
import { beforeAnyCall, readCall } from "./json-calls.ts";
import { correctionPrompt, MISTAKES, OPENING, resultPrompt, toolsPrompt } from "./json-prompt.ts";
import { isObjectText, sortedTools } from "./request.ts";
import { portableSchema } from "./schema.ts";

/** `leaked` is what the model wrote, when that holds the markup of a native call. */
export type Turn = ModelReply & { leaked?: string };

type Plain = { role: "user" | "assistant"; content: string };

const CORRECTIONS = 2;

/** One turn of a model without function calling. Its caller sees the same calls as from any other. */
export async function replyInJson(
  request: ModelRequest,
  ask: (request: ModelRequest) => Promise<Turn>,
  name: string,
  log: Log,
): Promise<ModelReply> {
  const knowsOfCalls = request.tools.length > 0 || request.messages.some(({ role }) => role === "tool");
  const messages = [...systemOf(request), ...alternating(asText(request.messages))];
  const usage = { input: 0, output: 0 };
  const onText = (text: string): void => request.onText?.(knowsOfCalls ? beforeAnyCall(text) : text);

  for (let corrections = 0; ; corrections++) {
    const { leaked, ...turn } = await ask({ ...request, messages, tools: [], onText });
    usage.input += turn.usage.input;
    usage.output += turn.usage.output;
    const reply = { ...turn, usage };
    if (!knowsOfCalls && !leaked) return reply;

    const reading = leaked ? ({ kind: "broken", mistake: "not_alone" } as const) : readCall(reply.content);
    if (reading.kind === "answer") return reply;
    if (reply.cutShort) return { ...reply, content: beforeAnyCall(reply.content) };
    if (reading.kind === "call") {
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
function systemOf({ messages, tools }: ModelRequest): ModelMessage[] {
  const system = messages.filter(({ role }) => role === "system");
  if (tools.length === 0) return system;
  const specs = sortedTools(tools).map((tool) => ({ ...tool, parameters: portableSchema(tool.parameters) }));
  return system.toSpliced(1, 0, { role: "system", content: toolsPrompt(specs) });
}

/** Each call is a reply of its own, with no text beside it, since a model imitates its history. */
function asText(messages: readonly ModelMessage[]): Plain[] {
  let open: readonly ModelCall[] = [];
  return messages.flatMap((message): Plain[] => {
    const { role, content } = message;
    if (role === "system") return [];
    if (role === "user") return [{ role, content }];
    if (message.role === "assistant") {
      open = message.calls;
      return open.length === 0 && content.trim() ? [{ role: "assistant", content }] : [];
    }
    const call = open.find(({ id }) => "callId" in message && id === message.callId);
    if (!call) return [];
    const args = isObjectText(call.arguments) ? call.arguments : "{}";
    return [
      { role: "assistant", content: `{"tool": ${JSON.stringify(call.name)}, "args": ${args}}` },
      { role: "user", content: resultPrompt(call.name, content) },
    ];
  });
}

function alternating(messages: readonly Plain[]): ModelMessage[] {
  const merged: Plain[] = messages[0]?.role === "assistant" ? [{ role: "user", content: OPENING }] : [];
  for (const message of messages) {
    const last = merged.at(-1);
    if (last?.role === message.role) last.content += `\n\n${message.content}`;
    else merged.push({ ...message });
  }
  return merged.map(({ role, content }) =>
    role === "user" ? { role, content } : { role, content, calls: [] },
  );
}
