import { isDeepStrictEqual } from "node:util";
import { isJsonObject, type Json, type JsonObject, listOf, objectOf } from "../json/json.ts";
import { HOLDS_NAMED_SCHEMAS, HOLDS_SCHEMAS, pointedAt } from "../json/schema.ts";

const COMBINATORS = ["allOf", "anyOf", "oneOf"];
const NEVER_SENT = ["$schema", "$id", "$ref", "$defs", "definitions"];
const KNOWN_FORMAT = /^(date|date-time|email|uuid)$/;

/** Definitions that refer to each other can double in size at every level. */
const MOST_INLINED = 200;

/** A tool is offered on every turn, and its schema is replaced when it changes. */
const repaired = new WeakMap<JsonObject, JsonObject>();

/**
 * Rewrites a tool's schema so that every provider accepts it. The result may be looser than the
 * original, which is what arguments are checked against.
 */
export function portableSchema(root: JsonObject): JsonObject {
  const known = repaired.get(root);
  if (known) return known;
  let inlined = 0;

  function repair(node: Json | undefined, open: readonly string[]): Json | undefined {
    if (Array.isArray(node)) return node.map((item) => repair(item, open) ?? {});
    if (!isJsonObject(node)) return node;
    const { $ref } = node;
    if (typeof $ref === "string" && !open.includes($ref) && inlined++ < MOST_INLINED) {
      return repair({ ...pointedAt($ref, root), ...without(node, ["$ref"]) }, [...open, $ref]);
    }
    const schema = mapValues(without(node, NEVER_SENT), (value, keyword) => {
      if (HOLDS_SCHEMAS.has(keyword)) return repair(value, open);
      if (!HOLDS_NAMED_SCHEMAS.has(keyword) || !isJsonObject(value)) return value;
      return mapValues(value, (child) => (isJsonObject(child) || child === false ? repair(child, open) : {}));
    });
    return complete(withoutNoise(schema));
  }

  const portable = complete({ ...flatten(repair(root, ["#"]) as JsonObject), type: "object" });
  repaired.set(root, portable);
  return portable;
}

/** Drops what costs tokens on every turn and tells a model nothing. Zod spells out a date as 200 characters of pattern. */
function withoutNoise(schema: JsonObject): JsonObject {
  const { format, minLength, minimum, maximum, properties, required } = schema;
  const noise = [
    typeof format === "string" && KNOWN_FORMAT.test(format) && "pattern",
    minLength === 1 && "minLength",
    minimum === Number.MIN_SAFE_INTEGER && "minimum",
    maximum === Number.MAX_SAFE_INTEGER && "maximum",
  ].filter((keyword) => keyword !== false);
  if (!isJsonObject(properties)) return without(schema, noise);
  const notToSend = Object.keys(properties).filter(
    (name) => objectOf(properties[name]).readOnly === true && !listOf(required).includes(name),
  );
  return { ...without(schema, noise), properties: without(properties, notToSend) };
}

function complete(schema: JsonObject): JsonObject {
  const types = [schema.type].flat();
  const { properties, items } = schema;
  return {
    ...schema,
    ...(types.includes("object") && !isJsonObject(properties) && { properties: {} }),
    ...(types.includes("array") &&
      !isJsonObject(items) && { items: Array.isArray(items) ? anyOf(items) : {} }),
  };
}

/** Turns alternatives at the top level into one object, which requires only what all of them do. */
function flatten(schema: JsonObject): JsonObject {
  const own = without(schema, [...COMBINATORS, "enum", "const", "not"]);
  const [all = [], ...choices] = COMBINATORS.map((key) =>
    listOf(schema[key]).filter(isJsonObject).map(flatten),
  );
  const parts = [own, ...all, ...choices.flat()];
  if (parts.length === 1) return own;

  const shapes = new Map<string, Json[]>();
  for (const { properties } of parts) {
    for (const [name, shape = {}] of Object.entries(isJsonObject(properties) ? properties : {})) {
      shapes.set(name, [...(shapes.get(name) ?? []), shape]);
    }
  }
  const requires = (name: string) => (part: JsonObject) => listOf(part.required).includes(name);
  const isRequired = (name: string): boolean =>
    [own, ...all].some(requires(name)) ||
    choices.some((each) => each.length > 0 && each.every(requires(name)));
  return {
    ...without(own, ["additionalProperties"]),
    properties: Object.fromEntries([...shapes].map(([name, each]) => [name, anyOf(each)])),
    required: [...shapes.keys()].filter(isRequired),
  };
}

function anyOf(shapes: readonly Json[]): Json {
  const distinct = shapes.filter(
    (shape, at) => shapes.findIndex((it) => isDeepStrictEqual(it, shape)) === at,
  );
  return distinct.length > 1 ? { anyOf: distinct } : (distinct[0] ?? {});
}

function without(object: JsonObject, keys: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}

function mapValues(
  object: JsonObject,
  change: (value: Json | undefined, key: string) => Json | undefined,
): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}
