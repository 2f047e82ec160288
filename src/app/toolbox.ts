import { relative } from "node:path";
import { drizzle, type NodePgClient } from "drizzle-orm/node-postgres";
import type { Config } from "../config/load.ts";
import type { SharedServices } from "../engine/services.ts";
import { withTaskTools } from "../engine/tasks/tools.ts";
import { memoryTools } from "../memory/tools.ts";
import { SHIPPED } from "../plugins/shipped.ts";
import type { Vault } from "../plugins/vault.ts";
import type { Log } from "../runtime/log.ts";
import { scheduleTools } from "../schedules/tools.ts";
import * as schema from "../store/schema.ts";
import type { ToolGroup } from "../tools/inventory.ts";
import { loadToolModules } from "../tools/load-modules.ts";
import { createRegistry, type Registry } from "../tools/registry.ts";
import type { Tool } from "../tools/tool.ts";
import { type OnFault, type Plugins, setUpPlugins } from "./plugins.ts";
import { staffInConfig } from "./staff.ts";
import { NO_VAULT } from "./vault.ts";

/** What the bot's own tools need. `services` throws until they are built, and where there is no database. */
type Core = { withTasks(tools: Tool[]): Tool[]; services(): SharedServices };

/** The plugins' tools and those of the user's modules. No server is contacted yet. */
export async function buildRegistry(
  { tools: modules, baseDir }: Pick<Config, "tools" | "baseDir">,
  { toolGroups, sources, sourceKinds }: Pick<Plugins, "toolGroups" | "sources" | "sourceKinds">,
  { withTasks, services }: Core,
): Promise<Registry> {
  const load = async (file: string): Promise<ToolGroup> => ({
    origin: { kind: "module", name: relative(baseDir, file) },
    tools: await loadToolModules([file]),
  });
  const personal: ToolGroup[] = [
    { origin: { kind: "shipped", name: "memory" }, tools: memoryTools(services) },
    { origin: { kind: "shipped", name: "schedules" }, tools: scheduleTools(services) },
  ];
  const groups = [...toolGroups, ...personal, ...(await Promise.all(modules.map(load)))];
  const own = groups.filter((group) => !isShipped(group)).flatMap(({ tools }) => tools);
  // A user's tool takes the place of a shipped one of its name, so that an upgrade never breaks a config.
  const shipped = groups
    .filter(isShipped)
    .flatMap(({ tools }) => tools)
    .filter(({ name }) => !own.some((tool) => tool.name === name));
  const origins = new Map(
    groups.flatMap(({ origin, tools }) => tools.map(({ name }) => [name, origin] as const)),
  );
  const optionalTools = SHIPPED.flatMap((each) => each.optionalTools ?? []);
  return createRegistry(withTasks([...shipped, ...own]), sources, { origins, sourceKinds, optionalTools });
}

function isShipped({ origin }: ToolGroup): boolean {
  return origin.kind === "shipped";
}

/** Lends a command the plugins' parts, with no database and no channel started. No server is contacted yet. */
export async function withPlugins<T>(
  config: Config,
  log: Log,
  use: (registry: Registry, plugins: Plugins) => Promise<T>,
  { onFault, vault = NO_VAULT }: { onFault?: OnFault; vault?: Vault } = {},
): Promise<T> {
  const services = (): never => {
    throw new Error("This command has no database.");
  };
  const refuse = async (): Promise<never> => services();
  const core: Core = {
    services,
    withTasks: (tools) => withTaskTools(tools, { start: refuse, find: refuse }, config.language),
  };
  const db = drizzle({ client: { query: refuse } as unknown as NodePgClient, schema });
  const lent = {
    db,
    tally: { add: async () => 0 },
    log,
    vault,
    staff: staffInConfig(config),
    model: () => null,
    skills: () => [],
    events: { isWatched: () => false, emit: refuse },
  };
  const plugins = await setUpPlugins(config, lent, onFault);
  try {
    const registry = await buildRegistry(config, plugins, core).catch((fault) => {
      if (!onFault) throw fault;
      onFault("tools", fault);
      const bare = { ...config, tools: [] };
      const withoutOutside = (): Promise<Registry> =>
        buildRegistry(bare, { ...plugins, toolGroups: plugins.toolGroups.filter(isShipped) }, core);
      return buildRegistry(bare, plugins, core).catch(withoutOutside);
    });
    return await use(registry, plugins).finally(registry.close);
  } finally {
    await plugins.stop();
  }
}
