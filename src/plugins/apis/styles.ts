import qs from "qs";
import { parseTemplate } from "url-template";
import { asText, isJsonObject, type Json } from "../../json/json.ts";
import type { Encoding } from "./resolve.ts";

// How OpenAPI's styles write one value.

type Texts = string | Texts[] | { [key: string]: Texts };

const OPERATORS: Record<string, string> = { label: ".", matrix: ";" };
const DELIMITERS: Record<string, string> = { spaceDelimited: " ", pipeDelimited: "|" };

/** Percent-encoded, for a path. */
export function inPath(name: string, value: Json, { style, explode, contentType }: Encoding): string {
  return expand(
    OPERATORS[style ?? ""] ?? "",
    name,
    isJson(contentType) ? JSON.stringify(value) : value,
    explode,
  );
}

export function inHeader(value: Json, encoding: Encoding): string {
  return decodeURIComponent(inPath("value", value, { ...encoding, style: "simple" }));
}

/** Percent-encoded pairs, for a query or a form. What is nested gets brackets, as in `items[0][price]=7`. */
export function inQuery(name: string, value: Json, { style, explode, contentType }: Encoding): string {
  const pairs = (written: Texts): string => qs.stringify({ [name]: written }, { arrayFormat: "indices" });
  if (isJson(contentType)) return pairs(JSON.stringify(value));
  if (style === "deepObject" || !isNested(value) || Object.values(value as object).some(isNested))
    return pairs(textsOf(value));
  const delimiter = DELIMITERS[style ?? ""];
  if (delimiter && !explode) {
    const items = Array.isArray(value) ? value : Object.entries(value as object).flat();
    return items.length > 0 ? pairs(items.map(asText).join(delimiter)) : "";
  }
  return expand("?", name, value, explode ?? true).slice(1);
}

function expand(operator: string, name: string, value: Json, explode: Encoding["explode"]): string {
  // A template's variable cannot have every name that a parameter can, so the name is put in afterwards.
  const written = parseTemplate(`{${operator}\0${explode ? "*" : ""}}`).expand({
    "\0": textsOf(value) as string,
  });
  const named = operator === "?" || operator === ";";
  return named ? written.replace(/(?<=[?&;])%00(?=[=;]|$)/g, () => encodeURIComponent(name)) : written;
}

/** Numbers become their digits before a library can round them. */
function textsOf(value: Json | undefined): Texts {
  if (Array.isArray(value)) return value.map(textsOf);
  if (!isJsonObject(value)) return value === null ? "" : asText(value);
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, textsOf(part)]));
}

function isNested(value: Json): boolean {
  return Array.isArray(value) || isJsonObject(value);
}

function isJson(contentType: string | undefined): boolean {
  return /[/+]json\b/i.test(contentType ?? "");
}
