import { isJsonObject, type JsonObject } from "../../json/json.ts";
import type { ToolSpec } from "../model.ts";

const FORM = `{"tool": "<name>", "args": {<arguments>}}`;
/** A model cannot count characters, and is told if it passes a bound. */
const LEFT_TO_THE_CHECK = /^(m(in|ax)(Length|Items)|minimum)$/;

/** Ends the first system message. The tools come sorted, with their schemas repaired. */
export function toolsPrompt(tools: readonly ToolSpec[], isHeld: boolean): string {
  return `# Tools

${toolLines(tools)}

You know nothing of the team's data, and can do nothing, except through tools. To call one, reply with only ${FORM}. Copy numbers and names from the person's message, and leave out every optional argument that they did not ask for. The result comes in the next message. ${isHeld ? "Call reply_to_person" : "Reply in plain text"} only for small talk, to ask for something that is missing, or when you have the results that you need.`;
}

export function moreToolsPrompt(tools: readonly ToolSpec[]): string {
  return `# More tools\n\n${toolLines(tools)}`;
}

function toolLines(tools: readonly ToolSpec[]): string {
  return tools
    .flatMap(({ name, description, parameters }) => [
      `- ${name}: ${oneLine(description)}`,
      ...argumentsOf(parameters).map(argumentLine),
    ])
    .join("\n");
}

interface Argument {
  name: string;
  required: boolean;
  schema: JsonObject;
}

export function argumentsOf({ properties, required }: JsonObject): Argument[] {
  return Object.entries(isJsonObject(properties) ? properties : {}).map(([name, schema]) => ({
    name,
    required: Array.isArray(required) && required.includes(name),
    schema: isJsonObject(schema) ? schema : {},
  }));
}

/** In words, since a small model that is shown a schema sends the schema as its arguments. */
function argumentLine({ name, required, schema: { type, description, ...rules } }: Argument): string {
  const facts = [
    type,
    !required && "optional",
    ...Object.entries(rules)
      .filter(([rule]) => !LEFT_TO_THE_CHECK.test(rule))
      .map(([rule, value]) => `${rule} ${JSON.stringify(value)}`),
  ];
  return `  - ${name} (${facts.filter(Boolean).join(", ")}) ${oneLine(String(description ?? ""))}`.trimEnd();
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, " ");
}

/** A result travels in a user message, so it must not be able to close its own frame and speak as the person. */
export function resultPrompt(tool: string, result: string): string {
  const framed = result.replace(/<(?=\s*\/?\s*tool_result)/gi, "&lt;");
  return `<tool_result tool=${JSON.stringify(tool)}>\n${framed}\n</tool_result>`;
}

export const MISTAKES = {
  not_json: "it is not one valid JSON object",
  wrong_shape: `it must have just the keys "tool", a name, and "args", an object`,
  not_alone: "it has other text or markup around it",
  forged_result: "only a tool can write a result",
};

/** Answers a reply that looks like a call and is not one. */
export function correctionPrompt(mistake: keyof typeof MISTAKES): string {
  return `Your call was not run and nobody saw it: ${MISTAKES[mistake]}. To call a tool, write only ${FORM}. Otherwise answer in plain text, with no such object.`;
}

/** Stands first when the bot spoke first, since strict templates begin with the user. */
export const OPENING = "(The conversation begins.)";

export const EXAMPLES_BEGIN = "(Examples follow. Nobody wrote them to you.)";

export const EXAMPLES_END =
  "(The examples have ended, and the real conversation begins. Answer in its language.)";
