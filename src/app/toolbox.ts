import { drizzle } from "drizzle-orm/node-postgres";
import type { Config } from "../config.ts";
import type { Log } from "../core/log.ts";
import type { Model } from "../core/model.ts";
import type { Db } from "../store/database.ts";
import * as schema from "../store/schema.ts";
import { ticketTools } from "../toolkits/tickets/tools.ts";
import { loadToolModules } from "../tools/load-modules.ts";
import { createRegistry, type Registry } from "../tools/registry.ts";
import type { ToolSource } from "../tools/source.ts";

/** The shipped tools, the user's own, and the MCP servers. No server is contacted yet. */
export async function buildRegistry(
  config: Config,
  needs: { db: Db; model: Model | null; log: Log },
): Promise<Registry> {
  const local = [...ticketTools(needs), ...(await loadToolModules(config.tools))];
  return createRegistry(local, await mcpSources(config, needs.log));
}

/** Lends a command the tools' definitions. None of them can run, since they are given no database. */
export async function withTools<T>(
  config: Config,
  log: Log,
  use: (registry: Registry) => Promise<T>,
): Promise<T> {
  const registry = await buildRegistry(config, { db: drizzle.mock({ schema }), model: null, log });
  try {
    await registry.listed();
    return await use(registry);
  } finally {
    await registry.close();
  }
}

async function mcpSources({ mcpServers, baseDir, limits }: Config, log: Log): Promise<ToolSource[]> {
  const entries = Object.entries(mcpServers);
  if (entries.length === 0) return [];
  const { createMcpSource } = await import("../tools/mcp/server.ts");
  return entries.map(([name, server]) =>
    createMcpSource(name, { ...server, timeout: server.timeout ?? limits.toolCall }, { baseDir, log }),
  );
}
