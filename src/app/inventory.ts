import type { Config } from "../config/load.ts";
import type { Log } from "../runtime/log.ts";
import type { Db } from "../store/database.ts";
import { mapStrings, redactor } from "../text/secrets.ts";
import { type Inventory, takeInventory } from "../tools/inventory.ts";
import type { Registry } from "../tools/registry.ts";
import type { Plugins } from "./plugins.ts";
import { withPlugins } from "./toolbox.ts";
import { vaultOn } from "./vault.ts";

/** Lends a command every tool and how each server stands, as this person has them. */
export function withInventory<T>(
  config: Config,
  log: Log,
  userId: string | null,
  use: (inventory: Inventory, plugins: Plugins) => Promise<T>,
): Promise<T> {
  // Only once the plugins are set up is it known whether any has a sign-in, and so needs the database.
  let db: Db | undefined;
  const take = async (registry: Registry): Promise<Inventory> => {
    if (!registry.sources.some(({ signIn }) => signIn)) return takeInventory(registry, userId);
    const workspace = await (await import("./workspace.ts")).openWorkspace(config, log);
    if (workspace.kind === "served") return workspace.operations.tools.inventory(userId);
    try {
      db = workspace.database.db;
      return await takeInventory(registry, userId);
    } finally {
      // A token that is being renewed must be stored before the database closes.
      await registry.close();
      await workspace.database.close();
    }
  };
  const lend = async (registry: Registry, plugins: Plugins): Promise<T> =>
    use(mapStrings(await take(registry), redactor(config.secrets)), plugins);
  return withPlugins(config, log, lend, { vault: vaultOn(config, () => db, log) });
}
