import type { Model, ModelMessage, ModelReply, ToolSpec } from "../model/model.ts";
import type { TurnRequest } from "../model/provider.ts";
import { parseObject } from "../model/request.ts";
import type { Language } from "../text/language.ts";

// Every word here is paid for nine times, and a slow model reads about 30 tokens a second.

const toolOf = (name: string, description: string, argument: string): ToolSpec => ({
  name,
  description,
  parameters: { type: "object", properties: { [argument]: { type: "string" } }, required: [argument] },
});
const STOCK = toolOf("get_stock", "How many of a part are left.", "part");
const TOOLS = [toolOf("get_price", "What a part costs.", "part"), STOCK];
const SYSTEM: ModelMessage = { role: "system", content: "Answer briefly. Take facts from tools." };
const [PART, LEFT] = ["B-417", 362];
const SAID = {
  en: { question: `How many ${PART} do we have?`, smallTalk: "Good morning!" },
  zh: { question: `${PART} 还剩多少？`, smallTalk: "早上好！" },
};

export const PROBES = 4;

interface Probed {
  calledRightTool: boolean;
  /** What it did wrong, for each probe that it missed. */
  missed: string[];
}

/** Makes three short requests. @throws as `Model.reply` does. */
export async function runProbes(model: Model, language: Language, signal: AbortSignal): Promise<Probed> {
  const { question, smallTalk } = SAID[language];
  const ask = (content: string, ...after: ModelMessage[]): Promise<ModelReply> =>
    model.reply({ messages: [SYSTEM, { role: "user", content }, ...after], tools: TOOLS, signal });
  const lookUp = { id: "c0000001a", name: STOCK.name, arguments: JSON.stringify({ part: PART }) };

  const [call] = (await ask(question)).calls;
  const answer = await ask(
    question,
    { role: "assistant", content: "", calls: [lookUp] },
    { role: "tool", callId: lookUp.id, content: JSON.stringify({ left: LEFT }) },
  );
  const greeting = await ask(smallTalk);
  const calledRightTool = call?.name === STOCK.name;
  const missed = [
    !calledRightTool && (call ? "wrong tool" : "no call"),
    parseObject(call?.arguments ?? "")?.part !== PART && (call ? "wrong arguments" : "no arguments"),
    (answer.calls.length > 0 || !answer.content.includes(`${LEFT}`)) && "result not used",
    greeting.calls.length > 0
      ? "a call for small talk"
      : greeting.content === "" && "no answer to small talk",
  ].filter((miss) => miss !== false);
  return { calledRightTool, missed };
}

/** The word is in the schema alone, so a model writes it only if its server holds it to that. */
export async function keepsToSchema(native: Model, signal: AbortSignal): Promise<boolean> {
  const properties = { word: { type: "string", enum: ["heron"] } };
  const request: TurnRequest = {
    messages: [{ role: "user", content: "Name one colour, in JSON." }],
    tools: [],
    replySchema: { type: "object", properties, required: ["word"], additionalProperties: false },
    signal,
  };
  return parseObject((await native.reply(request)).content)?.word === "heron";
}
