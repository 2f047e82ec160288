import { z } from "zod";
import type { JsonObject } from "../json/json.ts";

export const OPENAI_URL = "https://api.openai.com/v1";

/** A variable's value is always text. */
const numeric = z.union([z.number(), z.string().trim().min(1).transform(Number)]);
const WRITE_COUNT = "use a whole number, 1 or more";
const count = z
  .union([numeric], WRITE_COUNT)
  .pipe(z.number(WRITE_COUNT).int(WRITE_COUNT).min(1, WRITE_COUNT));

const WRITE_TEMPERATURE = "use a number from 0 to 2, or off";
const off = z.union([
  z.literal(false),
  z.null(),
  z.stringbool({ truthy: [], falsy: ["off", "false", "no"] }),
]);
const temperature = z
  .union([off.transform(() => null), numeric], WRITE_TEMPERATURE)
  .pipe(z.number(WRITE_TEMPERATURE).min(0, WRITE_TEMPERATURE).max(2, WRITE_TEMPERATURE).nullable());

const options = {
  api: z
    .string("use chat or responses")
    .toLowerCase()
    .pipe(z.enum(["chat", "responses"]))
    .optional(),
  temperature: temperature.optional(),
  maxTokens: count.optional(),
  extraBody: z
    .record(z.string(), z.unknown(), "write keys and values, such as enable_thinking: false")
    .transform((body) => body as JsonObject)
    .optional(),
  usage: z.union([z.boolean(), z.stringbool()], "use true or false").optional(),
  vision: z.union([z.boolean(), z.stringbool()], "use true or false").optional(),
  toolCalling: z
    .string("use native, json or grammar")
    .toLowerCase()
    .pipe(z.enum(["native", "json", "grammar"]))
    .optional(),
  concurrency: count.optional(),
};

const WRITE_NAME = "write the model's name, as its provider lists it";
const name = z.string(WRITE_NAME).trim().min(1, WRITE_NAME);
const place = {
  baseUrl: z
    .url({ protocol: /^https?$/, error: "write the whole address, starting with https:// or http://" })
    .optional(),
  apiKey: z.string("write the key in quotes, or name a variable that holds it").optional(),
};

const unlessKeys = (remedy: string): z.core.$ZodObjectParams => ({
  error: ({ code }) => (code === "invalid_type" ? remedy : undefined),
});

export const modelOptionsConfig = z.strictObject(
  {
    ...options,
    fallback: z
      .strictObject(
        { name, ...place, ...options },
        unlessKeys("write keys and values, such as name: my-model"),
      )
      .optional(),
  },
  unlessKeys("name the model in OPENAI_MODEL; this key holds its options, such as temperature: 0.2"),
);

export const embeddingsConfig = z.strictObject(
  { model: name, ...place, queryPrefix: z.string().default(""), documentPrefix: z.string().default("") },
  unlessKeys("write keys and values, such as model: text-embedding-3-small"),
);
