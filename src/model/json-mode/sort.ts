import { hasCode } from "../../runtime/errors.ts";
import type { ModelMessage, Sorting } from "../model.ts";
import type { Turn, TurnRequest } from "../provider.ts";

/**
 * Asks for a skill's name alone. That takes a few tokens where a call takes twenty, and a small model is right more often.
 *
 * @returns nothing if the examples do not fit the model's context.
 */
export async function askToSort(
  { instructions, examples, message, names, none }: Sorting,
  request: TurnRequest,
  ask: (request: TurnRequest) => Promise<Turn>,
): Promise<Turn | undefined> {
  const messages: ModelMessage[] = [
    { role: "system", content: instructions },
    ...examples.flatMap((example): ModelMessage[] => [
      { role: "user", content: example.message },
      { role: "assistant", content: JSON.stringify(example.name), calls: [] },
    ]),
    { role: "user", content: message },
  ];
  const replySchema = { type: "string", enum: [...names, none] };
  try {
    return await ask({ ...request, messages, tools: [], replySchema, onText: undefined });
  } catch (error) {
    if (hasCode(error, "model_overflow")) return undefined;
    throw error;
  }
}
