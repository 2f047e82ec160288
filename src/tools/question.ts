import { z } from "zod";
import { AppError } from "../runtime/errors.ts";
import { FIELD_NAME, FORMATS, isPattern } from "./field-rules.ts";

/** A choice that is shown as it is, or a value with the words that are shown for it. */
export type Choice = string | { value: string; label: string };

export interface QuestionField {
  /** Its key in the answer. */
  name: string;
  /** By default its name. */
  label?: string;
  /** Text, unless it is a number or has `choices`. */
  type?: "text" | "number" | "choice";
  choices?: readonly Choice[];
  optional?: boolean;
  /** Shown after its label. */
  description?: string;
  /** Shown, and given when the field is left out. For choices, their values. */
  default?: string | number | readonly string[];
  /** Any number of its choices may be picked. */
  multiple?: boolean;
  /** The bounds of a number, or of how many choices are picked, which it may equal. */
  min?: number;
  max?: number;
  /** The bounds of a number, which it may not equal. */
  above?: number;
  below?: number;
  /** The number has no fraction. */
  whole?: boolean;
  /** What a text must be like. `pattern` is a regular expression, and `format` one of JSON Schema's. */
  minLength?: number;
  maxLength?: number;
  pattern?: string;
  format?: (typeof FORMATS)[number];
}

/** With `choices` one is picked, with `fields` a form is filled in, and with neither the answer is any text. */
export type Question = { question: string; choices?: readonly Choice[]; fields?: readonly QuestionField[] };

/** As stored, by field name. A choice is its index, and several are joined by commas. */
export type Answers = Record<string, string | number>;

/** What a tool is given, by field name. A field that takes several choices gives a list. */
export type AnswerValues = Record<string, string | number | string[]>;

type ValueOf<Field> = Field extends { type: "number" }
  ? number
  : Field extends { multiple: true }
    ? string[]
    : string;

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

export type Field = Omit<QuestionField, "choices" | "default"> & {
  label: string;
  type: "text" | "number" | "choice";
  choices: { value: string; label: string }[];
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
  .array(z.union([choiceText, z.object({ value: choiceText, label: choiceText })]))
  .max(100)
  .default([])
  .transform((all) => all.map((each) => (typeof each === "string" ? { value: each, label: each } : each)));

const field = z
  .object({
    name: z.string().regex(FIELD_NAME, "use up to 40 letters, digits and _"),
    label: words(200).optional(),
    type: z.enum(["text", "number", "choice"]).default("text"),
    choices,
    optional: z.boolean().default(false),
    min: z.number().optional(),
    max: z.number().optional(),
    description: words(500).optional(),
    default: z.union([z.string(), z.number(), z.array(z.string())]).optional(),
    multiple: z.boolean().optional(),
    above: z.number().optional(),
    below: z.number().optional(),
    whole: z.boolean().optional(),
    minLength: z.number().optional(),
    maxLength: z.number().optional(),
    pattern: z.string().refine(isPattern, "it is no regular expression").optional(),
    format: z.enum(FORMATS).optional(),
  })
  .refine(({ type, choices }) => type !== "choice" || choices.length > 0, "give its choices")
  .refine(({ min = -Infinity, max = Infinity }) => min <= max, "min is above max")
  .transform(
    ({ label, type, default: given, ...rest }): Field => ({
      ...rest,
      ...defaultOf(given, rest),
      label: label ?? rest.name,
      type: rest.choices.length > 0 ? "choice" : type,
    }),
  );

const shape = z
  .object({ question: words(2_000), choices, fields: z.array(field).max(25).default([]) })
  .refine(({ choices, fields }) => !choices.length || !fields.length, "give choices or fields, not both")
  .refine(
    ({ fields }) => new Set(fields.map(({ name }) => name)).size === fields.length,
    "give each field a name of its own",
  );

/** One that is not among the choices is no default. */
function defaultOf(
  given: QuestionField["default"],
  { choices, multiple }: Pick<Field, "choices" | "multiple">,
): Partial<Field> {
  if (given === undefined) return {};
  if (choices.length === 0) return typeof given === "object" ? {} : { default: given, optional: true };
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
    const picked = pickedIn(each, value).map((choice) => choice.value);
    return [each.name, each.multiple ? picked : (picked[0] ?? "")];
  });
  return Object.fromEntries(values);
}

/** As `pose`, for a question that comes from a tool's `run`. There, a form of no fields asks only for a yes. */
export function poseMidway(asked: Question, [yes, no]: readonly [string, string]): Posed {
  if (asked.fields?.length !== 0) return pose(asked);
  const choices = [
    { value: "yes", label: yes },
    { value: "no", label: no },
  ];
  return { ...pose({ question: asked.question, choices }), confirms: true };
}

/** @throws `tool_invalid`, with what to correct, when it cannot be asked. */
export function pose(asked: unknown): Posed {
  const { data, error } = shape.safeParse(asked);
  if (error) {
    const faults = error.issues.map(({ path, message }) => `${path.join(".") || "question"}: ${message}`);
    throw new AppError("tool_invalid", `The question cannot be asked. ${faults.join("; ")}`);
  }
  const { question, choices, fields } = data;
  const type = choices.length > 0 ? "choice" : "text";
  const sole: Field = { name: SOLE_FIELD, label: "", type, choices, optional: false };
  return { question, fields: fields.length > 0 ? fields : [sole] };
}

/** A context's `ask`, over whatever gives the answers. */
export function askWith(answer: (posed: Posed) => AnswerValues): Ask {
  return (async (question: Question) => {
    const answers = answer(pose(question));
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
