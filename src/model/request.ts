import { createHash, randomBytes } from "node:crypto";
import { isJsonObject, isTooDeep, type Json, type JsonObject } from "../json/json.ts";
import { parseOutside } from "../json/outside.ts";
import type { ModelCall, ModelMessage, ModelPicture, ToolSpec } from "./model.ts";
import { portableSchema } from "./schema.ts";
import type { WireReply } from "./wire-format.ts";

// What every provider needs of a request, in any format, and the way back for its calls.

/** Whose vendor fields these are: one model at one address, in one format. */
export type Vendor = { source: string; format: string };

/** The format of fields that were stored with none. */
const FIRST_FORMAT = "chat";

export function portableMessages(messages: readonly ModelMessage[], to: Vendor): ModelMessage[] {
  const system = messages.filter(({ role }) => role === "system").map(({ content }) => content);
  const ordered = messages.filter((message) => message.role !== "system" && !isEmptyTurn(message));
  if (system.length > 0) ordered.unshift({ role: "system", content: system.join("\n\n") });
  return ordered.map((message) => {
    // Text that was cut to length may end in half an emoji, which strict JSON parsers refuse.
    const content = message.content.toWellFormed();
    if (message.role !== "assistant") return { ...message, content };
    const calls = message.calls.map((call) => ({
      id: call.id,
      name: wireName(call.name),
      arguments: replayed(call),
      vendor: ownFields(call.vendor, to),
    }));
    return { role: "assistant", content, calls, vendor: ownFields(message.vendor, to) };
  });
}

/** A steady order keeps the provider's prompt cache warm. */
export function portableTools(tools: readonly ToolSpec[], nameOf = wireName): ToolSpec[] {
  return tools
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map(({ name, description, parameters }) => ({
      name: nameOf(name),
      description,
      parameters: portableSchema(parameters),
    }));
}

/** A reply's calls under their tools' own names, each with an id of its own. */
export function callsOf({ calls }: WireReply, tools: readonly ToolSpec[], from: Vendor): ModelCall[] {
  const taken = new Set([""]);
  return calls.map((call) => {
    const id = taken.has(call.id) ? newCallId() : call.id;
    taken.add(id);
    const name = tools.find((tool) => wireName(tool.name) === call.name)?.name ?? call.name;
    return { id, name, arguments: call.arguments, ...marked(call.vendor, from) };
  });
}

export function marked(fields: JsonObject | undefined, from: Vendor): { vendor?: JsonObject } {
  return fields && Object.keys(fields).length > 0 ? { vendor: { ...from, fields } } : {};
}

/** The format of the latest turn that this source left fields with. */
export function formatLastUsed(messages: readonly ModelMessage[], source: string): Json | undefined {
  const vendors = messages.map((message) => (message.role === "assistant" ? message.vendor : undefined));
  return vendors.findLast((vendor) => vendor?.source === source)?.format;
}

export function dataUrlOf({ mediaType, base64 }: ModelPicture): string {
  return `data:${mediaType};base64,${base64}`;
}

function ownFields(vendor: JsonObject | undefined, to: Vendor): JsonObject | undefined {
  const isOwn = vendor?.source === to.source && (vendor.format ?? FIRST_FORMAT) === to.format;
  return isOwn && isJsonObject(vendor.fields) ? vendor.fields : undefined;
}

/** Nine letters and digits suit the strictest provider. */
export function newCallId(): string {
  return `c${randomBytes(4).toString("hex")}`;
}

/** A name that providers accept. One bad name, even in an old call, would fail the whole request. */
function wireName(name: string): string {
  if (/^[\w-]{1,64}$/.test(name)) return name;
  const digest = createHash("sha256").update(name).digest("hex");
  return `${name.replace(/[^\w-]/g, "_").slice(0, 55)}_${digest.slice(0, 8)}`;
}

function isEmptyTurn(message: ModelMessage): boolean {
  return message.role === "assistant" && message.calls.length === 0 && message.content.trim() === "";
}

/** Providers parse the arguments of earlier calls, and refuse a request in which they cannot. */
export function replayed({ arguments: text }: ModelCall): string {
  const args = parseObject(text);
  return args && !isTooDeep(args) ? text : "{}";
}

export function parseObject(text: string): JsonObject | undefined {
  const value = parseOutside(text);
  return isJsonObject(value) ? value : undefined;
}
