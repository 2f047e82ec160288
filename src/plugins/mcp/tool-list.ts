import { isJsonObject } from "../../json/json.ts";
import type { Log } from "../../runtime/log.ts";
import { digest } from "../../tools/remote/names.ts";
import type { UnusableTool } from "../../tools/source.ts";
import { type Tool, ToolError } from "../../tools/tool.ts";
import { type Connection, callTool } from "./call.ts";
import type { McpServerConfig } from "./config.ts";
import { type Definition, readDefinitions } from "./definitions.ts";
import { resourceTools } from "./resources.ts";
import type { Session } from "./session.ts";
import { taskJob } from "./task-job.ts";

interface ToolListOptions {
  server: string;
  config: McpServerConfig;
  /** Asked for each call, since a tool may be held for longer than one person's connection lasts. */
  connection(): Connection;
  log: Log;
  onChange(): void;
}

/** A server's tools as last listed, with those that read its resources. */
export class ToolList {
  /** Null before the first list. */
  current: readonly Tool[] | null = null;
  unusable: readonly UnusableTool[] = [];
  /** A sentence on each of those, and on whatever else is amiss. */
  problems: readonly string[] = [];
  private readonly options: ToolListOptions;
  private listDigest = "";

  constructor(options: ToolListOptions) {
    this.options = options;
  }

  adopt(listed: readonly unknown[], session: Session): void {
    const { server, config, log, onChange } = this.options;
    const readable = session.offers("resources") && config.resources?.length !== 0;
    const listDigest = digest([listed, readable]);
    if (listDigest === this.listDigest) return;
    this.listDigest = listDigest;

    const { definitions, problems, unusable } = readDefinitions(server, config, listed);
    this.unusable = unusable;
    this.problems = problems;
    for (const problem of problems) log.warn({}, `MCP server "${server}": ${problem}`);
    const taken = [...config.disabledTools, ...listed.map((tool) => isJsonObject(tool) && tool.name)];
    for (const tool of readable ? resourceTools(server, config.resources) : []) {
      const clashes = taken.includes(tool.remoteName) || definitions.some(({ name }) => name === tool.name);
      if (!clashes) definitions.push(tool);
    }

    if (this.current && versionsOf(this.current) === versionsOf(definitions)) return;
    this.current = definitions.map((definition) => this.toTool(definition));
    onChange();
  }

  clear(): void {
    if (!this.current) return;
    this.current = null;
    this.unusable = [];
    this.problems = [];
    this.listDigest = "";
    this.options.onChange();
  }

  /** @throws `ToolError` when the server has changed the tool, or no longer offers it. */
  assertUnchanged(tool: Definition): void {
    const listed = this.current?.find(({ name }) => name === tool.name);
    if (listed?.version === tool.version) return;
    throw new ToolError(
      `The MCP server "${this.options.server}" ${listed ? "has changed" : "no longer offers"} ${tool.remoteName}.`,
      listed ? "Ask again, so that the call is checked against the new definition." : "Use another tool.",
    );
  }

  private toTool(definition: Definition): Tool {
    const { config, connection } = this.options;
    const {
      remoteName: _name,
      read: _read,
      trustErrors: _trust,
      onlyAsTask,
      title,
      checkArguments,
      ...described
    } = definition;
    return {
      ...described,
      final: false,
      timeoutMs: config.timeout,
      check: async (args) => {
        checkArguments(args);
        return args;
      },
      ...(title && { preview: async () => title }),
      ...(onlyAsTask && definition.effect === "write" && { job: taskJob(connection) }),
      run: (args, context) => callTool(connection(), definition, args, context),
    };
  }
}

function versionsOf(tools: readonly Pick<Tool, "name" | "version">[]): string {
  return tools.map(({ name, version }) => `${name} ${version}`).join();
}
