import { unescape as unescapeUri } from "node:querystring";
import { isDeepStrictEqual } from "node:util";
import { asText, isJsonObject, type Json, type JsonObject } from "../../json/json.ts";
import { parseOutside } from "../../json/outside.ts";
import { plainText } from "../../parts/for-model.ts";
import type { Part } from "../../parts/part.ts";
import type { ToolAttachment, ToolOutput } from "../../tools/tool.ts";

// How the official server SDKs report a tool that succeeded with a result outside its own outputSchema.
const BROKE_OUTPUT_SCHEMA = /^(MCP error -32602: )?Output validation error:/;
const TABLE = /^text\/(csv|tab-separated-values)|\.[ct]sv$/i;

/** Reads a call's result leniently: the tool has run, and nothing in its result may hide that. */
export function readResult(result: Record<string, unknown>): { output: ToolOutput; failed: boolean } {
  const content: unknown[] = Array.isArray(result.content) ? result.content : [];
  const data = (result.structuredContent ?? undefined) as Json | undefined;
  const { parts, attachments } = readContent(content);
  const lines = parts.map((part) => plainText([part])).filter(Boolean);
  if (data !== undefined && !isSaid(data, lines, content))
    parts.push({ kind: "text", text: JSON.stringify(data) });
  const text = plainText(parts);

  if (result.isError !== true) {
    const mixed = parts.some(({ kind }) => kind !== "text") && { parts };
    return {
      output: {
        text: text || "The tool finished and returned nothing.",
        ...mixed,
        data,
        ...(attachments.length > 0 && { attachments }),
      },
      failed: false,
    };
  }
  if (BROKE_OUTPUT_SCHEMA.test(text)) {
    return { output: { text: `The tool ran, but its server withheld the result. ${text}` }, failed: false };
  }
  return { output: { text: text || "The tool failed and gave no reason." }, failed: true };
}

/** Whether the content holds all that the data does, as it should. Many servers write only a summary there. */
function isSaid(data: Json, lines: readonly string[], content: readonly unknown[]): boolean {
  if (lines.length === 0) return false;
  const text = lines.join("\n");
  const values = lines.map((line) => parseOutside(line) ?? line);
  const readings = [text, ...lines, ...values, lines, values, content];
  // Data had to be an object, so SDKs wrap any other value in one key.
  const inner = isJsonObject(data) ? Object.values(data) : [data];
  const forms = inner.length === 1 ? [data, ...inner] : [data];
  if (inner.length === 0 || forms.some((form) => readings.some((each) => isDeepStrictEqual(each, form))))
    return true;
  const bare = (json: string): string => json.replace(/\s+/g, "");
  return isJsonObject(data) && bare(text).includes(bare(asText(data)));
}

/** Blocks that hold bytes become attachments, and are only named among the parts. */
export function readContent(blocks: readonly unknown[]): { parts: Part[]; attachments: ToolAttachment[] } {
  const attachments: ToolAttachment[] = [];
  const parts = blocks.map((block): Part => {
    const part = partOf(block);
    const attachment = isJsonObject(block) && attachmentOf(block);
    if (attachment) attachments.push(attachment);
    if (!attachment || (part.kind !== "file" && part.kind !== "image") || part.parts) return part;
    return { kind: "text", text: `[${[part.label, part.mediaType, part.source].filter(Boolean).join(" ")}]` };
  });
  return { parts, attachments };
}

function attachmentOf(block: JsonObject): ToolAttachment | undefined {
  const body = isJsonObject(block.resource) ? block.resource : block;
  const mediaType = stringOf(body.mimeType);
  // The last segment of its path.
  const name = unescapeUri(stringOf(body.uri)?.split(/[?#]/, 1)[0]?.split("/").at(-1) ?? "");
  const base64 = stringOf(body.data ?? body.blob);
  if (base64) return { bytes: Buffer.from(base64, "base64"), name, mediaType, audience: audienceOf(block) };
  // Its text stays in the result, but only a stored table can be queried.
  const table = body !== block && TABLE.test(`${mediaType} ${name}`) && stringOf(body.text);
  return table ? { bytes: Buffer.from(table), name, mediaType } : undefined;
}

function audienceOf({ annotations }: JsonObject): ToolAttachment["audience"] {
  const roles = isJsonObject(annotations) && Array.isArray(annotations.audience) ? annotations.audience : [];
  if (roles.includes("user") === roles.includes("assistant")) return undefined;
  return roles.includes("user") ? "person" : "model";
}

/** Reads one block of MCP content, of any shape. */
export function partOf(block: unknown): Part {
  if (!isJsonObject(block)) return { kind: "text", text: stringOf(block) ?? "" };
  if (block.type === "text") return { kind: "text", text: asText(block.text) };
  if (block.type === "resource_link")
    return { kind: "text", text: `[link: ${[block.name, block.uri].filter(stringOf).join(" ")}]` };
  const body = isJsonObject(block.resource) ? block.resource : block;
  const mediaType = stringOf(body.mimeType);
  return {
    kind: block.type === "image" || mediaType?.startsWith("image/") ? "image" : "file",
    label: stringOf(block.type) ?? "content",
    mediaType,
    source: stringOf(body.uri),
    ...(typeof body.text === "string" && { parts: [{ kind: "text", text: body.text }] }),
  };
}

function stringOf(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}
