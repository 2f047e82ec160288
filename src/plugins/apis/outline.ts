import { isJsonObject, type Json, type JsonObject, listOf, objectOf } from "../../json/json.ts";
import { pointedAt } from "../../json/schema.ts";
import { clip } from "../../text/clip.ts";
import { mapParts } from "./schema.ts";

/** About 3,000 tokens, which a model is sent on every turn. */
const MOST_CHARACTERS = 12_000;
const MOST_SCHEMAS = 600;
const MOST_ARGUMENTS = 100;

/** Less and less detail: how deep objects are shown, how long descriptions are at the top and below, and enums. */
const DETAIL = [
  { depth: 8, top: 600, below: 300, choices: 500 },
  { depth: 4, top: 300, below: 100, choices: 300 },
  { depth: 3, top: 200, below: 0, choices: 100 },
  { depth: 2, top: 150, below: 0, choices: 50 },
  { depth: 1, top: 150, below: 0, choices: 50 },
  { depth: 1, top: 0, below: 0, choices: 10 },
];

const TYPE = /^(string|number|integer|boolean|null|array|object)$/;
const BOUND = /^((min|max)(imum|Length|Items)|exclusiveM(in|ax)imum)$/;
const FIELDS = new Set(["properties", "required", "additionalProperties"]);

/** What a model is shown of a schema: as much as fits, with no references. It is never stricter than the whole. */
export function outlineOf(whole: JsonObject): JsonObject {
  for (const detail of DETAIL) {
    const outline = outlineAt(whole, detail);
    if (outline && JSON.stringify(outline).length <= MOST_CHARACTERS) return outline;
  }
  const required = listOf(whole.required).map(String);
  const names = [...new Set([...required, ...Object.keys(objectOf(whole.properties))])].slice(
    0,
    MOST_ARGUMENTS,
  );
  return {
    type: "object",
    properties: Object.fromEntries(names.map((name) => [name, {}])),
    required: required.slice(0, MOST_ARGUMENTS),
  };
}

function outlineAt(
  whole: JsonObject,
  { depth, top, below, choices }: (typeof DETAIL)[number],
): JsonObject | undefined {
  let room = MOST_SCHEMAS;

  function show(node: Json, level: number, open: readonly string[]): Json {
    if (!isJsonObject(node)) return node;
    if (--room < 0) return {};
    const { $ref, description } = node;
    if (typeof $ref === "string") {
      const target = objectOf(pointedAt($ref, whole));
      const isOpen = open.includes($ref);
      return show(isOpen ? { type: target.type, description: target.description } : target, level, [
        ...open,
        $ref,
      ]);
    }
    const kept = Object.entries(node).filter(([keyword, value]) => {
      if (keyword === "enum") return Array.isArray(value) && value.length <= choices;
      if (keyword === "additionalProperties" && node.patternProperties) return false;
      return FIELDS.has(keyword) ? level < depth : isShown(keyword, value);
    });
    const shown = mapParts(Object.fromEntries(kept), (part, keyword) =>
      show(part, FIELDS.has(keyword) ? level + 1 : level, open),
    );
    const width = level <= 1 ? top : below;
    // Alternatives that have lost their details overlap.
    const { oneOf, ...rest } = shown;
    return {
      ...(oneOf && { anyOf: oneOf }),
      ...rest,
      ...(typeof description === "string" && width > 0 && { description: clip(description, width) }),
    };
  }

  const outline = show(whole, 0, []) as JsonObject;
  return room < 0 ? undefined : outline;
}

/** A provider refuses the whole request for one malformed keyword, such as `type: file`. */
function isShown(keyword: string, value: Json | undefined): boolean {
  if (keyword === "type") return [value].flat().every((type) => TYPE.test(String(type)));
  if (keyword === "format" || keyword === "pattern") return typeof value === "string";
  if (BOUND.test(keyword)) return typeof value === "number";
  if (["allOf", "anyOf", "oneOf"].includes(keyword)) return listOf(value).length > 0;
  return ["const", "default", "examples", "items"].includes(keyword);
}
