import { parseOutside } from "../../json/outside.ts";
import { AppError } from "../../runtime/errors.ts";
import type { Log } from "../../runtime/log.ts";
import type { ModelReply, ModelRequest } from "../model.ts";
import type { Turn, TurnRequest } from "../provider.ts";
import type { View } from "../reasoning/visible-text.ts";
import { newCallId, parseObject, portableTools } from "../request.ts";
import { callableNow, needsNote } from "./callable.ts";
import { proseView, type Reading, readCall } from "./calls.ts";
import { grammarFor, REPLY, replyView, withoutNote } from "./grammar.ts";
import { correctionPrompt, MISTAKES } from "./prompt.ts";
import { askToSort } from "./sort.ts";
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
export async function replyInJson(request: ModelRequest, mode: JsonMode): Promise<ModelReply> {
  const { grammar, routing, ask } = mode;
  if (!grammar || !routing || !request.sorting) return callOrAnswer(request, mode);
  const sorting = request.sorting();
  const turn = await askToSort(sorting, request, ask);
  if (!turn) return callOrAnswer(request, mode);
  // A server that ignores the schema may give a whole call.
  if (readCall(turn.content).kind === "call") return callOrAnswer(request, mode, turn);
  const named = parseOutside(turn.content);
  if (named !== sorting.active && sorting.names.some((name) => name === named)) {
    const call = { id: newCallId(), name: routing.choose, arguments: JSON.stringify({ name: named }) };
    return { content: "", calls: [call], cutShort: false, usage: turn.usage };
  }
  if (named !== sorting.none || sorting.active) return callOrAnswer(request, mode);
  const tools = request.tools.filter(({ name }) => name !== routing.choose);
  return callOrAnswer({ ...request, tools, examples: [] }, mode);
}

async function callOrAnswer(
  request: ModelRequest,
  { name, grammar, routing, ask, log }: JsonMode,
  given?: Turn,
): Promise<ModelReply> {
  const knowsOfCalls = request.tools.length > 0 || request.messages.some(({ role }) => role === "tool");
  const held = grammar && knowsOfCalls;
  const offered = request.tools.filter(({ shortcut }) => !shortcut);
  const tools = portableTools(held ? [...offered, REPLY] : offered, (own) => own);
  const replySchema = held
    ? grammarFor(callableNow(tools, request, routing?.choose), needsNote(request))
    : undefined;
  const messages = transcriptOf(request, { tools, held, chooser: routing?.choose });
  const answerView = (): View => {
    const [reply, prose] = [replyView(), proseView()];
    return (piece) => (held && reply(piece)) || prose(piece);
  };
  const newView = knowsOfCalls ? answerView : undefined;

  for (let corrections = 0; ; corrections++) {
    const { leaked, ...reply } =
      (corrections === 0 && given) || (await ask({ ...request, messages, tools: [], newView, replySchema }));
    if (!knowsOfCalls && !leaked) return reply;

    const reading = leaked
      ? readLeaked(leaked, knowsOfCalls)
      : readCall(held ? withoutNote(reply.content) : reply.content);
    // The start of a note reads as no call.
    const isObject = reading.kind !== "answer" || (held && reply.content.trimStart().startsWith("{"));
    if (reply.cutShort && isObject) return { ...reply, content: answerView()(reply.content) };
    if (reading.kind === "answer") return reply;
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
