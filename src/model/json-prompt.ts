import type { ToolSpec } from "../core/model.ts";

const FORM = `{"tool": "<name>", "args": {<arguments>}}`;

/** Ends the first system message. The tools come sorted, with their schemas repaired. */
export function toolsPrompt(tools: readonly ToolSpec[]): string {
  const list = tools.map(
    ({ name, description, parameters }) =>
      `- ${name}: ${description.replace(/\s+/g, " ")}\n  args: ${JSON.stringify(parameters)}`,
  );
  return `# Tools

${list.join("\n")}

Each of your replies is one of two things:
- A call of one tool. Write exactly ${FORM} and nothing else. Its result comes in the next message.
- An answer to the person, in plain text, with no such object in it.`;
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
};

/** Answers a reply that looks like a call and is not one. */
export function correctionPrompt(mistake: keyof typeof MISTAKES): string {
  return `Your call was not run and nobody saw it: ${MISTAKES[mistake]}. To call a tool, write only ${FORM}. Otherwise answer in plain text, with no such object.`;
}

/** Stands first when the bot spoke first, since strict templates begin with the user. */
export const OPENING = "(The conversation begins.)";
