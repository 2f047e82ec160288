import type { Json, JsonObject } from "../json/json.ts";
import type { InventoryTool } from "../tools/inventory.ts";
import { createRegistry, type Registry } from "../tools/registry.ts";
import { compileCheck } from "../tools/remote/arguments.ts";
import type { ToolSource } from "../tools/source.ts";
import { type Tool, type ToolContext, ToolError, type ToolOutput } from "../tools/tool.ts";

/** What a call is said to return in place of running, if anything. */
export type Script = (tool: Tool, args: JsonObject, context: ToolContext) => ToolOutput | undefined;

export const SIMULATED: ToolOutput = {
  text: "Done. Its reference is SIMULATED-1.",
  data: { simulated: true, id: "SIMULATED-1" },
};

export function outputOf(result: Json): ToolOutput {
  return typeof result === "string" ? { text: result } : { text: JSON.stringify(result), data: result };
}

/**
 * The same tools, of which only a read keeps its real `run`. So no rule, approval or workflow can make
 * a write happen. A server's tools are swapped each time that they are asked for, since its list may change.
 */
export function withoutWrites(registry: Registry, script: Script = () => undefined): Registry {
  const swap = (tool: Tool): Tool => {
    const run: Tool["run"] = tool.effect === "read" ? tool.run.bind(tool) : async () => SIMULATED;
    return { ...tool, run: async (args, context) => script(tool, args, context) ?? run(args, context) };
  };
  const sources = registry.sources.map(
    (source): ToolSource => ({
      name: source.name,
      tools: () => source.tools()?.map(swap) ?? null,
      prompts: () => source.prompts?.() ?? [],
      connect: () => source.connect(),
      health: () => source.health(),
      onChange: (listener) => source.onChange(listener),
      close: () => source.close(),
    }),
  );
  return { ...createRegistry(registry.local.map(swap), sources), listed: () => registry.listed() };
}

/** An eval has nobody's account, so a server that takes a sign-in gives way to these tools of its, which never reach it. */
export function withoutAccounts(registry: Registry, known: readonly InventoryTool[]): Registry {
  const standIn = ({ name }: ToolSource): ToolSource => {
    const tools = known.filter((tool) => registry.sourceOf(tool.name)?.name === name).map(unconnected);
    const nothing = async (): Promise<void> => {};
    return {
      name,
      tools: () => tools,
      health: () => ({ ready: true }),
      connect: nothing,
      close: nothing,
      onChange() {},
    };
  };
  return createRegistry(
    registry.local,
    registry.sources.map((source) => (source.signIn ? standIn(source) : source)),
  );
}

function unconnected({ name, description, parameters, effect }: InventoryTool): Tool {
  return {
    ...{ name, description, parameters, effect, idempotent: false, final: false, version: effect },
    async check(args) {
      compileCheck(parameters).checkArguments(args);
      return args;
    },
    async run() {
      throw new ToolError("An eval uses nobody's account, and the case gives this call no result.");
    },
  };
}
