import type { Json } from "../json/json.ts";
import { nobodyToAsk, type Question } from "./question.ts";
import { ToolError } from "./tool.ts";

/**
 * Thrown from `run` by a tool that did nothing, and cannot go on without answers. In a chat its call waits for them,
 * and the tool is then run again with `context.answered`. For a write they pass the gate first.
 */
export class AnswersNeeded extends ToolError {
  constructor(
    /** They are asked one after another. One with `fields: []` asks only for a yes. */
    readonly questions: Record<string, Question>,
    /** Stored as it is, shown to nobody, and given back with the answers. */
    readonly state?: Json,
  ) {
    const asked = Object.values(questions).map(({ question }) => question);
    super(...nobodyToAsk({ question: asked.join(" "), fields: [] }));
  }
}

/** By its members, since a plugin may import another copy of this package. */
export function isAnswersNeeded(error: unknown): error is AnswersNeeded {
  return error instanceof Error && error.name === "ToolError" && "questions" in error;
}
