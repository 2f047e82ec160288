import { z } from "zod";
import { isJsonObject, type JsonObject } from "../json/json.ts";
import type { Part } from "./part.ts";

const text = z.string("Write text, in quotes.");
const cut = z.coerce.number("Write a whole number, or remove it.").int().min(0).optional();
const keys = { error: "Remove it, or check its spelling." };

/** Parts as a channel or an eval case gives them. Each `error` is a remedy. */
export const partsShape: z.ZodType<Part[]> = z.lazy(() => z.array(partShape, "Give a list of parts."));

const partShape = z.discriminatedUnion(
  "kind",
  [
    z.strictObject({ kind: z.literal("text"), text, cut }, keys),
    z.strictObject(
      { kind: z.literal("quotation"), author: text, source: text.optional(), parts: partsShape },
      keys,
    ),
    z.strictObject(
      {
        kind: z.literal("table"),
        name: text.optional(),
        rows: z.array(z.array(text, "Write a row as a list of cells."), "Give a list of rows."),
        cut,
      },
      keys,
    ),
    z.strictObject(
      {
        kind: z.enum(["file", "image"]),
        label: text.optional(),
        name: text.optional(),
        mediaType: text.optional(),
        source: text.optional(),
        size: z.number("Write a number of bytes, or remove it.").min(0).optional(),
        handle: z.custom<JsonObject>(isJsonObject, "Give an object, or remove it.").optional(),
        problem: text.optional(),
        parts: partsShape.optional(),
      },
      keys,
    ),
  ],
  "Give each part a kind: text, quotation, table, file or image.",
);
