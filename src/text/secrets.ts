import { parseJson } from "../json/json.ts";
import { blanking } from "./blank.ts";

export type Redact = (text: string) => string;

// A shorter value, such as a port or "true", would blank out ordinary words.
const SHORTEST_SECRET = 8;

/** Blanks each secret, as it is and as it would be written inside JSON or a URL. */
export function redactor(secrets: readonly string[]): Redact {
  const forms = secrets
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)]);
  return blanking(forms, "[secret]");
}

/** Applies `change` to every string in a JSON value. */
export function mapStrings<T>(value: T, change: (text: string) => string): T {
  return parseJson(JSON.stringify(value, (_, part) => (typeof part === "string" ? change(part) : part))) as T;
}
