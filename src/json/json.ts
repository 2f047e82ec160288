import { ExactNumber, NUMBER_MARK, numberFrom } from "./exact-number.ts";

export { ExactNumber, numberFrom };

export type Json = string | number | ExactNumber | boolean | null | readonly Json[] | JsonObject;

export type JsonObject = { readonly [key: string]: Json | undefined };

/** How deep a call's arguments may nest. A card for deeper ones could not be read. */
export const MAX_DEPTH = 64;
export const TOO_DEEP = `The arguments may be nested at most ${MAX_DEPTH} levels deep.`;

// Most text holds no number that could be too long for a double, and is read only once.
const LONG_NUMBER = /(?:^|[\s:,[])-?(?:[\d.]{16}|[\d.]+[eE][+-]?\d{3})/;
const ESCAPE_QUOTE_OR_NUMBER = /\\.|"|-?\d[\d.eE+-]*/g;

export function isJsonObject(value: unknown): value is JsonObject {
  return (
    typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber)
  );
}

/** For loosely shaped JSON: what is no object counts as an empty one. */
export function objectOf(value: unknown): JsonObject {
  return isJsonObject(value) ? value : {};
}

/** What is no list counts as an empty one. */
export function listOf(value: Json | undefined): readonly Json[] {
  return Array.isArray(value) ? value : [];
}

/** Anything but a string is taken for an empty one. */
export function textOf(value: Json | undefined): string {
  return typeof value === "string" ? value : "";
}

/** `JSON.parse`, but every number keeps its digits. */
export function parseJson(text: string): Json {
  const rounded: Json = JSON.parse(text);
  if (!LONG_NUMBER.test(text)) return rounded;
  let inString = false;
  const marked = text.replace(ESCAPE_QUOTE_OR_NUMBER, (token) => {
    if (token === '"') inString = !inString;
    else if (!inString && numberFrom(token) instanceof ExactNumber) return `"${NUMBER_MARK}${token}"`;
    return token;
  });
  if (marked === text) return rounded;
  return JSON.parse(marked, (_, part: unknown) =>
    typeof part === "string" && part.startsWith(NUMBER_MARK)
      ? new ExactNumber(part.slice(NUMBER_MARK.length))
      : part,
  );
}

/** A deep copy. `structuredClone` would turn an exact number into a plain object. */
export function copyJson<T extends Json>(value: T): T {
  return parseJson(JSON.stringify(value)) as T;
}

/** A copy in which exact numbers are rounded, for code that only checks a value. */
export function withPlainNumbers<T extends Json>(value: T): T {
  return JSON.parse(JSON.stringify(value));
}

export function isTooDeep(value: unknown, room: number = MAX_DEPTH): boolean {
  if (!Array.isArray(value) && !isJsonObject(value)) return false;
  return room === 0 || Object.values(value).some((part) => isTooDeep(part, room - 1));
}

/** What is not JSON stays text. */
export function asJson(text: string): Json {
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

/** A string stays bare, and anything else is written as JSON. */
export function asText(value: Json | undefined): string {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}
