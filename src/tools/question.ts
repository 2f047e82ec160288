import { z } from "zod";
import type { Json } from "../json/json.ts";
import { AppError } from "../runtime/errors.ts";
import type { Language } from "../text/language.ts";
import { QUESTION_WORDING } from "../text/wording/questions.ts";

const FIELD_NAME = /^\p{L}[\p{L}\p{N}_]{0,39}$/u;
const FORMATS = ["email", "uri", "date", "date-time"] as const;

/** A choice that is shown as it is, or a value with the words that are shown for it. With `json`, the answer is that. */
export type Choice = string | { value: string; label: string; json?: Json };

export interface QuestionField {
  /** Its key in the answer. */
  name: string;
  /** By default its name. */
  label?: string;
  /** Text, unless it says otherwise or has `choices`. A `boolean` is asked as yes or no. */
  type?: "text" | "number" | "integer" | "boolean" | "choice";
  choices?: readonly Choice[];
  optional?: boolean;
  /** Shown after its label. */
  description?: string;
  /** Shown, and given when the field is left out. For choices, their values. */
  default?: string | number | boolean | readonly string[];
  /** Shown in place of a text's default. */
  defaultLabel?: string;
  /** Any number of its choices may be picked. */
  multiple?: boolean;
  /** The bounds of a number, or of how many choices are picked, which it may equal. */
  min?: number;
  max?: number;
  /** These mean what they do in JSON Schema. A `pattern` or a `format` that is not understood is not checked. */
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  minLength?: number;
  maxLength?: number;
  pattern?: string;
  format?: string;
}

/** With `choices` one is picked, with `fields` a form is filled in, and with neither the answer is any text. */
export type Question = { question: string; choices?: readonly Choice[]; fields?: readonly QuestionField[] };

/** As stored, by field name. A choice is its index, and several are joined by commas. */
export type Answers = Record<string, string | number>;

/** What a tool is given, by field name. A field that takes several choices gives a list. */
export type AnswerValues = Record<string, Json>;

type ValueOf<Field> = Field extends { type: "number" | "integer" }
  ? number
  : Field extends { type: "boolean" }
    ? boolean
    : Field extends { multiple: true }
      ? ChoiceOf<Field>[]
      : ChoiceOf<Field>;

type ChoiceOf<Field> = Field extends { choices: readonly { json: infer Value }[] } ? Value : string;

export type AnswersTo<Fields extends readonly QuestionField[]> = {
  [Field in Fields[number] as Field["name"]]: Field extends { optional: true }
    ? ValueOf<Field> | undefined
    : ValueOf<Field>;
};

export interface Ask {
  <const Fields extends readonly QuestionField[]>(form: {
    question: string;
    fields: Fields;
  }): Promise<AnswersTo<Fields>>;
  (question: { question: string; choices?: readonly Choice[] }): Promise<string>;
}

export type Field = Omit<QuestionField, "type" | "choices" | "default" | "format"> & {
  label: string;
  type: "text" | "number" | "choice";
  /** Its number has no fraction. */
  integer?: true;
  format?: (typeof FORMATS)[number];
  choices: Exclude<Choice, string>[];
  optional: boolean;
  /** In the shape of a stored answer. */
  default?: Answers[string];
};

/** A question in the one shape that is stored, drawn and answered. */
export type Posed = {
  question: string;
  fields: Field[];
  /** Its one field is yes or no. A yes gives no value, and a no cancels. */
  confirms?: true;
};

/** The one field of a question that is no form. */
const SOLE_FIELD = "answer";

const words = (most: number) => z.string().trim().min(1).max(most);

// Models and workflows write amounts and ids as numbers.
const choiceText = z.union([words(200), z.number().transform(String)]);

const choices = z
  .array(
    z.union([
      choiceText,
      z.object({ value: choiceText, label: choiceText, json: z.custom<Json>().optional() }),
    ]),
  )
  .max(100)
  .default([])
  .transform((all) => all.map((each) => (typeof each === "string" ? { value: each, label: each } : each)));

const field = z
  .object({
    name: z.string().regex(FIELD_NAME, "use up to 40 letters, digits and _"),
    label: words(200).optional(),
    type: z.enum(["text", "number", "integer", "boolean", "choice"]).default("text"),
    choices,
    optional: z.boolean().default(false),
    min: z.number().optional(),
    max: z.number().optional(),
    description: words(500).optional(),
    default: z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]).optional(),
    defaultLabel: z.string().optional(),
    multiple: z.boolean().optional(),
    exclusiveMinimum: z.number().optional(),
    exclusiveMaximum: z.number().optional(),
    minLength: z.number().optional(),
    maxLength: z.number().optional(),
    pattern: z.string().refine(isPattern).optional().catch(undefined),
    format: z.enum(FORMATS).optional().catch(undefined),
  })
  .refine(({ type, choices }) => type !== "choice" || choices.length > 0, "give its choices")
  .refine(({ min = -Infinity, max = Infinity }) => min <= max, "min is above max");

const shape = z
  .object({ question: words(2_000), choices, fields: z.array(field).max(25).default([]) })
  .refine(({ choices, fields }) => !choices.length || !fields.length, "give choices or fields, not both")
  .refine(
    ({ fields }) => new Set(fields.map(({ name }) => name)).size === fields.length,
    "give each field a name of its own",
  );

function isPattern(source: string): boolean {
  try {
    return Boolean(new RegExp(source, "u"));
  } catch {
    return false;
  }
}

function fieldOf(
  { label, type, default: given, ...rest }: z.output<typeof field>,
  language: Language,
): Field {
  const { yes, no } = QUESTION_WORDING[language];
  const yesOrNo = [true, false].map((json) => ({ value: `${json}`, label: json ? yes : no, json }));
  const choices = type === "boolean" ? yesOrNo : rest.choices;
  return {
    ...{ ...rest, choices, label: label ?? rest.name },
    ...defaultOf(given, { ...rest, choices }),
    ...(type === "integer" && { integer: true }),
    type: choices.length > 0 ? "choice" : type === "text" ? type : "number",
  };
}

/** One that is not among the choices is no default. */
function defaultOf(
  given: QuestionField["default"],
  { choices, multiple }: Pick<Field, "choices" | "multiple">,
): Partial<Field> {
  if (given === undefined) return {};
  if (choices.length === 0)
    return typeof given === "object" || typeof given === "boolean" ? {} : { default: given, optional: true };
  const picks = [given].flat().map((each) => choices.findIndex(({ value }) => value === `${each}`));
  if (picks.includes(-1)) return {};
  return { default: multiple ? picks.join() : picks[0], optional: true };
}

/** The choices that a stored answer stands for. */
export function pickedIn({ choices }: Field, stored: Answers[string]): Field["choices"] {
  return (`${stored}`.match(/\d+/g) ?? []).flatMap((index) => choices[Number(index)] ?? []);
}

/** The fields that have an answer or a default, each with that. */
export function filledIn({ fields, confirms }: Posed, stored: Answers): [Field, Answers[string]][] {
  return (confirms ? [] : fields).flatMap((each): [Field, Answers[string]][] => {
    const value = Object.hasOwn(stored, each.name) ? stored[each.name] : each.default;
    return value === undefined ? [] : [[each, value]];
  });
}

export function valuesOf(posed: Posed, stored: Answers): AnswerValues {
  const values = filledIn(posed, stored).map(([each, value]) => {
    if (each.type !== "choice") return [each.name, value];
    const picked = pickedIn(each, value).map((choice) => choice.json ?? choice.value);
    return [each.name, each.multiple ? picked : (picked[0] ?? "")];
  });
  return Object.fromEntries(values);
}

/** @throws `tool_invalid`, with what to correct, when it cannot be asked. */
export function pose(asked: unknown, language: Language = "en"): Posed {
  const { data, error } = shape.safeParse(asked);
  if (error) {
    const faults = error.issues.map(({ path, message }) => `${path.join(".") || "question"}: ${message}`);
    throw new AppError("tool_invalid", `The question cannot be asked. ${faults.join("; ")}`);
  }
  const { question, choices, fields } = data;
  const type = choices.length > 0 ? "choice" : "text";
  const sole: Field = { name: SOLE_FIELD, label: "", type, choices, optional: false };
  return { question, fields: fields.length > 0 ? fields.map((each) => fieldOf(each, language)) : [sole] };
}

/** A context's `ask`, over whatever gives the answers. */
export function askWith(answer: (posed: Posed) => AnswerValues, language?: Language): Ask {
  return (async (question: Question) => {
    const answers = answer(pose(question, language));
    return question.fields ? answers : answers[SOLE_FIELD];
  }) as Ask;
}

/** Why a question fails outside a conversation, and what to do. */
export function nobodyToAsk({ question, fields }: Posed): [why: string, hint: string] {
  const choices = fields.flatMap((each) => each.choices.map(({ label }) => label));
  const among = choices.length > 0 ? ` (${choices.join("; ")})` : "";
  return [
    `The tool has a question, and nobody can answer it here: ${question}${among}`,
    "Give arguments that leave no doubt, or ask in a chat.",
  ];
}
