import { type Json, type JsonObject, listOf, objectOf } from "../../json/json.ts";
import { HEADER_NAME } from "../../tools/remote/config.ts";
import { type Encoding, type Parameter, type RequestBody, Unusable } from "./resolve.ts";
import { fieldsOf, membersOf, toJsonSchema } from "./schema.ts";

/** Where one argument goes. `body` is the whole body, and `field` one of its properties. */
export interface Place extends Encoding {
  argument: string;
  in: "path" | "query" | "header" | "body" | "field";
  name: string;
  /** The declared properties of its object, each of which may become a key. */
  keys?: string[];
}

export interface Body {
  kind: "json" | "form" | "text";
  mediaType: string;
  required: boolean;
  /** The properties that a form declares. */
  fields: Omit<Place, "argument" | "in">[];
}

export interface Inputs {
  places: Place[];
  body?: Body;
  /** Of the arguments, whole. */
  schema: JsonObject;
}

/** The names that the config has settled, in lower case. */
export interface Settled {
  headers: readonly string[];
  query: readonly string[];
}

type Input = Omit<Place, "argument"> & { schema: Json; required: boolean };

/** These say who is calling, where the request goes or how it is framed. */
const RESERVED_HEADER =
  /^(authorization|cookie|host|idempotency-key|accept(-encoding)?|content-(type|length|encoding)|transfer-encoding|connection|keep-alive|upgrade|expect|te|trailer|forwarded|proxy-.*|x-forwarded-.*|x-(http-)?method(-override)?|x-(original|rewrite)-url)$/;

const KINDS: [Body["kind"], RegExp][] = [
  ["json", /^(application\/([\w.-]+\+)?json|\*\/\*)\s*(;|$)/i],
  ["form", /^application\/x-www-form-urlencoded/i],
  ["text", /^text\/(plain|csv|(x-)?markdown)/i],
];

/** A body whose schema has one of these is more than a list of properties, and stays in one piece. */
const TIES_FIELDS = [
  "anyOf",
  "oneOf",
  "not",
  "if",
  "enum",
  "const",
  "patternProperties",
  "propertyNames",
].concat(["minProperties", "maxProperties", "dependentRequired", "dependentSchemas"]);

/** A tool's arguments: one for each parameter, and for each property of the body unless names clash. @throws `Unusable` */
export function inputsOf(
  { method, path }: { method: string; path: string },
  { parameters, requestBody }: { parameters: Parameter[]; requestBody?: RequestBody | null },
  settled: Settled,
): Inputs {
  const inPath = [...path.matchAll(/\{([^{}]*)\}/g)].map(([, name]) => name);
  const undeclared = inPath.find(
    (name) => !parameters.some((each) => each.in === "path" && each.name === name),
  );
  if (undeclared !== undefined)
    throw new Unusable(
      `Its path has {${undeclared}}, which is no declared parameter. Declare it in the document.`,
    );
  const offered = parameters
    .filter((each) => (each.in === "path" ? inPath.includes(each.name) : isOffered(each, settled)))
    .sort((a, b) => Number(b.in === "path") - Number(a.in === "path"))
    .map(parameterInput);
  const { body, inputs: carried = [] } = bodyOf(method, requestBody, offered) ?? {};

  const taken = new Set<string>();
  const inputs = [...offered, ...carried].map((input) => ({ ...input, argument: freeName(input, taken) }));
  const needed = inputs.filter(({ required }) => required);
  const isConditional = (input: Input): boolean => input.in === "field" && !body?.required;
  const names = (some: typeof inputs): string[] => some.map(({ argument }) => argument);
  const schema = toJsonSchema({
    type: "object",
    properties: Object.fromEntries(inputs.map(({ argument, schema }) => [argument, schema])),
    required: names(needed.filter((input) => !isConditional(input))),
    additionalProperties: false,
    // A body that may be left out needs its required properties only once it has any.
    ...(needed.some(isConditional) && {
      if: { propertyNames: { enum: ["", ...names(inputs.filter((input) => !isConditional(input)))] } },
      else: { required: names(needed.filter(isConditional)) },
    }),
  });
  return { places: inputs.map(({ schema: _, required: __, ...place }) => place), body, schema };
}

function isOffered({ name, in: where, required }: Parameter, settled: Settled): boolean {
  if (where === "query") return !settled.query.includes(name.toLowerCase());
  // Many servers read `_` in a header's name as `-`.
  const plain = (header: string): string => header.toLowerCase().replaceAll("_", "-");
  if (where === "header") {
    if (!HEADER_NAME.test(name))
      throw new Unusable(`No header can be named "${name}". Correct the document.`);
    return !RESERVED_HEADER.test(plain(name)) && !settled.headers.map(plain).includes(plain(name));
  }
  if (required && !settled.headers.includes("cookie"))
    throw new Unusable(
      `It needs the cookie ${name}, which no argument may set. Give a Cookie under headers.`,
    );
  return false;
}

function parameterInput({
  name,
  in: where,
  required,
  description,
  style,
  explode,
  ...rest
}: Parameter): Input {
  const [contentType, media] = Object.entries(rest.content ?? {})[0] ?? [];
  const schema = objectOf(rest.schema ?? media?.schema);
  return {
    ...{ name, in: where as Place["in"], style, explode, contentType },
    keys: keysOf(schema),
    required: where === "path" || required === true,
    schema: { ...schema, description: description ?? schema.description },
  };
}

/** Those that any of a schema's alternatives declares. */
function propertiesOf(schema: Json | undefined): [string, Json][] {
  const { anyOf, oneOf } = objectOf(schema);
  return [schema, ...listOf(anyOf), ...listOf(oneOf)].flatMap((form) => [...fieldsOf(form).writable]);
}

function keysOf(schema: Json): string[] {
  return propertiesOf(schema).map(([name]) => name);
}

function bodyOf(
  method: string,
  requestBody: RequestBody | null | undefined,
  others: readonly Input[],
): { body: Body; inputs: Input[] } | undefined {
  const offers = Object.entries(requestBody?.content ?? {});
  if (!requestBody || offers.length === 0) return undefined;
  const required = requestBody.required === true;
  if (method === "GET" || method === "HEAD") {
    if (required) throw new Unusable(`It needs a body, which a ${method} request does not carry.`);
    return undefined;
  }
  const [offer] = KINDS.flatMap(([kind, pattern]) =>
    offers.filter(([type]) => pattern.test(type)).map(([type, media]) => ({ kind, type, ...media })),
  );
  if (!offer || objectOf(offer.schema).format === "binary") {
    const types = offers.map(([type]) => type).join(" or ");
    throw new Unusable(`It takes ${types}, and only JSON, forms without files and plain text can be sent.`);
  }
  const { kind, type, encoding } = offer;
  const body = {
    kind,
    mediaType: type.includes("*") ? "application/json" : type,
    required,
    fields: (kind === "form" ? propertiesOf(offer.schema) : []).map(([name, field]) => ({
      ...(encoding && Object.hasOwn(encoding, name) && encoding[name]),
      name,
      keys: keysOf(field),
    })),
  };
  const schema = kind === "text" ? { type: "string" } : objectOf(offer.schema);
  const fields = flatFields(schema);
  if (fields && !fields.some(({ name }) => others.some((other) => other.name === name)))
    return { body, inputs: fields };
  const described = { ...schema, description: requestBody.description ?? schema.description };
  return { body, inputs: [{ in: "body", name: "body", required, schema: described }] };
}

function flatFields(schema: JsonObject): Input[] | undefined {
  const members = membersOf(schema);
  const { writable, readOnly } = fieldsOf(schema);
  const required = members.flatMap((member) => listOf(member.required).map(String));
  const isList = (member: JsonObject): boolean =>
    [member.type ?? "object"].flat().includes("object") &&
    !member.additionalProperties &&
    !TIES_FIELDS.some((keyword) => keyword in member);
  const isOpen = writable.size === 0 && !members.some((member) => member.additionalProperties === false);
  const lacksOne = required.some((name) => !writable.has(name) && !readOnly.includes(name));
  if (isOpen || lacksOne || !members.every(isList)) return undefined;
  return [...writable].map(([name, field]) => ({
    in: "field",
    name,
    schema: field,
    required: required.includes(name),
  }));
}

/** Some providers refuse a tool whose argument is named like `page[size]`. */
function freeName({ name, in: where }: Input, taken: Set<string>): string {
  const plain = /^[\w.-]+$/.test(name) ? name : (name.match(/[\p{L}\p{N}_.-]+/gu)?.join("_") ?? where);
  let free = taken.has(plain) ? `${where}_${plain}` : plain;
  for (let count = 2; taken.has(free); count++) free = `${where}_${plain}_${count}`;
  taken.add(free);
  return free;
}
