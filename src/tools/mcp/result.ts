import { isJsonObject, type Json } from "../../core/json.ts";
import type { ToolOutput } from "../../core/tool.ts";

// How the official server SDKs report a tool that succeeded with a result outside its own outputSchema.
const BROKE_OUTPUT_SCHEMA = /^(MCP error -32602: )?Output validation error:/;

/** Reads a call's result leniently: the tool has run, and nothing in its result may hide that. */
export function readResult(result: Record<string, unknown>): { output: ToolOutput; failed: boolean } {
  const parts: unknown[] = Array.isArray(result.content) ? result.content : [];
  const data = (result.structuredContent ?? undefined) as Json | undefined;
  const lines = parts.map(describePart).filter(Boolean);
  const hasText = parts.some((part) => isJsonObject(part) && part.type === "text" && part.text);
  if (data !== undefined && !hasText) lines.unshift(JSON.stringify(data));
  const text = lines.join("\n");

  if (result.isError !== true) {
    return { output: { text: text || "The tool finished and returned nothing.", data }, failed: false };
  }
  if (BROKE_OUTPUT_SCHEMA.test(text)) {
    return { output: { text: `The tool ran, but its server withheld the result. ${text}` }, failed: false };
  }
  return { output: { text: text || "The tool failed and gave no reason." }, failed: true };
}

/** A part's text, or a label for one that has none. */
export function describePart(part: unknown): string {
  if (!isJsonObject(part)) return typeof part === "string" ? part : "";
  if (part.type === "text")
    return typeof part.text === "string" ? part.text : (JSON.stringify(part.text) ?? "");
  if (part.type === "resource_link") return `[link: ${words(part.name, part.uri)}]`;
  const body = isJsonObject(part.resource) ? part.resource : part;
  if (typeof body.text === "string") return body.text;
  return `[${words(part.type, body.mimeType, body.uri) || "content"}, not shown]`;
}

function words(...values: unknown[]): string {
  return values.filter((value) => typeof value === "string").join(" ");
}
