import { isDeepStrictEqual } from "node:util";
import { copyJson } from "../../json/json.ts";
import type { Wait } from "../../store/records/wait.ts";
import type { Language } from "../../text/language.ts";
import { type Ask, askWith, type Posed, valuesOf } from "../../tools/question.ts";
import { ToolError } from "../../tools/tool.ts";

// A tool asks by replay. A question with no answer ends the attempt and holds the call, and the tool is
// later run again from its start. So nothing but rows has to outlive a restart.

/** The attempt came to a question that has no answer yet. */
export class Unanswered extends ToolError {
  constructor(readonly posed: Posed) {
    super(
      `The tool has a question, and it is too late to ask it: ${posed.question}`,
      "Make the request again.",
    );
  }
}

/**
 * Runs one attempt with the answers in a call's waits.
 *
 * @throws `Unanswered` if it asked anything else, even when the tool caught that and went on.
 */
export async function replaying<T>(
  waits: readonly Pick<Wait, "args" | "answer">[],
  { conceal, language }: { conceal(text: string): string; language: Language },
  attempt: (ask: Ask) => Promise<T>,
): Promise<T> {
  const unused = waits.filter(({ answer }) => answer);
  let unanswered: Unanswered | undefined;
  const ask = askWith((asked) => {
    const posed = concealed(asked, conceal);
    // By the question and not by its place, since a later attempt may have less to ask.
    const index = unused.findIndex(({ args }) => isDeepStrictEqual(args, posed));
    const answer = index >= 0 && unused.splice(index, 1)[0]?.answer;
    if (answer) return valuesOf(asked, answer);
    unanswered ??= new Unanswered(posed);
    throw unanswered;
  }, language);
  const result = await attempt(ask).catch((error: unknown) => Promise.reject(unanswered ?? error));
  if (unanswered) throw unanswered;
  return result;
}

/** As it may be shown, since a tool's question may quote what it has fetched. It no longer holds the true values. */
export function concealed(posed: Posed, conceal: (text: string) => string): Posed {
  const { fields, ...rest } = reworded(posed, conceal);
  return copyJson({
    ...rest,
    fields: fields.map(({ defaultLabel, default: given, ...field }) => ({
      ...field,
      default: field.type === "text" && given !== undefined ? (defaultLabel ?? conceal(`${given}`)) : given,
      choices: field.choices.map(({ value, label }) => ({ value: conceal(value), label })),
    })),
  });
}

/** Changes its words, and none of the values that an answer gives. */
export function reworded(posed: Posed, reword: (text: string) => string): Posed {
  return copyJson({
    ...posed,
    question: reword(posed.question),
    fields: posed.fields.map((field) => ({
      ...field,
      label: reword(field.label),
      description: field.description && reword(field.description),
      defaultLabel: field.defaultLabel && reword(field.defaultLabel),
      choices: field.choices.map((choice) => ({ ...choice, label: reword(choice.label) })),
    })),
  });
}
