import type { JsonObject } from "../core/json.ts";
import type { ToolSpec } from "../core/model.ts";
import { argumentsOf } from "./json-prompt.ts";

/** Where every reply must be a call, this one is the answer. */
export const REPLY: ToolSpec = {
  name: "reply_to_person",
  description: "Answer the person, once you have the results, or ask them for something that is missing.",
  parameters: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
};

const REPLY_SO_FAR =
  /^\s*\{\s*"tool"\s*:\s*"reply_to_person"\s*,\s*"args"\s*:\s*\{\s*"text"\s*:\s*"((?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\dA-Fa-f]{4})*)/u;

/** A `response_format` that admits one call of one of these tools, and nothing else. */
export function grammarFor(tools: readonly ToolSpec[]): JsonObject {
  const calls = tools.map((tool) =>
    closed({ tool: { const: tool.name }, args: shapeOf(tool) }, ["tool", "args"]),
  );
  return { type: "json_schema", json_schema: { name: "call", schema: { anyOf: calls } } };
}

/** The answer in a call of `REPLY`, as far as it has come. */
export function replyText(call: string): string {
  const [, text = ""] = REPLY_SO_FAR.exec(call) ?? [];
  return JSON.parse(`"${text}"`);
}

/** Servers refuse many patterns and long lengths, and the tool's own schema checks those anyway. */
function shapeOf(tool: ToolSpec): JsonObject {
  const all = argumentsOf(tool);
  if (all.length === 0) return { type: "object" };
  return closed(
    Object.fromEntries(all.map(({ name, schema }) => [name, { type: schema.type, enum: schema.enum }])),
    all.filter(({ required }) => required).map(({ name }) => name),
  );
}

function closed(properties: JsonObject, required: string[]): JsonObject {
  return { type: "object", properties, required, additionalProperties: false };
}
