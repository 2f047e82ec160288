import type { JsonObject } from "../../json/json.ts";
import type { ToolSpec } from "../model.ts";
import type { View } from "../reasoning/visible-text.ts";
import { argumentsOf } from "./prompt.ts";

/** Where every reply must be a call, this one is the answer. */
export const REPLY: ToolSpec = {
  name: "reply_to_person",
  description: "Answer the person, once you have the results, or ask them for something that is missing.",
  parameters: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
};

const NOTE = /(?<=^\s*\{\s*)"note"\s*:\s*"(?:[^"\\]|\\.)*"\s*,/;
const LONGEST_NOTE = 300;
const REPLY_START = /^\s*\{\s*"tool"\s*:\s*"reply_to_person"\s*,\s*"args"\s*:\s*\{\s*"text"\s*:\s*"/;
const LONGEST_START = 2_000;
const WHOLE_CHARACTERS = /^(?:[^"\\\p{Cc}]+|\\["\\/bfnrt]|\\u[\dA-Fa-f]{4})*/u;
const LONGEST_ESCAPE = 6;
/** The schema grows with the square of a tool's optional arguments. */
const MOST_REORDERED = 12;

/** A schema that admits one call of one of these tools, and nothing else but a note before it. */
export function grammarFor(tools: readonly ToolSpec[], withNote: boolean): JsonObject {
  const calls = tools.map(({ name, parameters }) => {
    const call = {
      ...(withNote && { note: { type: "string", maxLength: LONGEST_NOTE } }),
      tool: { const: name },
      args: shapeOf(parameters),
    };
    return closed(call, Object.keys(call));
  });
  return { anyOf: calls };
}

/** A note only helps the model to think, and nobody sees it. */
export function withoutNote(reply: string): string {
  return reply.replace(NOTE, "");
}

/** The answer in a call of `REPLY`, as far as it has come. */
export function replyView(): View {
  let [text, unread] = ["", ""];
  let place: "before" | "inside" | "after" = "before";
  return (piece) => {
    if (place === "after") return text;
    unread += piece;
    if (place === "before") {
      unread = withoutNote(unread);
      const start = REPLY_START.exec(unread)?.[0];
      if (start) [place, unread] = ["inside", unread.slice(start.length)];
      else if (unread.length > LONGEST_START) place = "after";
    }
    if (place === "inside") {
      const whole = WHOLE_CHARACTERS.exec(unread)?.[0] ?? "";
      text += JSON.parse(`"${whole}"`);
      unread = unread.slice(whole.length);
      if (unread.length >= LONGEST_ESCAPE) place = "after";
    }
    return text;
  };
}

/** Servers refuse many patterns and long lengths, and the tool's own schema checks those anyway. */
function shapeOf(parameters: JsonObject): JsonObject {
  const all = argumentsOf(parameters);
  if (all.length === 0) return { type: "object" };
  const required = all.filter((each) => each.required);
  const shapes = ordersOf(all.filter((each) => !each.required)).map((optional) =>
    closed(
      Object.fromEntries(
        [...required, ...optional].map(({ name, schema }) => [
          name,
          { type: schema.type, enum: schema.enum },
        ]),
      ),
      required.map(({ name }) => name),
    ),
  );
  return shapes.length > 1 ? { anyOf: shapes } : { ...shapes[0] };
}

/**
 * A server admits keys only in the schema's order, so a model that wrote a later one first would lose the earlier ones.
 * Among the rotations of a list and of its reverse, any three items stand in any order.
 */
function ordersOf<Item>(items: readonly Item[]): (readonly Item[])[] {
  if (items.length < 2 || items.length > MOST_REORDERED) return [items];
  const rotations = items.map((_, at) => [...items.slice(at), ...items.slice(0, at)]);
  return items.length === 2 ? rotations : [...rotations, ...rotations.map((order) => order.toReversed())];
}

function closed(properties: JsonObject, required: string[]): JsonObject {
  return { type: "object", properties, required, additionalProperties: false };
}
