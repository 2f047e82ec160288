import { unescape as percentDecoded } from "node:querystring";
import { asText, isJsonObject, type Json, type JsonObject } from "../../json/json.ts";
import { CORRECT_ARGUMENTS } from "../../tools/remote/hints.ts";
import { ToolError } from "../../tools/tool.ts";
import type { Outgoing } from "./http.ts";
import type { Body, Inputs, Place } from "./inputs.ts";
import { type Entry, pairsOf } from "./pairs.ts";
import { inHeader, inPath, inQuery } from "./styles.ts";

/** All that decides what a call sends, besides its arguments. */
export interface Target extends Pick<Inputs, "places" | "body"> {
  method: string;
  /** With the query that every call carries. */
  base: URL;
  /** The operation's own, with its `{parameters}`. */
  path: string;
  headers: Record<string, string>;
  /** The path parameters whose values may hold a slash. */
  allowSlash: readonly string[];
}

type Given = Place & { value: Json };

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
    const path = pathOf(target, sentIn("path"));
    const url = new URL(base);
    url.pathname = base.pathname.replace(/\/+$/, "") + path;
    const declared = target.places.filter((place) => place.in === "query").map(({ name }) => name);
    const query = pairsOf(sentIn("query"), declared, [...base.searchParams.keys()]);
    url.search = [base.search.slice(1), ...query].filter(Boolean).join("&");
    const body = target.body && bodyOf(target.body, given);
    const headers = {
      accept: "application/json, */*;q=0.8",
      ...Object.fromEntries(sentIn("header").map(headerOf)),
      ...(body !== undefined && { "content-type": target.body?.mediaType }),
      ...target.headers,
    };
    return { method, url, path, headers: headers as Record<string, string>, body };
  } catch (error) {
    if (error instanceof URIError)
      throw new ToolError("An argument holds half of a character.", CORRECT_ARGUMENTS);
    throw error;
  }
}

function pathOf({ path, allowSlash }: Target, given: readonly Given[]): string {
  const segments = path.split("/").map((segment) => {
    const used: string[] = [];
    const written = segment.replace(/\{([^{}]*)\}/g, (_, name: string) => {
      const part = given.find((each) => each.name === name);
      const text = part ? inPath(name, part.value, part) : "";
      if (!text) throw new ToolError(`${part?.argument ?? name}: must not be empty`, CORRECT_ARGUMENTS);
      if (piecesOf(text).length > 1 && !allowSlash.includes(name))
        throw new ToolError(
          `${part?.argument}: must not hold a slash`,
          `If the API needs one there, tell whoever runs this bot to list "${name}" under allowSlash.`,
        );
      used.push(part?.argument ?? name);
      return text;
    });
    if (used.length > 0 && couldClimb(written))
      throw new ToolError(
        `${used.join(" and ")}: must name one thing, and not lead to another path`,
        CORRECT_ARGUMENTS,
      );
    return written;
  });
  return segments.join("/");
}

/** A slash is sent encoded, but a gateway may decode it, even twice, before it chooses a route. */
function piecesOf(segment: string): string[] {
  return percentDecoded(percentDecoded(segment)).split(/[/\\]/);
}

/** A gateway may also resolve dots, or drop an empty part. */
function couldClimb(segment: string): boolean {
  const pieces = piecesOf(segment);
  return (
    pieces.every((piece) => piece.trim() === "") ||
    pieces.some((piece) => /^\s*\.\.?\s*([;?#\0]|$)/.test(piece))
  );
}

function headerOf(given: Given): [string, string] {
  const text = inHeader(given.value, given);
  if (!/^[ -~]*$/.test(text))
    throw new ToolError(`${given.argument}: must be one line of ASCII text`, CORRECT_ARGUMENTS);
  return [given.name.toLowerCase(), text];
}

function bodyOf({ kind, required, fields: declared }: Body, given: readonly Given[]): string | undefined {
  const whole = given.find((each) => each.in === "body");
  const fields = given.filter((each) => each.in === "field");
  if (!whole && fields.length === 0 && !required) return undefined;
  const value = whole ? whole.value : Object.fromEntries(fields.map(({ name, value }) => [name, value]));
  if (kind !== "form") return kind === "json" ? JSON.stringify(value) : asText(value);
  if (!isJsonObject(value)) throw new ToolError(`${whole?.argument}: must be object`, CORRECT_ARGUMENTS);
  const entries = Object.entries(value).map(([name, field = null]): Entry => {
    const style = isJsonObject(field) ? "deepObject" : "form";
    const argument = whole?.argument ?? fields.find((each) => each.name === name)?.argument ?? name;
    return { style, ...declared.find((each) => each.name === name), argument, name, value: field };
  });
  // A form cannot say "an empty list", and leaving it out would keep what was to be cleared.
  const pairs = pairsOf(
    entries,
    declared.map(({ name }) => name),
  );
  return entries.map(({ name }, at) => pairs[at] || inQuery(name, "", {})).join("&");
}
