import { z } from "zod";
import { asJson } from "../../json/json.ts";
import { objectIn } from "./api.ts";

// An odd field must not cost the whole message, and DingTalk may send any object or list as JSON in a string.

/** Postgres can store neither NUL nor half an emoji. */
export const text = z
  .string()
  .catch("")
  .transform((value) => value.replaceAll("\0", "").toWellFormed());

export const list = z.preprocess(
  (value) => (typeof value === "string" ? asJson(value) : value),
  z.array(z.unknown()).catch([]),
);

export function nested<T extends z.ZodType>(shape: T): z.ZodType<z.output<T>> {
  return z.preprocess((value) => objectIn(value) ?? {}, shape);
}

/** Tabs stay, since the first or last cell of a pasted table may be empty. */
export function trimmed(words: string): string {
  return words.trim() && words.replace(/^[^\S\t]+|(?<![^\S\t])[^\S\t]+$/g, "");
}
