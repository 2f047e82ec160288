import { METHOD_NOT_FOUND } from "@modelcontextprotocol/client";
import { isJsonObject, type JsonObject } from "../../json/json.ts";
import { plainText } from "../../parts/for-model.ts";
import { compileCheck } from "../../tools/remote/arguments.ts";
import { digest } from "../../tools/remote/names.ts";
import { ToolError, type ToolOutput } from "../../tools/tool.ts";
import type { Definition } from "./definitions.ts";
import { faultOf } from "./fault.ts";
import { type Ask, everyPage } from "./pages.ts";
import { readContent } from "./result.ts";
import { allowsTemplate, allowsUri } from "./uri-patterns.ts";

/** Leaves room within the default limit on a result for the line that says how to go on. */
const PAGE_CHARACTERS = 6_000;
const MAX_DESCRIPTION = 200;
const MAX_URI = 2_000;

type Patterns = readonly string[] | undefined;

const offset = { type: "integer", minimum: 0, description: "Where to go on, as the last result said." };

/** The two reads through which a skill reaches a server's resources. */
export function resourceTools(server: string, patterns: Patterns): Definition[] {
  const define = (
    remoteName: string,
    description: string,
    schema: JsonObject,
    read: Definition["read"],
  ): Definition => {
    const parameters = { type: "object", ...schema, additionalProperties: false };
    return {
      name: `${server}__${remoteName}`,
      remoteName,
      description,
      parameters,
      effect: "read",
      idempotent: false,
      version: digest([remoteName, patterns]),
      checkArguments: compileCheck(parameters).checkArguments,
      read,
    };
  };
  const query = { type: "string", description: "Keeps only entries that contain this text." };
  const uri = { type: "string", minLength: 1, maxLength: MAX_URI };
  return [
    define(
      "list_resources",
      `List the documents and data that ${server} offers, with their URIs and URI templates.`,
      { properties: { query, offset } },
      async (ask, args) => ({ text: await listResources(ask, patterns, args) }),
    ),
    define(
      "read_resource",
      `Read a resource of ${server} by its URI, or by a URI template with each {part} filled in.`,
      { properties: { uri, offset }, required: ["uri"] },
      (ask, args) => readResource(ask, patterns, args),
    ),
  ];
}

async function listResources(ask: Ask, patterns: Patterns, args: JsonObject): Promise<string> {
  const query = String(args.query ?? "").toLowerCase();
  const from = Number(args.offset ?? 0);
  const lines = (await allowedEntries(ask, patterns)).filter((line) => line.toLowerCase().includes(query));
  if (lines.length === 0) return query ? "No resource matches that query." : "There are no resources.";
  if (from >= lines.length)
    throw new ToolError(`The list has ${lines.length} entries.`, "Use a lower offset.");

  let room = PAGE_CHARACTERS;
  const page = lines.slice(from).filter((line, index) => {
    room -= line.length + 1;
    return index === 0 || room >= 0;
  });
  const to = from + page.length;
  const more = to < lines.length ? ` For more, call again with offset ${to}.` : "";
  return [`Resources ${from + 1} to ${to} of ${lines.length}.${more}`, ...page].join("\n");
}

async function allowedEntries(ask: Ask, patterns: Patterns): Promise<string[]> {
  // A server may have only templates, or none.
  const list = async (method: Parameters<Ask>[0], key: string): Promise<JsonObject[]> => {
    try {
      return (await everyPage(ask, method, key)).filter(isJsonObject);
    } catch (error) {
      if (faultOf(error).facts.code === METHOD_NOT_FOUND) return [];
      throw error;
    }
  };
  const templates = await list("resources/templates/list", "resourceTemplates");
  const resources = await list("resources/list", "resources");
  return [
    ...templates
      .filter(({ uriTemplate }) => typeof uriTemplate === "string" && allowsTemplate(patterns, uriTemplate))
      .map((entry) => describeEntry(`${entry.uriTemplate} (template)`, entry)),
    ...resources
      .filter(({ uri }) => typeof uri === "string" && allowsUri(patterns, uri))
      .map((entry) => describeEntry(`${entry.uri}`, entry)),
  ];
}

function describeEntry(address: string, { title, name, mimeType, description }: JsonObject): string {
  const about = [title ?? name, mimeType, description].filter((each) => typeof each === "string" && each);
  const shown = about.map((text) => `${text}`.slice(0, MAX_DESCRIPTION));
  return `- ${[address, ...shown].join(" | ")}`.replace(/\s+/g, " ");
}

async function readResource(ask: Ask, patterns: Patterns, args: JsonObject): Promise<ToolOutput> {
  const uri = String(args.uri);
  if (!allowsUri(patterns, uri)) {
    throw new ToolError(`${uri} is not among the resources that may be read.`, "Use a URI from the list.");
  }
  const { contents } = await ask("resources/read", { uri });
  // One URI may give several resources, as a folder gives its files.
  const resources = (Array.isArray(contents) ? contents : [])
    .filter(isJsonObject)
    .filter((part) => allowsUri(patterns, String(part.uri ?? uri)));
  const { parts, attachments } = readContent(resources.map((resource) => ({ type: "binary", resource })));
  const texts = parts.map((part, at) => {
    const text = plainText([part]);
    return parts.length > 1 ? `${resources[at]?.uri ?? uri}:\n${text}` : text;
  });
  const from = Number(args.offset ?? 0);
  const text = pageOf(texts.join("\n\n") || "The resource is empty.", from);
  return from === 0 && attachments.length > 0 ? { text, attachments } : { text };
}

function pageOf(text: string, from: number): string {
  if (from >= text.length) {
    throw new ToolError(`The resource has ${text.length} characters.`, "Use a lower offset.");
  }
  const page = text.slice(from, from + PAGE_CHARACTERS).replace(/(?<=.)[\uD800-\uDBFF]$/s, "");
  const to = from + page.length;
  if (to >= text.length) return page;
  return `${page}\n[Characters ${from + 1} to ${to} of ${text.length}. For more, call again with offset ${to}.]`;
}
