import type { Example, ExampleStep, ModelCall, ModelMessage, ModelRequest, ToolSpec } from "../model.ts";
import { REPLY } from "./grammar.ts";

type Answered = ModelCall & { result: string };

/** Such as `ORD-2041`. */
const RECORD_NUMBER = /^\p{L}+-?\d+$/u;

/** What a grammar admits now. A small model would repeat a call, skip a step, or make up a number or an answer. */
export function callableNow(
  tools: readonly ToolSpec[],
  { messages, examples = [] }: ModelRequest,
  chooser: string | undefined,
): ToolSpec[] {
  const calls = callsForLastMessage(messages);
  const made = answeredCalls(messages).map(({ name }) => name);
  const steps = examples.map((example) => callsIn(example).map(({ tool }) => tool));
  const barred = repeated(calls);
  // Examples say nothing of the order once a run has left them, as when it corrects a card.
  if (calls.every(({ name }) => name === chooser || steps.flat().includes(name)))
    barred.push(...tools.map(({ name }) => name).filter((name) => isPremature(name, steps, made)));
  if (!messages.some(mayHoldNumber)) barred.push(...needingNumbers(examples));

  const hasJustChosen = calls.length > 0 && calls.every(({ name }) => name === chooser);
  const alwaysCalls = steps.length > 0 && steps.every(({ length }) => length > 0);
  // A trigger's run, which cannot choose again, may have nothing to say.
  const mayChoose = tools.some(({ name }) => name === chooser);
  if (hasJustChosen && alwaysCalls && mayChoose) barred.push(REPLY.name);
  return tools.filter(({ name }) => !barred.includes(name));
}

/** Whether the examples take a note on a result of the tool that has just answered. */
export function needsNote({ messages, examples = [] }: ModelRequest): boolean {
  const last = callsForLastMessage(messages).at(-1);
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

function mayHoldNumber(message: ModelMessage): boolean {
  return message.role !== "system" && (/\p{Nd}/u.test(message.content) || "pictures" in message);
}

/** The tools that two or more examples call, always with a record's number. */
function needingNumbers(examples: readonly Example[]): string[] {
  const calls = examples.flatMap(callsIn);
  return calls
    .map(({ tool }) => tool)
    .filter((name) => {
      const own = calls.filter(({ tool }) => tool === name);
      return (
        own.length > 1 &&
        own.every(({ args }) => Object.values(args).some((value) => RECORD_NUMBER.test(`${value}`)))
      );
    });
}

function callsIn({ before = [], reply }: Example): ExampleStep[] {
  return [...before, ...(typeof reply === "string" ? [] : [reply])];
}

/** A user's message that follows a result only carries that result's pictures. */
function callsForLastMessage(messages: readonly ModelMessage[]): Answered[] {
  const last = messages.findLastIndex(({ role }, at) => role === "user" && messages[at - 1]?.role !== "tool");
  return answeredCalls(messages.slice(last + 1));
}

function answeredCalls(messages: readonly ModelMessage[]): Answered[] {
  const results = messages.filter(({ role }) => role === "tool");
  return messages
    .flatMap((message) => (message.role === "assistant" ? message.calls : []))
    .map((call, at) => ({ ...call, result: results[at]?.content ?? "" }));
}
