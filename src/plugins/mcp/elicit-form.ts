import { isDeepStrictEqual } from "node:util";
import { isJsonObject, type Json, type JsonObject } from "../../json/json.ts";
import { pointedAt } from "../../json/schema.ts";
import { messageOf } from "../../runtime/errors.ts";
import { clip } from "../../text/clip.ts";
import type { AnswerValues, Question, QuestionField } from "../../tools/question.ts";
import { ToolError } from "../../tools/tool.ts";

const LABEL_CHARS = 190;
const DESCRIPTION_CHARS = 300;
/** A server's name that a question's field can have too. */
const USABLE_NAME = /^\p{L}[\p{L}\p{N}_]{0,39}$/u;

/** A server's form as our question, and the way back from its answer. */
export interface ElicitForm {
  question: Question;
  contentOf(values: AnswerValues): JsonObject;
}

/** Takes secrets out of what is shown. The values that go back to the server stay whole. */
type Hide = (text: string) => string;

type Option = { value: string; label: string; json: Json };

/** @throws `ToolError` when it cannot be shown. */
export function formOf(params: Json | undefined, hide: Hide): ElicitForm {
  try {
    return readForm(isJsonObject(params) ? params : {}, hide);
  } catch (error) {
    const why = `The server asked a question that cannot be shown: ${hide(messageOf(error))}`;
    throw new ToolError(why, "Give arguments that leave nothing to ask, or tell whoever runs this bot.");
  }
}

function readForm({ mode = "form", message, requestedSchema: root }: JsonObject, hide: Hide): ElicitForm {
  if (mode !== "form") throw new Error("it is not a form. Deskhand sends nobody to a server's web page.");
  if (!isJsonObject(root)) throw new Error("it has no schema.");
  const schemas = Object.entries(isJsonObject(root.properties) ? root.properties : {});
  const required = Array.isArray(root.required) ? root.required : [];
  const properties = schemas.map(([name, given], index) => {
    const schema = simplified(given, root);
    const options = optionsOf(schema, root, hide);
    const field: QuestionField = {
      name: USABLE_NAME.test(name) && hide(name) === name ? name : `field_${index + 1}_`,
      label: wordsIn(schema.title, LABEL_CHARS, hide) ?? wordsIn(name, LABEL_CHARS, hide),
      description: wordsIn(schema.description, DESCRIPTION_CHARS, hide),
      optional: !required.includes(name),
      ...(options.length > 0 ? choiceField(schema, options) : plainField(name, schema, hide)),
    };
    return { name, field };
  });
  const text = typeof message === "string" ? hide(message).trim() : "";
  return {
    question: { question: text || "?", fields: properties.map(({ field }) => field) },
    contentOf: (values) =>
      Object.fromEntries(
        properties
          .filter(({ field }) => Object.hasOwn(values, field.name))
          .map(({ name, field }) => [name, values[field.name]]),
      ),
  };
}

/** Without the `$ref`s and the "or null" that schema generators add. A field that is left out is never null. */
function simplified(given: Json | undefined, root: JsonObject): JsonObject {
  const schema = isJsonObject(given) ? given : {};
  const branches = objectsIn(schema.anyOf).filter(({ type }) => type !== "null");
  const isWrapper = branches.length === 1 && branches[0]?.const === undefined;
  const own = isWrapper ? { ...branches[0], ...schema, anyOf: undefined } : schema;
  const whole = { ...(typeof own.$ref === "string" && pointedAt(own.$ref, root)), ...own };
  const [type, other] = [whole.type].flat().filter((each) => each !== "null");
  return { ...whole, type: other === undefined ? type : whole.type };
}

function optionsOf(schema: JsonObject, root: JsonObject, hide: Hide): Option[] {
  if (schema.type === "boolean") return [];
  const listing = schema.type === "array" ? simplified(schema.items, root) : schema;
  const values = listing.const === undefined ? listing.enum : [listing.const];
  const names = Array.isArray(listing.enumNames) ? listing.enumNames : [];
  const listed = Array.isArray(values)
    ? values.map((value, index) => ({ const: value, title: names[index] }))
    : objectsIn(listing.oneOf ?? listing.anyOf);
  return listed.flatMap(({ const: json = null, title }, index) => {
    const written = typeof json === "string" && json && json === json.trim() ? json : JSON.stringify(json);
    const shown = clip(hide(written), LABEL_CHARS);
    const value = shown === written ? written : `#${index + 1}`;
    return json === null ? [] : { value, label: wordsIn(title, LABEL_CHARS, hide) ?? shown, json };
  });
}

function choiceField(schema: JsonObject, choices: Option[]): Partial<QuestionField> {
  const picked = [schema.default ?? []]
    .flat()
    .map((given) => choices.find(({ json }) => isDeepStrictEqual(json, given))?.value ?? "");
  if (schema.type !== "array") return { choices, default: picked[0] };
  const bounds = { min: numberIn(schema.minItems), max: numberIn(schema.maxItems) };
  return { choices, multiple: true, default: Array.isArray(schema.default) ? picked : undefined, ...bounds };
}

function plainField(name: string, schema: JsonObject, hide: Hide): Partial<QuestionField> {
  const { type, default: given, format, pattern } = schema;
  if (type === "boolean") return { type, default: typeof given === "boolean" ? given : undefined };
  if (type === "number" || type === "integer") {
    return {
      ...{ type, default: numberIn(given), min: numberIn(schema.minimum), max: numberIn(schema.maximum) },
      exclusiveMinimum: numberIn(schema.exclusiveMinimum),
      exclusiveMaximum: numberIn(schema.exclusiveMaximum),
    };
  }
  if (type !== "string") throw new Error(`its field ${JSON.stringify(name)} is no text, number or choice.`);
  return {
    ...(typeof given === "string" && { default: given, defaultLabel: hide(given) }),
    ...{ minLength: numberIn(schema.minLength), maxLength: numberIn(schema.maxLength) },
    format: typeof format === "string" ? format : undefined,
    // It is shown with an answer that breaks it.
    pattern: typeof pattern === "string" && hide(pattern) === pattern ? pattern : undefined,
  };
}

function objectsIn(list: Json | undefined): JsonObject[] {
  return Array.isArray(list) ? list.filter(isJsonObject) : [];
}

function wordsIn(text: Json | undefined, most: number, hide: Hide): string | undefined {
  return typeof text === "string" && text.trim() ? clip(hide(text).trim(), most) : undefined;
}

/** Generators write the largest safe integer where there is no bound. */
function numberIn(value: Json | undefined): number | undefined {
  return typeof value === "number" && Math.abs(value) < Number.MAX_SAFE_INTEGER ? value : undefined;
}
