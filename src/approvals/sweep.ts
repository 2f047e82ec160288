import type { Log } from "../core/log.ts";
import type { Wording } from "../core/wording/wording.ts";
import { anyOverdue, expireApprovals, pendingTools, voidApprovals } from "../store/approvals.ts";
import type { Store } from "../store/queue.ts";
import type { Registry } from "../tools/registry.ts";

interface Sweeper {
  store: Store;
  registry: Registry;
  words: Wording;
  log: Log;
}

const SWEEP_MS = 1_000;

/**
 * Closes approvals whose time has run out or whose MCP tool has changed. It reads the rows rather
 * than keeping a timer for each, so a restart forgets nothing. Returns a function that stops it.
 */
export function startSweeping(sweeper: Sweeper): () => Promise<void> {
  const { store, registry, log } = sweeper;
  const changed = new Set<string>();
  for (const source of registry.sources) source.onChange(() => changed.add(source.name));

  const sweep = async (): Promise<void> => {
    while (await anyOverdue(store.db)) {
      const expired = await expireApprovals(store);
      if (expired.length === 0) break;
      for (const { id } of expired) log.info({ approvalId: id }, "approval expired");
    }
    for (const server of [...changed]) {
      changed.delete(server);
      await voidOutdated(sweeper, server);
    }
  };
  let sweeping: Promise<void> | null = null;
  const timer = setInterval(() => {
    sweeping ??= sweep()
      .catch((err: unknown) => log.warn({ err }, "could not sweep approvals"))
      .finally(() => {
        sweeping = null;
      });
  }, SWEEP_MS);
  return async () => {
    clearInterval(timer);
    await sweeping;
  };
}

async function voidOutdated({ store, registry, words, log }: Sweeper, server: string): Promise<void> {
  for (const asked of await pendingTools(store.db)) {
    if (!asked.tool.startsWith(`${server}__`)) continue;
    const now = registry.lookUp(asked.tool);
    if (now.kind === "unreachable" || (now.kind === "found" && now.tool.version === asked.toolVersion))
      continue;
    const reason = (now.kind === "gone" ? words.card.toolGone : words.card.toolChanged)(asked.tool);
    for (const { id } of await voidApprovals(store, asked, reason))
      log.info({ approvalId: id }, "approval voided");
  }
}
