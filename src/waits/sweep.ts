import type { SQL } from "drizzle-orm";
import type { Log } from "../runtime/log.ts";
import { repeat } from "../runtime/repeat.ts";
import { belongsTo } from "../skills/tool-names.ts";
import { isAbandoned, loseMidway } from "../store/midway.ts";
import type { Store } from "../store/queue.ts";
import { anyDue, cancelWaits, expireWaits, remind, toolsAskedFor } from "../store/waits.ts";
import { plain } from "../text/markdown.ts";
import { DIALOGUE_WORDING } from "../text/wording/dialogue.ts";
import type { Wording } from "../text/wording/wording.ts";
import type { Registry } from "../tools/registry.ts";
import { drawCard } from "./draw-list.ts";

interface Sweeper {
  store: Store;
  registry: Registry;
  words: Wording;
  log: Log;
  /** The conversations whose tools are this process's, and those whose time it keeps. */
  duties: { work: SQL; upkeep: SQL };
}

type Change = { server: string; userId?: string };

const SWEEP_MS = 1_000;

/**
 * Reminds people, and ends waits whose time has run out or whose MCP tool has changed. It reads the rows rather
 * than keeping a timer for each, so a restart forgets nothing. Returns a function that stops it.
 */
export function startSweeping(sweeper: Sweeper): () => Promise<void> {
  const { store, registry, words, log, duties } = sweeper;
  const changed = new Map<string, Change>();
  for (const source of registry.sources) {
    source.onChange((userId) => {
      // One person's list says nothing of another's tools.
      if (userId || !source.viewFor) changed.set(`${source.name} ${userId}`, { server: source.name, userId });
    });
  }

  const sweep = async (): Promise<void> => {
    while (await anyDue(store.db, duties.upkeep)) {
      await loseMidway(store, isAbandoned, DIALOGUE_WORDING[words.language].lost);
      const expired = await expireWaits(store, duties.upkeep);
      for (const { id } of expired) log.info({ approvalId: id }, "approval expired");
      const reminded = await remind(store, duties.upkeep, (shown) => {
        const { summary, code, status } = drawCard(shown, words);
        return words.receipt.reminder(
          plain(summary),
          code,
          words.time(shown.waits[0].expiresAt ?? new Date()),
          plain(status),
        );
      });
      // Another replica has the rest in hand.
      if (expired.length + reminded.length === 0) break;
    }
    for (const [key, change] of [...changed]) {
      changed.delete(key);
      await voidOutdated(sweeper, change);
    }
  };
  return repeat(SWEEP_MS, sweep, log, "could not sweep waits");
}

async function voidOutdated(sweeper: Sweeper, { server, userId }: Change): Promise<void> {
  const { store, words, log, duties } = sweeper;
  const registry = userId ? sweeper.registry.viewFor(userId) : sweeper.registry;
  for (const asked of await toolsAskedFor(store.db, duties.work, userId)) {
    if (!belongsTo(asked.tool, server)) continue;
    const now = registry.lookUp(asked.tool);
    if (now.kind === "found" ? now.tool.version === asked.version : now.kind !== "gone") continue;
    const reason = (now.kind === "gone" ? words.card.toolGone : words.card.toolChanged)(asked.tool);
    for (const { id } of await cancelWaits(store, asked.where, reason))
      log.info({ approvalId: id }, "approval voided");
  }
}
