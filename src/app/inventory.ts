import type { Config } from "../config/load.ts";
import type { Log } from "../runtime/log.ts";
import { mapStrings, redactor } from "../text/secrets.ts";
import { type Inventory, takeInventory } from "../tools/inventory.ts";
import type { Plugins } from "./plugins.ts";
import { withPlugins } from "./toolbox.ts";

/** Lends a command every tool and how each server stands, as this person has them. */
export function withInventory<T>(
  config: Config,
  log: Log,
  userId: string | null,
  use: (inventory: Inventory, plugins: Plugins) => Promise<T>,
): Promise<T> {
  return withPlugins(config, log, async (registry, plugins) =>
    use(mapStrings(await takeInventory(registry, userId), redactor(config.secrets)), plugins),
  );
}
