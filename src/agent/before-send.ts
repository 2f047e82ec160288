import { setTimeout as sleep } from "node:timers/promises";
import type { Call } from "../core/run.ts";
import { ToolError } from "../core/tool.ts";
import { startClaim } from "../store/dispatcher.ts";
import { writeOf } from "../store/writes.ts";
import type { Work } from "./work.ts";

const RETRY_MS = 500;

/**
 * Makes a write's `context.beforeSend`. Call it before the commit that starts the write.
 * A worker that stalled since then may have been replaced, and someone may have checked that nothing happened.
 */
export function guardSending(work: Work, call: Call): () => Promise<void> {
  const { store, words } = work.services;
  let isFresh = startClaim();
  return async () => {
    while (!isFresh()) {
      const renewed = startClaim();
      const write = await writeOf(store.db, call.id).catch((err: unknown) => {
        work.log.warn({ err }, "could not learn whether a delayed write may still be sent");
        return null;
      });
      if (write?.state === "started") isFresh = renewed;
      else if (write === null && !work.shutdown.aborted) await sleep(RETRY_MS, undefined, { ref: false });
      else throw new ToolError(words.receipt.neverSent);
    }
  };
}
