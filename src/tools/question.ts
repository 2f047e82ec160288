import { z } from "zod";
import { AppError } from "../runtime/errors.ts";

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
  /** The bounds of a number, which it may equal. */
  min?: number;
  max?: number;
}

/** With `choices` one is picked, with `fields` a form is filled in, and with neither the answer is any text. */
export type Question = { question: string; choices?: readonly Choice[]; fields?: readonly QuestionField[] };

/** By field name. A question without fields has the one field `answer`. */
export type Answers = Record<string, string | number>;

/** What a tool is given, by field name. A field that takes several choices gives a list. */
export type Values = Record<string, string | number | string[]>;

type ValueOf<Field> = Field extends { type: "number" } ? number : string;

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

export type Field = {
  name: string;
  label: string;
  type: "text" | "number" | "choice";
  choices: { value: string; label: string }[];
  optional: boolean;
  min?: number;
  max?: number;
};

/** A question in the one shape that is stored, drawn and answered. */
export type Posed = { question: string; fields: Field[] };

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
    name: z.string().regex(/^\p{L}[\p{L}\p{N}_]{0,39}$/u, "use up to 40 letters, digits and _"),
    label: words(200).optional(),
    type: z.enum(["text", "number", "choice"]).default("text"),
    choices,
    optional: z.boolean().default(false),
    min: z.number().optional(),
    max: z.number().optional(),
  })
  .refine(({ type, choices }) => type !== "choice" || choices.length > 0, "give its choices")
  .refine(({ min = -Infinity, max = Infinity }) => min <= max, "min is above max")
  .transform(
    ({ label, type, ...rest }): Field => ({
      ...rest,
      label: label ?? rest.name,
      type: rest.choices.length > 0 ? "choice" : type,
    }),
  );

const shape = z
  .object({ question: words(1_000), choices, fields: z.array(field).max(10).default([]) })
  .refine(({ choices, fields }) => !choices.length || !fields.length, "give choices or fields, not both")
  .refine(
    ({ fields }) => new Set(fields.map(({ name }) => name)).size === fields.length,
    "give each field a name of its own",
  );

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
export function askWith(answer: (posed: Posed) => Answers): Ask {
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
