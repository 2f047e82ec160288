import { isJsonObject, type Json, type JsonObject } from "../../json/json.ts";
import { HOLDS_NAMED_SCHEMAS, HOLDS_SCHEMAS, pointedAt } from "../../json/schema.ts";

/** References are followed here and their targets kept under `$defs`, so nothing needs these. */
const ADDRESSES = ["$schema", "$id", "id", "$anchor", "$dynamicAnchor", "$defs", "definitions"];
/** These check the value that their own schema does, so a reference that returns through them never ends. */
const IN_PLACE = new Set(["allOf", "anyOf", "oneOf", "not", "if", "then", "else"]);
/** Draft 4 writes `minimum: 0, exclusiveMinimum: true`. */
const BOUNDS = { exclusiveMinimum: "minimum", exclusiveMaximum: "maximum" };
/** Where a looser part would make the whole stricter, these go with it. */
const RELYING: Record<string, readonly string[]> = {
  not: ["not"],
  if: ["if", "then", "else"],
  contains: ["maxContains"],
  properties: ["additionalProperties"],
  patternProperties: ["additionalProperties"],
};

type Mended = { schema: Json; loosened: boolean };

/**
 * A schema that accepts all that the given one meant to, and that can be compiled. Each keyword that cannot is
 * rewritten if its meaning is plain, and else left out and named in `dropped`.
 */
export function mendSchema(
  root: JsonObject,
  compiles: (schema: JsonObject) => boolean,
): { schema: JsonObject; dropped: string[] } {
  const dropped = new Set<string>();
  const targets = new Map<Json, Mended & { name: string }>();

  function follow(reference: Json | undefined, open: readonly Json[]): Mended | undefined {
    const node = typeof reference === "string" ? resolve(reference, root) : undefined;
    if (node === undefined || open.includes(node)) return undefined;
    let target = targets.get(node);
    if (!target) {
      // One that refers to itself is taken for loosened until it is known not to be.
      target = { name: `d${targets.size}`, schema: true, loosened: true };
      targets.set(node, target);
      Object.assign(target, mend(node, open));
    }
    return { schema: `#/$defs/${target.name}`, loosened: target.loosened };
  }

  function mendKeyword(keyword: string, value: Json, open: readonly Json[]): Mended | undefined {
    if (keyword === "$ref") return follow(value, open);
    if (keyword === "$dynamicRef" || keyword === "$recursiveRef") return undefined;
    const named = HOLDS_NAMED_SCHEMAS.has(keyword);
    if (!named && !HOLDS_SCHEMAS.has(keyword)) {
      return compiles({ [keyword]: value }) ? { schema: value, loosened: false } : undefined;
    }
    const many = named ? isJsonObject(value) : Array.isArray(value);
    const entries = many ? Object.entries(value as JsonObject) : [["", value] as const];
    const shaped = (parts: readonly Json[]): Json => {
      if (!many) return parts[0] ?? true;
      return named ? Object.fromEntries(entries.map(([name], at) => [name, parts[at]])) : parts;
    };
    // Its parts are tried on their own, so one that checks something stands for each.
    const outline = { [keyword]: shaped(entries.map(() => ({ type: "string" }))) };
    if ((named && !many) || !compiles({ if: { type: "string" }, else: false, ...outline })) return undefined;
    const parts = entries.map(([, part]) => mend(part, IN_PLACE.has(keyword) ? open : []));
    return {
      schema: shaped(parts.map(({ schema }) => schema)),
      loosened: parts.some((part) => part.loosened),
    };
  }

  function mend(node: Json | undefined, open: readonly Json[]): Mended {
    if (!isJsonObject(node))
      return { schema: typeof node === "boolean" ? node : {}, loosened: typeof node !== "boolean" };
    const { nullable, ...own } = withNumericBounds(node);
    const schema: Record<string, Json | undefined> = {};
    const lost: string[] = [];
    const loosened: string[] = [];
    for (const [keyword, value] of Object.entries(own)) {
      if (value === undefined || ADDRESSES.includes(keyword)) continue;
      const part = mendKeyword(keyword, value, [...open, node]);
      if (part) schema[keyword] = part.schema;
      else lost.push(keyword);
      if (!part || part.loosened) loosened.push(keyword);
    }
    for (const keyword of lost) dropped.add(keyword);
    const spoilt = [...lost, ...loosened.filter((keyword) => !HOLDS_NAMED_SCHEMAS.has(keyword))];
    for (const keyword of spoilt.flatMap((each) => (Object.hasOwn(RELYING, each) && RELYING[each]) || [])) {
      delete schema[keyword];
    }
    if (spoilt.length > 0)
      for (const keyword of ["unevaluatedProperties", "unevaluatedItems"]) delete schema[keyword];
    const lenient = loosened.includes("oneOf") ? withAnyOf(schema) : schema;
    const mayBeNull = nullable === true && node !== root;
    return { schema: mayBeNull ? orNull(lenient) : lenient, loosened: loosened.length > 0 };
  }

  const schema = mend(root, []).schema as JsonObject;
  const $defs = Object.fromEntries([...targets.values()].map((target) => [target.name, target.schema]));
  return { schema: { ...schema, ...(targets.size > 0 && { $defs }) }, dropped: [...dropped] };
}

/** Finds a reference's target within the schema. A remote one is never fetched. */
function resolve(reference: string, root: JsonObject): Json | undefined {
  const [address = "", fragment = ""] = reference.split("#");
  const base = address === "" ? root : find(root, ({ $id }) => $id === address);
  if (!base) return undefined;
  if (/^(\/|$)/.test(fragment)) return pointedAt(`#${fragment}`, base);
  return find(base, ({ $anchor, $id }) => $anchor === fragment || $id === `#${fragment}`);
}

function find(node: Json | undefined, fits: (schema: JsonObject) => boolean): JsonObject | undefined {
  if (isJsonObject(node) && fits(node)) return node;
  for (const child of isJsonObject(node) || Array.isArray(node) ? Object.values(node) : []) {
    const found = find(child, fits);
    if (found) return found;
  }
  return undefined;
}

export function withNumericBounds(node: JsonObject): JsonObject {
  const schema = { ...node };
  for (const [exclusive, bound] of Object.entries(BOUNDS)) {
    if (typeof node[exclusive] === "boolean") schema[exclusive] = node[exclusive] ? node[bound] : undefined;
  }
  return schema;
}

export function withAnyOf({ oneOf, ...schema }: JsonObject): JsonObject {
  if (!oneOf) return schema;
  return schema.anyOf
    ? { ...schema, allOf: [...[schema.allOf ?? []].flat(), { anyOf: oneOf }] }
    : { ...schema, anyOf: oneOf };
}

export function orNull({ description, ...schema }: JsonObject): JsonObject {
  return { description, anyOf: [schema, { type: "null" }] };
}
