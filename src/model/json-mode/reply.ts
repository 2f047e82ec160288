import { AppError } from "../../runtime/errors.ts";
import type { Log } from "../../runtime/log.ts";
import type { ModelCall, ModelMessage, ModelReply, ModelRequest, ToolSpec } from "../model.ts";
import type { Turn, TurnRequest } from "../provider.ts";
import type { View } from "../reasoning/visible-text.ts";
import { newCallId, parseObject, portableTools } from "../request.ts";
import { proseView, type Reading, readCall } from "./calls.ts";
import { grammarFor, REPLY, replyView } from "./grammar.ts";
import { correctionPrompt, MISTAKES } from "./prompt.ts";
import { transcriptOf } from "./transcript.ts";

/** The name of the tool that chooses a skill, which a small model needs help with. */
export type Routing = { choose: string };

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
  const held = grammar && knowsOfCalls;
  const offered = request.tools.filter(({ shortcut }) => !shortcut);
  const tools = portableTools(held ? [...offered, REPLY] : offered, (own) => own);
  const replySchema = held ? grammarFor(callableNow(tools, request, routing)) : undefined;
  const messages = transcriptOf(request, { tools, held, chooser: routing?.choose });
  const answerView = (): View => {
    const [reply, prose] = [replyView(), proseView()];
    return (piece) => (held && reply(piece)) || prose(piece);
  };
  const newView = knowsOfCalls ? answerView : undefined;

  for (let corrections = 0; ; corrections++) {
    const { leaked, ...reply } = await ask({ ...request, messages, tools: [], newView, replySchema });
    if (!knowsOfCalls && !leaked) return reply;

    const reading = leaked ? readLeaked(leaked, knowsOfCalls) : readCall(reply.content);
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

/** The markup of a native call is never an answer. */
function readLeaked(text: string, mayCall: boolean): Reading {
  const reading = readCall(text);
  return mayCall && reading.kind === "call" ? reading : { kind: "broken", mistake: "not_alone" };
}

/** A small model would go on repeating a call, and would answer from its imagination where it should look something up. */
function callableNow(
  tools: readonly ToolSpec[],
  { messages, examples = [] }: ModelRequest,
  routing: Routing | undefined,
): ToolSpec[] {
  const calls = answeredCalls(messages.slice(messages.findLastIndex(({ role }) => role === "user") + 1));
  // A call that was turned back and sent again has another result the second time.
  const barred = calls
    .filter(({ name, arguments: args, result }, at) => {
      const before = calls[at - 1];
      return before?.name === name && before.arguments === args && result.startsWith(before.result);
    })
    .map(({ name }) => name);
  const hasJustChosen = calls.length > 0 && calls.every(({ name }) => name === routing?.choose);
  const alwaysCalls =
    examples.length > 0 &&
    examples.every(({ before = [], reply }) => before.length > 0 || typeof reply !== "string");
  // A trigger's run, which cannot choose again, may have nothing to say.
  const mayChoose = tools.some(({ name }) => name === routing?.choose);
  if (hasJustChosen && alwaysCalls && mayChoose) barred.push(REPLY.name);
  return tools.filter(({ name }) => !barred.includes(name));
}

function answeredCalls(messages: readonly ModelMessage[]): (ModelCall & { result: string })[] {
  const results = messages.filter(({ role }) => role === "tool");
  return messages
    .flatMap((message) => (message.role === "assistant" ? message.calls : []))
    .map((call, at) => ({ ...call, result: results[at]?.content ?? "" }));
}
