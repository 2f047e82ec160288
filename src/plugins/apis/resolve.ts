import { dereference } from "@readme/openapi-parser";
import { z } from "zod";
import { isJsonObject, type Json, type JsonObject } from "../../json/json.ts";
import { HOLDS_NAMED_SCHEMAS, pointedAt } from "../../json/schema.ts";
import { BUNDLE, type Listed } from "./operations.ts";

/** YAML's aliases can make a small file stand for a vast one. */
const MOST_VALUES = 300_000;
/** Nothing that is sent depends on these, so a flaw in them must cost nothing. */
const UNUSED = /^(x-.*|examples|externalDocs|xml|\$defs|definitions|\$id|\$schema|\$anchor)$/;

/** Why an operation cannot be a tool, with the remedy if there is one. */
export class Unusable extends Error {}

// Schemas may hold themselves by now, so they are not looked into.
const schema = z.custom<Json>().optional();
const words = z.string().optional().catch(undefined);
const yesOrNo = z.union([z.boolean(), z.stringbool()]).nullish();
const style = z.enum(["simple", "label", "matrix", "form", "spaceDelimited", "pipeDelimited", "deepObject"]);
const encoding = z.object({ style: style.nullish(), explode: yesOrNo, contentType: words });
const content = z.record(
  z.string(),
  z.object({ schema, encoding: z.record(z.string(), encoding).nullish() }).nullable(),
);
const parameter = encoding.extend({
  name: z.union([z.string().min(1), z.number().transform(String)], "it has no name"),
  in: z.enum(["path", "query", "header", "cookie"], "use path, query, header or cookie"),
  required: yesOrNo,
  description: words,
  schema,
  content: content.nullish(),
});
const inputs = z.object({
  inherited: z.array(parameter).nullish(),
  parameters: z.array(parameter).nullish(),
  requestBody: z.object({ required: yesOrNo, description: words, content }).nullish(),
});

export type Encoding = z.output<typeof encoding>;
export type Parameter = z.output<typeof parameter>;
export type RequestBody = NonNullable<z.output<typeof inputs>["requestBody"]>;

/**
 * What an operation takes, with every reference resolved, so that a recursive schema holds itself.
 *
 * @throws `Unusable`
 */
export async function resolveInputs(
  { operation, pathItem }: Listed,
  document: JsonObject,
): Promise<{ parameters: Parameter[]; requestBody?: RequestBody | null }> {
  const { parameters, requestBody } = operation;
  const excerpt = excerptOf({ inherited: pathItem.parameters, parameters, requestBody }, document);
  const parsed = inputs.safeParse(await dereference(excerpt as never, { resolve: { external: false } }));
  if (!parsed.success) {
    const faults = parsed.error.issues
      .slice(0, 3)
      .map(({ path, message }) => `${path.join(".")}: ${message}`);
    const named = faults.join("; ").replaceAll("inherited.", "the path's parameters.");
    throw new Unusable(`It is not valid OpenAPI (${named}). Correct the document.`);
  }
  const all = [...(parsed.data.inherited ?? []), ...(parsed.data.parameters ?? [])];
  const keyOf = (each: Parameter): string =>
    `${each.in} ${each.in === "header" ? each.name.toLowerCase() : each.name}`;
  return { ...parsed.data, parameters: [...new Map(all.map((each) => [keyOf(each), each])).values()] };
}

/**
 * A copy of `root` with just the parts of the document that it refers to. The parser gives up at the first flaw in
 * whatever it is given, and takes seconds over a whole large document.
 */
function excerptOf(root: JsonObject, document: JsonObject): JsonObject {
  const places = new Map<string, number>();
  let values = 0;

  function placeOf(reference: string): string {
    if (!reference.startsWith("#"))
      throw new Unusable(`It refers to ${reference}, which is outside the document. ${BUNDLE}`);
    if (!places.has(reference)) places.set(reference, places.size);
    return `#/parts/${places.get(reference)}`;
  }

  function copy(node: Json | undefined, holdsNames = false): Json | undefined {
    if (++values > MOST_VALUES)
      throw new Unusable("Its schemas are too large. Simplify them in the document.");
    if (Array.isArray(node)) return node.map((item) => copy(item) ?? null);
    if (!isJsonObject(node)) return node;
    const entries = Object.entries(node).flatMap(([key, value]) => {
      if (key === "$ref" && typeof value === "string") return [[key, placeOf(value)]];
      if (holdsNames) return [[key, copy(value)]];
      if (UNUSED.test(key) || (key === "example" && typeof value === "object")) return [];
      return [[key, copy(value, key === "encoding" || HOLDS_NAMED_SCHEMAS.has(key))]];
    });
    return Object.fromEntries(entries);
  }

  const excerpt = copy(root) as JsonObject;
  const parts: (Json | undefined)[] = [];
  // The map grows while it is gone through.
  for (const reference of places.keys()) {
    const target = pointedAt(reference, document);
    if (!target)
      throw new Unusable(`It refers to ${reference}, which the document lacks. Correct the document.`);
    parts.push(copy(target));
  }
  return { ...excerpt, parts: { ...parts } as unknown as JsonObject };
}
