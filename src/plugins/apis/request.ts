import { unescape as percentDecoded } from "node:querystring";
import { asText, isJsonObject, type Json, type JsonObject } from "../../json/json.ts";
import { ToolError } from "../../tools/tool.ts";
import type { Outgoing } from "./http.ts";
import type { Body, Inputs, Place } from "./inputs.ts";
import { inHeader, inPath, inQuery } from "./styles.ts";

/** All that decides what a call sends, besides its arguments. */
export interface Target extends Pick<Inputs, "places" | "body"> {
  method: string;
  /** With the query that every call carries. */
  base: URL;
  /** The operation's own, with its `{parameters}`. */
  path: string;
  headers: Record<string, string>;
}

type Given = Place & { value: Json };

const CORRECT = "Correct the arguments and try again.";

/** The request for arguments that fit the schema. @throws `ToolError` for one that would not stay in its place. */
export function requestFor(target: Target, args: JsonObject): Outgoing & { path: string } {
  const given = target.places.flatMap((place) => {
    const value = Object.hasOwn(args, place.argument) ? args[place.argument] : undefined;
    return value === undefined ? [] : { ...place, value };
  });
  const sentIn = (where: Place["in"]): Given[] =>
    given.filter((each) => each.in === where && each.value !== null);
  try {
    const { base, method } = target;
    const path = pathOf(target.path, sentIn("path"));
    const url = new URL(base);
    url.pathname = base.pathname.replace(/\/+$/, "") + path;
    url.search = [base.search.slice(1), ...sentIn("query").map((each) => queryOf(each, target))]
      .filter(Boolean)
      .join("&");
    const body = target.body && bodyOf(target.body, given);
    const headers = {
      accept: "application/json, */*;q=0.8",
      ...Object.fromEntries(sentIn("header").map(headerOf)),
      ...(body !== undefined && { "content-type": target.body?.mediaType }),
      ...target.headers,
    };
    return { method, url, path, headers: headers as Record<string, string>, body };
  } catch (error) {
    if (error instanceof URIError) throw new ToolError("An argument holds half of a character.", CORRECT);
    throw error;
  }
}

function pathOf(template: string, given: readonly Given[]): string {
  const segments = template.split("/").map((segment) => {
    const used: string[] = [];
    const written = segment.replace(/\{([^{}]*)\}/g, (_, name: string) => {
      const part = given.find((each) => each.name === name);
      const text = part ? inPath(name, part.value, part) : "";
      if (!text) throw new ToolError(`${part?.argument ?? name}: must not be empty`, CORRECT);
      used.push(part?.argument ?? name);
      return text;
    });
    if (used.length > 0 && couldClimb(written))
      throw new ToolError(
        `${used.join(" and ")}: must name one thing, and not lead to another path`,
        CORRECT,
      );
    return written;
  });
  return segments.join("/");
}

/** A slash is sent encoded, but a proxy may decode it, even twice, and then resolve the dots or drop an empty part. */
function couldClimb(segment: string): boolean {
  const pieces = percentDecoded(percentDecoded(segment)).split(/[/\\]/);
  return (
    pieces.every((piece) => piece.trim() === "") ||
    pieces.some((piece) => /^\s*\.\.?\s*([;?#\0]|$)/.test(piece))
  );
}

function queryOf(given: Given, { base, places }: Target): string {
  const { argument, name, value, keys = [] } = given;
  const pairs = inQuery(name, value, given);
  const others = places
    .filter((other) => other.in === "query" && other.name !== name)
    .map((other) => other.name);
  for (const key of new URLSearchParams(pairs).keys()) {
    const isOwn = isWithin(key, name) || (keys.includes(key) && !others.includes(key));
    const isSettled = [...base.searchParams.keys()].some(
      (fixed) => isWithin(key, fixed) || isWithin(fixed, key),
    );
    if (!isOwn || isSettled) throw new ToolError(`${argument}: may not set "${key}" in the query`, CORRECT);
  }
  return pairs;
}

function isWithin(key: string, parent: string): boolean {
  return `${key}[`.toLowerCase().startsWith(`${parent}[`.toLowerCase());
}

function headerOf(given: Given): [string, string] {
  const text = inHeader(given.value, given);
  if (!/^[ -~]*$/.test(text))
    throw new ToolError(`${given.argument}: must be one line of ASCII text`, CORRECT);
  return [given.name.toLowerCase(), text];
}

function bodyOf({ kind, required, encoding }: Body, given: readonly Given[]): string | undefined {
  const whole = given.find((each) => each.in === "body");
  const fields = given.filter((each) => each.in === "field");
  if (!whole && fields.length === 0 && !required) return undefined;
  const value = whole ? whole.value : Object.fromEntries(fields.map(({ name, value }) => [name, value]));
  if (kind !== "form") return kind === "json" ? JSON.stringify(value) : asText(value);
  if (!isJsonObject(value)) throw new ToolError(`${whole?.argument}: must be object`, CORRECT);
  const pairs = Object.entries(value).map(([name, field = null]) => {
    const declared = Object.hasOwn(encoding, name) ? encoding[name] : undefined;
    // A form cannot say "an empty list", and leaving it out would keep what was to be cleared.
    return (
      inQuery(name, field, { style: isJsonObject(field) ? "deepObject" : "form", ...declared }) ||
      inQuery(name, "", {})
    );
  });
  return pairs.join("&");
}
