import { ToolSchema } from "@modelcontextprotocol/core";
import { isJsonObject, type Json, type JsonObject, withPlainNumbers } from "../../json/json.ts";
import { messageOf } from "../../runtime/errors.ts";
import { type ArgumentCheck, compileCheck } from "../../tools/remote/arguments.ts";
import { digest, fullName } from "../../tools/remote/names.ts";
import type { UnusableTool } from "../../tools/source.ts";
import type { Tool, ToolOutput } from "../../tools/tool.ts";
import type { McpServerConfig } from "./config.ts";
import type { Ask } from "./pages.ts";

const MAX_TITLE = 128;

// Only what is used has to be well formed.
const usedFields = ToolSchema.pick({ name: true, annotations: true, execution: true }).extend({
  inputSchema: ToolSchema.shape.inputSchema.pick({ type: true }),
});

export interface Definition
  extends Pick<Tool, "name" | "description" | "parameters" | "effect" | "idempotent" | "version"> {
  /** What the server calls it. */
  remoteName: string;
  /** For people, where the server gives one. */
  title?: string;
  checkArguments(args: JsonObject): void;
  /** Whether a result with `isError` means that nothing was changed. */
  trustErrors?: boolean;
  /** The server answers a call with a task, whose result is fetched later. */
  onlyAsTask?: boolean;
  /** Takes the place of `tools/call`, for a read that the server does not list as a tool. */
  read?(ask: Ask, args: JsonObject): Promise<ToolOutput>;
}

/** Turns a server's list into the tools that can be offered, sorted by name, and what is wrong with the rest. */
export function readDefinitions(
  server: string,
  config: McpServerConfig,
  listed: readonly unknown[],
): { definitions: Definition[]; problems: string[]; unusable: UnusableTool[] } {
  const remoteNames = listed.map((tool) => (isJsonObject(tool) ? tool.name : undefined));
  const names = remoteNames.filter((name) => typeof name === "string");
  const definitions: Definition[] = [];
  const problems: string[] = [];
  const unusable: UnusableTool[] = [];
  const partlyChecked: string[] = [];
  for (const [index, tool] of listed.entries()) {
    const remoteName = remoteNames[index];
    if (config.disabledTools.some((name) => name === remoteName)) continue;
    try {
      if (!isJsonObject(tool) || !remoteName) throw new Error("it has no name");
      if (remoteNames.indexOf(remoteName) < index) throw new Error("an earlier tool has its name");
      const { unchecked, ...definition } = readDefinition(tool, config);
      definitions.push({ name: fullName(server, `${remoteName}`, names), ...definition });
      if (unchecked.length > 0) partlyChecked.push(`${remoteName} (${unchecked.join(", ")})`);
    } catch (error) {
      unusable.push({ name: String(remoteName || index + 1), reason: `${messageOf(error)}.` });
      problems.push(`Skipped tool ${JSON.stringify(remoteName || index + 1)}: ${messageOf(error)}.`);
    }
  }
  if (partlyChecked.length > 0) {
    problems.push(
      `These tools work, but only the server checks some keywords of their schemas: ${partlyChecked.join(", ")}.`,
    );
  }
  for (const key of ["readOnly", "idempotent"] as const) {
    for (const name of config[key].filter((name) => !names.includes(name))) {
      problems.push(`${key} names "${name}", which the server does not list. It lists: ${names.join(", ")}.`);
    }
  }
  return { definitions: definitions.sort((a, b) => (a.name < b.name ? -1 : 1)), problems, unusable };
}

function readDefinition(raw: JsonObject, config: McpServerConfig): Omit<Definition, "name"> & ArgumentCheck {
  // Some servers write null for a field that they leave out.
  const parsed = usedFields.safeParse(Object.fromEntries(Object.entries(raw).filter(([, v]) => v !== null)));
  if (!parsed.success) {
    throw new Error(
      parsed.error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("; "),
    );
  }
  const { name, annotations, execution } = parsed.data;
  const trusted = config.trustAnnotations && annotations?.readOnlyHint === true;
  const effect = trusted || config.readOnly.includes(name) ? "read" : "write";
  const schema = raw.inputSchema as JsonObject;
  const defined = [name, raw.description, schema, raw.outputSchema, raw.annotations, effect] as Json[];
  return {
    remoteName: name,
    title: typeof raw.title === "string" ? raw.title.slice(0, MAX_TITLE) : undefined,
    description: [raw.description, raw.title].find((text) => typeof text === "string") ?? name,
    effect,
    idempotent: config.idempotent.includes(name),
    trustErrors: config.trustErrors,
    onlyAsTask: execution?.taskSupport === "required",
    // Rounded, as in the versions that waiting approvals hold.
    version: digest(withPlainNumbers(defined)),
    ...compileCheck(schema),
  };
}
