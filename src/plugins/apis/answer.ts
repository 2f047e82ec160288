import { isUtf8 } from "node:buffer";
import { STATUS_CODES } from "node:http";
import { MIMEType } from "node:util";
import { parse as parseDisposition } from "content-disposition";
import { asText, isJsonObject, type Json } from "../../json/json.ts";
import { parseOutside } from "../../json/outside.ts";
import { nextLinkIn } from "../../runtime/link-header.ts";
import { clip } from "../../text/clip.ts";
import type { ToolOutput } from "../../tools/tool.ts";
import type { Answer } from "./http.ts";

const COMPLAINT_CHARACTERS = 1_000;
const TEXTUAL = /^text\/|[/+](json|xml|yaml|x-ndjson|x-www-form-urlencoded)$/;

type Hide = (text: string) => string;

/** A successful answer as a result. The call has acted by now, so nothing in its answer makes this throw. */
export function outputOf(answer: Answer, hide: Hide): ToolOutput {
  const { body, header } = answer;
  const notes = { Location: header("location"), "Next page": nextLinkIn(header("link")) };
  const lines = Object.entries(notes).flatMap(([label, value]) => (value ? `${label}: ${value}` : []));
  const head = hide([statusOf(answer), ...lines].join("\n"));
  if (body instanceof Error)
    return { text: `${head}\nIt succeeded, but its answer cannot be read: ${body.message}.` };
  if (body.length === 0) return { text: head };
  const content = contentOf(answer, body, hide);
  if (content !== undefined) return { text: `${head}\nBody: ${asText(content)}`, data: content };
  const mediaType = typeOf(answer)?.essence;
  const name = attempt(() => parseDisposition(header("content-disposition") ?? "").parameters.filename);
  const label = ["file", name, mediaType].filter(Boolean).join(" ");
  const attachments = [{ bytes: body, name: name && hide(name), mediaType }];
  return { text: `${head}\n[${hide(label)}]`, attachments };
}

/** The status of an answer that is no success, and what it says. */
export function complaintIn(answer: Answer, hide: Hide): string {
  const { body, redirect, header } = answer;
  // The rest of such an address may grant access.
  if (redirect)
    return `${statusOf(answer)}, a redirect to ${redirect.origin}${redirect.pathname} that is not followed`;
  const wait = header("retry-after");
  const words =
    body instanceof Error ? "" : clip(asText(contentOf(answer, body, hide)), COMPLAINT_CHARACTERS);
  return `${statusOf(answer)}${wait ? ` (Retry-After: ${wait})` : ""}${words && `: ${words}`}`;
}

function statusOf({ status }: Answer): string {
  return `HTTP ${status} ${STATUS_CODES[status] ?? ""}`.trim();
}

/** JSON or text, or undefined for bytes. */
function contentOf(answer: Answer, body: Buffer, hide: Hide): Json | undefined {
  const type = typeOf(answer);
  const isBinary =
    /^(image|audio|video)\/|\/pdf$/.test(type?.essence ?? "") || !isUtf8(body) || body.includes(0);
  if (isBinary && !TEXTUAL.test(type?.essence ?? "")) return undefined;
  const decoder =
    attempt(() => new TextDecoder(type?.params.get("charset") ?? undefined)) ?? new TextDecoder();
  const text = decoder.decode(body);
  const json = parseOutside(text);
  // After parsing, since JSON can write a secret's characters in other ways.
  return hidden(json === undefined ? text : json, hide);
}

function hidden(value: Json, hide: Hide): Json {
  if (typeof value === "string") return hide(value);
  if (Array.isArray(value)) return value.map((item) => hidden(item, hide));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, part]) => [hide(key), hidden(part ?? null, hide)]),
  );
}

function typeOf({ header }: Answer): MIMEType | undefined {
  return attempt(() => new MIMEType(header("content-type") ?? ""));
}

/** A malformed header counts as none. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
