import { messageOf } from "../runtime/errors.ts";
import { withAsk } from "./context.ts";
import { ASK_USER } from "./own-names.ts";
import { pose, type QuestionField } from "./question.ts";
import { type Tool, ToolError } from "./tool.ts";

const text = { type: "string" };
const choices = { type: "array", items: text };

/** How a model or a workflow asks. Its spec goes with every turn under a skill, so it names only what a model needs. */
export const askUser: Tool = {
  name: ASK_USER,
  description:
    "Ask the person for something missing or ambiguous, and wait for the answer. Give choices, or fields for a small form, or neither.",
  parameters: {
    type: "object",
    properties: {
      question: text,
      choices,
      fields: {
        type: "array",
        items: {
          type: "object",
          properties: { name: text, label: text, type: { ...text, enum: ["text", "number"] }, choices },
          required: ["name", "label"],
        },
      },
    },
    required: ["question"],
  },
  effect: "read",
  idempotent: false,
  final: false,
  version: "read",
  async check(args) {
    try {
      pose(args);
      return args;
    } catch (error) {
      throw new ToolError(messageOf(error), "Correct the arguments and try again.");
    }
  },
  async run(args, context) {
    const form = { ...args, fields: args.fields ?? [] } as unknown as {
      question: string;
      fields: QuestionField[];
    };
    const data = await withAsk(context).ask(form);
    // The card shows the answer already.
    return { text: JSON.stringify(data), data, markdown: "" };
  },
};
