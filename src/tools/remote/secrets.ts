import { blanking } from "../../text/blank.ts";

// Shorter values, such as "1" and "true", would blank out ordinary words.
const SHORTEST_SECRET = 6;
const SHORTEST_PATH_SECRET = 16;

/** Takes these secrets, and any address's password, out of a service's words, since services echo their settings. */
export function hiding(secrets: readonly string[]): (text: string) => string {
  const forms = secrets
    .flatMap((value) => [value, value.split(" ").at(-1) ?? ""]) // the token of "Bearer token"
    .filter((value) => value.length >= SHORTEST_SECRET);
  const blank = blanking(forms, "[hidden]");
  return (text) => blank(text).replace(/(:\/\/[^\s/:@]*:)[^\s/@]+@/g, "$1[hidden]@");
}

/** The parts of an address that may be secrets. */
export function secretsOfAddress(url: string): string[] {
  const { pathname, searchParams } = new URL(url);
  const inQuery = [...searchParams.values()].flatMap((value) => [value, encodeURIComponent(value)]);
  return [...inQuery, ...pathname.split("/").filter((part) => part.length >= SHORTEST_PATH_SECRET)];
}
