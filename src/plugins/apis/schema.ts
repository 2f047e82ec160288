import { isJsonObject, type Json, type JsonObject, listOf, objectOf } from "../../json/json.ts";
import { HOLDS_NAMED_SCHEMAS, HOLDS_SCHEMAS } from "../../json/schema.ts";
import { orNull, withAnyOf, withNumericBounds } from "../../tools/remote/mend-schema.ts";

type Change = (part: Json, keyword: string) => Json;

/** The same schema, with each schema directly inside it changed. */
export function mapParts(schema: JsonObject, change: Change): JsonObject {
  const changed = (value: Json, keyword: string): Json => {
    if (HOLDS_SCHEMAS.has(keyword))
      return Array.isArray(value) ? value.map((part) => change(part, keyword)) : change(value, keyword);
    if (!HOLDS_NAMED_SCHEMAS.has(keyword)) return value;
    return Object.fromEntries(
      Object.entries(objectOf(value)).map(([name, part]) => [name, change(part ?? {}, keyword)]),
    );
  };
  return Object.fromEntries(
    Object.entries(schema).flatMap(([keyword, value]) =>
      value === undefined ? [] : [[keyword, changed(value, keyword)]],
    ),
  );
}

/** A schema and all that it takes in through `allOf`. */
export function membersOf(schema: Json | undefined): JsonObject[] {
  const members = new Set([objectOf(schema)]);
  for (const { allOf } of members) for (const member of listOf(allOf)) members.add(objectOf(member));
  return [...members];
}

/** The properties that a schema and its `allOf` declare, apart by whether a request may hold them. */
export function fieldsOf(schema: Json | undefined): { writable: Map<string, Json>; readOnly: string[] } {
  const fields = new Map<string, Json>();
  for (const [name, field] of membersOf(schema).flatMap(({ properties }) =>
    Object.entries(objectOf(properties)),
  )) {
    const earlier = fields.get(name);
    fields.set(name, earlier ? { allOf: [earlier, field ?? {}] } : (field ?? {}));
  }
  const readOnly = [...fields.keys()].filter((name) =>
    membersOf(fields.get(name)).some((each) => each.readOnly === true),
  );
  for (const name of readOnly) fields.delete(name);
  return { writable: fields, readOnly };
}

/** Turns resolved OpenAPI schemas into plain JSON Schema for a request. What recurs goes under `$defs`. */
export function toJsonSchema(root: JsonObject): JsonObject {
  const recurring = recurringIn(root);
  const names = new Map<JsonObject, string>();

  function refer(node: Json, readOnly: readonly string[]): Json {
    if (!isJsonObject(node)) return typeof node === "boolean" ? node : {};
    if (!recurring.has(node)) return convert(node, readOnly);
    if (!names.has(node)) names.set(node, `d${names.size}`);
    return { $ref: `#/$defs/${names.get(node)}` };
  }

  function convert(node: JsonObject, inherited: readonly string[]): JsonObject {
    // A parameter may share its schema with a property that only answers hold.
    const readOnly = node === root ? [] : [...inherited, ...fieldsOf(node).readOnly];
    const isSent = (name: Json): boolean => !readOnly.includes(String(name));
    const { nullable, discriminator, example, required, properties, ...rest } = withNumericBounds(node);
    const own = {
      ...rest,
      examples: example === undefined ? undefined : [example],
      // Many documents write `required: true` on a property, as on a parameter.
      required: Array.isArray(required) ? required.filter(isSent) : undefined,
      properties:
        properties &&
        Object.fromEntries(Object.entries(objectOf(properties)).filter(([name]) => isSent(name))),
    };
    const converted = mapParts(own, (part, keyword) => refer(part, keyword === "allOf" ? readOnly : []));
    // A discriminator chooses among alternatives that may well overlap.
    const schema = discriminator ? withAnyOf(converted) : converted;
    if (nullable !== true) return schema;
    const isPlain =
      typeof schema.type === "string" && !["enum", "allOf", "anyOf", "oneOf"].some((key) => key in schema);
    return isPlain ? { ...schema, type: [String(schema.type), "null"] } : orNull(schema);
  }

  const schema = convert(root, []);
  const $defs: Record<string, Json> = {};
  // The map grows while it is gone through.
  for (const [node, name] of names) $defs[name] = convert(node, []);
  return names.size > 0 ? { ...schema, $defs } : schema;
}

function recurringIn(root: JsonObject): Set<Json> {
  const [seen, recurring] = [new Set([root]), new Set<Json>()];
  for (const schema of seen) {
    mapParts(schema, (part) => {
      if (isJsonObject(part)) (seen.has(part) ? recurring : seen).add(part);
      return part;
    });
  }
  return recurring;
}
