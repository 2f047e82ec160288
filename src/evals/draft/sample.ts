import RandExp from "randexp";
import { isJsonObject, type Json, type JsonObject, withPlainNumbers } from "../../json/json.ts";
import { pointedAt } from "../../json/schema.ts";

/** A schema may refer to itself, or ask for a million items. */
const MOST_STEPS = 300;
const LONGEST = 200;

const FORMATS: Record<string, string> = {
  date: "2030-01-15",
  "date-time": "2030-01-15T09:00:00Z",
  time: "09:00:00Z",
  duration: "P1D",
  email: "someone@example.com",
  hostname: "example.com",
  ipv4: "192.0.2.1",
  ipv6: "2001:db8::1",
  uri: "https://example.com/sample",
  url: "https://example.com/sample",
  uuid: "00000000-0000-4000-8000-000000000001",
  byte: "c2FtcGxl",
};

/** The least that a schema asks for. It may still not fit, so check it. Null if that is too much to write out. */
export function sampleArguments(parameters: JsonObject): JsonObject | null {
  const root = withPlainNumbers(parameters);
  let steps = 0;
  const spend = (count = 1): void => {
    steps += count;
    if (steps > MOST_STEPS) throw new RangeError("The sample is too large.");
  };

  function flattened(node: Json | undefined): JsonObject {
    spend();
    if (!isJsonObject(node)) return {};
    const { $ref, allOf, anyOf, oneOf, ...own } = node;
    const firstOf = (choices: Json | undefined): Json[] =>
      listIn(choices)
        .filter((choice) => !(isJsonObject(choice) && choice.type === "null"))
        .slice(0, 1);
    const pointed = typeof $ref === "string" ? [pointedAt($ref, root)] : [];
    const parts = [...pointed, ...listIn(allOf), ...firstOf(anyOf), ...firstOf(oneOf)].map(flattened);
    return [...parts, own].reduce(merged);
  }

  function sample(node: Json | undefined, name: string): Json {
    const schema = flattened(node);
    const { examples, example, properties, items, prefixItems, required, minItems } = schema;
    const given = [schema.const, listIn(schema.enum)[0], listIn(examples)[0], example, schema.default].find(
      (value) => value != null && value !== "" && JSON.stringify(value).length <= LONGEST,
    );
    if (given !== undefined && node !== root) return given;
    const type = [schema.type].flat().find((each) => each !== "null");
    if (type === "boolean") return true;
    if (type === "integer" || type === "number") return numberFor(schema);
    if (type === "array" || items) {
      const fixed = listIn(prefixItems ?? items);
      const length = Math.max(Number(minItems) || 1, fixed.length);
      spend(length);
      return Array.from({ length }, (_, at) =>
        sample(fixed[at] ?? items, at > 0 ? `${name}-${at + 1}` : name),
      );
    }
    if (type === "object" || properties) {
      const fields = isJsonObject(properties) ? properties : {};
      return Object.fromEntries(listIn(required).map((key) => [key, sample(fields[`${key}`], `${key}`)]));
    }
    return textFor(schema, name, spend);
  }

  try {
    const args = sample(root, "");
    return isJsonObject(args) ? args : {};
  } catch {
    return null;
  }
}

function listIn(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

function merged(a: JsonObject, b: JsonObject): JsonObject {
  const both = isJsonObject(a.properties) &&
    isJsonObject(b.properties) && { properties: { ...a.properties, ...b.properties } };
  return { ...a, ...b, ...both, required: [...listIn(a.required), ...listIn(b.required)] };
}

function numberFor(schema: JsonObject): number {
  const at = (key: string): number | undefined => (typeof schema[key] === "number" ? schema[key] : undefined);
  const step = at("multipleOf") ?? 1;
  const [above = -Infinity, below = Infinity] = [at("exclusiveMinimum"), at("exclusiveMaximum")];
  const least = Math.max(Math.ceil((at("minimum") ?? -Infinity) / step), Math.floor(above / step) + 1);
  const most = Math.min(Math.floor((at("maximum") ?? Infinity) / step), Math.ceil(below / step) - 1);
  // No whole number lies between 0 and 1.
  if (least > most) return ((at("minimum") ?? above) + (at("maximum") ?? below)) / 2;
  return Math.min(Math.max(1, least), most) * step;
}

function textFor(
  { format, pattern, minLength, maxLength }: JsonObject,
  name: string,
  spend: (count: number) => void,
): string {
  if (typeof format === "string" && Object.hasOwn(FORMATS, format)) return `${FORMATS[format]}`;
  const words = `sample-${name.replace(/[^\w-]/g, "").slice(0, 30)}`;
  const text = words
    .padEnd(Math.min(Number(minLength) || 0, LONGEST), "x")
    .slice(0, Number(maxLength) || undefined);
  if (typeof pattern !== "string") return text;
  const matching = new RandExp(pattern);
  matching.defaultRange.subtract(0, 0x2f);
  matching.randInt = (least, most) => {
    const chosen = Math.min(Math.max(least, 1), most);
    spend(chosen);
    return chosen;
  };
  return matching.gen();
}
