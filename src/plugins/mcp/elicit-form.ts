import { isJsonObject, type Json, type JsonObject } from "../../json/json.ts";
import { pointedAt } from "../../json/schema.ts";
import { messageOf } from "../../runtime/errors.ts";
import { clip } from "../../text/clip.ts";
import type { Language } from "../../text/language.ts";
import { QUESTION_WORDING } from "../../text/wording/questions.ts";
import { FIELD_NAME, FORMATS, isPattern } from "../../tools/field-rules.ts";
import type { AnswerValues, Question, QuestionField } from "../../tools/question.ts";
import { ToolError } from "../../tools/tool.ts";

const LABEL_CHARS = 190;
const DESCRIPTION_CHARS = 300;

/** A server's form as our question, and the way back from its answer. */
export interface ElicitForm {
  question: Question;
  contentOf(values: AnswerValues): JsonObject;
}

/** `value` is the server's, and `key` stands for it in the question. */
type Option = { value: Json; key: string; label: string };

type Property = { name: string; field: QuestionField; options: Option[] };

/** @throws `ToolError` when it cannot be shown. */
export function formOf(params: Json | undefined, language: Language): ElicitForm {
  try {
    return readForm(isJsonObject(params) ? params : {}, language);
  } catch (error) {
    const why = `The server asked a question that cannot be shown: ${messageOf(error)}`;
    throw new ToolError(why, "Give arguments that leave nothing to ask, or tell whoever runs this bot.");
  }
}

function readForm(
  { mode = "form", message, requestedSchema: root }: JsonObject,
  language: Language,
): ElicitForm {
  if (mode !== "form") throw new Error("it is not a form. Deskhand sends nobody to a server's web page.");
  if (!isJsonObject(root)) throw new Error("it has no schema.");
  const schemas = Object.entries(isJsonObject(root.properties) ? root.properties : {});
  const required = Array.isArray(root.required) ? root.required : [];
  const properties = schemas.map(([name, given], index): Property => {
    const schema = simplified(given, root);
    const options = optionsOf(schema, root, language);
    const field = {
      name: FIELD_NAME.test(name) ? name : `field_${index + 1}_`,
      label: wordsIn(schema.title, LABEL_CHARS) ?? wordsIn(name, LABEL_CHARS),
      description: wordsIn(schema.description, DESCRIPTION_CHARS),
      optional: !required.includes(name),
      ...(options.length > 0 ? choiceField(schema, options) : plainField(name, schema)),
    };
    return { name, field, options };
  });
  const text = typeof message === "string" ? message.trim() : "";
  const question = { question: text || "?", fields: properties.map(({ field }) => field) };
  return { question, contentOf: (values) => Object.fromEntries(properties.flatMap(entryFrom(values))) };
}

function entryFrom(values: AnswerValues): (property: Property) => [string, Json][] {
  return ({ name, field, options }) => {
    const given = Object.hasOwn(values, field.name) ? values[field.name] : undefined;
    if (given === undefined) return [];
    const meant = (key: string | number): Json => options.find((each) => each.key === key)?.value ?? key;
    return [[name, Array.isArray(given) ? given.map(meant) : meant(given)]];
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

function optionsOf(schema: JsonObject, root: JsonObject, language: Language): Option[] {
  const { yes, no } = QUESTION_WORDING[language];
  if (schema.type === "boolean") return [optionOf(true, yes), optionOf(false, no)];
  const {
    enum: values,
    enumNames,
    oneOf,
    anyOf,
    const: only,
  } = schema.type === "array" ? simplified(schema.items, root) : schema;
  if (only !== undefined) return [optionOf(only)];
  const names = Array.isArray(enumNames) ? enumNames : [];
  const options = Array.isArray(values)
    ? values.map((value, index) => optionOf(value, names[index]))
    : objectsIn(oneOf ?? anyOf).map((each) => optionOf(each.const ?? null, each.title));
  return options.filter(({ value }) => value !== null);
}

function optionOf(value: Json, title?: Json): Option {
  const isPlain = typeof value === "string" && value === wordsIn(value, LABEL_CHARS);
  const key = isPlain ? value : JSON.stringify(value);
  return { value, key, label: wordsIn(title, LABEL_CHARS) ?? key };
}

function choiceField(schema: JsonObject, options: Option[]): Partial<QuestionField> {
  const choices = options.map(({ key, label }) => ({ value: key, label }));
  const keys = [schema.default ?? []].flat().map((value) => optionOf(value).key);
  if (schema.type !== "array") return { choices, default: keys[0] };
  const bounds = { min: numberIn(schema.minItems), max: numberIn(schema.maxItems) };
  return { choices, multiple: true, default: Array.isArray(schema.default) ? keys : undefined, ...bounds };
}

function plainField(name: string, schema: JsonObject): Partial<QuestionField> {
  const { type, default: given, format, pattern } = schema;
  if (type === "number" || type === "integer") {
    return {
      ...{ type: "number", whole: type === "integer", default: numberIn(given) },
      ...{ min: numberIn(schema.minimum), max: numberIn(schema.maximum) },
      ...{ above: numberIn(schema.exclusiveMinimum), below: numberIn(schema.exclusiveMaximum) },
    };
  }
  if (type !== "string") throw new Error(`its field ${JSON.stringify(name)} is no text, number or choice.`);
  return {
    default: typeof given === "string" ? given : undefined,
    ...{ minLength: numberIn(schema.minLength), maxLength: numberIn(schema.maxLength) },
    // The server checks again, so one that is unknown here costs only its own check.
    format: FORMATS.find((known) => known === format),
    pattern: typeof pattern === "string" && isPattern(pattern) ? pattern : undefined,
  };
}

function objectsIn(list: Json | undefined): JsonObject[] {
  return Array.isArray(list) ? list.filter(isJsonObject) : [];
}

function wordsIn(text: Json | undefined, most: number): string | undefined {
  return typeof text === "string" && text.trim() ? clip(text.trim(), most) : undefined;
}

/** Generators write the largest safe integer where there is no bound. */
function numberIn(value: Json | undefined): number | undefined {
  return typeof value === "number" && Math.abs(value) < Number.MAX_SAFE_INTEGER ? value : undefined;
}
