import type { Example, ModelCall, ModelMessage, ModelRequest, ToolSpec } from "../model.ts";
import { REPLY } from "./grammar.ts";

type Answered = ModelCall & { result: string };

/** What a grammar admits now. A small model would repeat a call, skip a step, or answer from its imagination. */
export function callableNow(
  tools: readonly ToolSpec[],
  { messages, examples = [] }: ModelRequest,
  chooser: string | undefined,
): ToolSpec[] {
  const calls = answeredCalls(messages.slice(messages.findLastIndex(({ role }) => role === "user") + 1));
  const made = answeredCalls(messages).map(({ name }) => name);
  const steps = examples.map(stepsOf);
  const barred = repeated(calls);
  // Examples say nothing of the order once a run has left them, as when it corrects a card.
  if (calls.every(({ name }) => name === chooser || steps.flat().includes(name)))
    barred.push(...tools.map(({ name }) => name).filter((name) => isPremature(name, steps, made)));

  const hasJustChosen = calls.length > 0 && calls.every(({ name }) => name === chooser);
  const alwaysCalls = steps.length > 0 && steps.every(({ length }) => length > 0);
  // A trigger's run, which cannot choose again, may have nothing to say.
  const mayChoose = tools.some(({ name }) => name === chooser);
  if (hasJustChosen && alwaysCalls && mayChoose) barred.push(REPLY.name);
  return tools.filter(({ name }) => !barred.includes(name));
}

/** Whether the examples take a note on a result of the tool that has just answered. */
export function needsNote({ messages, examples = [] }: ModelRequest): boolean {
  const last = messages.at(-1)?.role === "tool" ? answeredCalls(messages).at(-1) : undefined;
  return examples.some(({ before = [] }) => before.some(({ tool, note }) => note && tool === last?.name));
}

/** A call that was turned back and sent again has another result the second time. */
function repeated(calls: readonly Answered[]): string[] {
  return calls
    .filter(({ name, arguments: args, result }, at) => {
      const before = calls[at - 1];
      return before?.name === name && before.arguments === args && result.startsWith(before.result);
    })
    .map(({ name }) => name);
}

/** Whether the examples use this tool only after others, of which the conversation has called none. */
function isPremature(tool: string, steps: readonly string[][], made: readonly string[]): boolean {
  const leaders = steps.filter((each) => each.includes(tool)).map((each) => each[each.indexOf(tool) - 1]);
  return leaders.length > 1 && leaders.every((leader) => leader !== undefined && !made.includes(leader));
}

function stepsOf({ before = [], reply }: Example): string[] {
  return [...before, ...(typeof reply === "string" ? [] : [reply])].map(({ tool }) => tool);
}

function answeredCalls(messages: readonly ModelMessage[]): Answered[] {
  const results = messages.filter(({ role }) => role === "tool");
  return messages
    .flatMap((message) => (message.role === "assistant" ? message.calls : []))
    .map((call, at) => ({ ...call, result: results[at]?.content ?? "" }));
}
