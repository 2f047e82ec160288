import type { Db } from "./database.ts";

/** A job moves after 10 s without a heartbeat, and the last may be 2 s old. */
const SURELY_HELD_MS = 5_000;

/** Whether a proof can still be acted on: a process that was frozen since has been replaced, and does not know it. */
export type Claim = () => boolean;

/** Call this before a commit that proves a claim. */
export function startClaim(): Claim {
  const began = Date.now();
  return () => Date.now() - began < SURELY_HELD_MS;
}

/**
 * Proves a claim again, or returns null. Its age leaves out the wait for a connection,
 * which under overload would make every proof stale before it was given.
 */
export function renewClaim(db: Db, holds: (tx: Db) => Promise<boolean>): Promise<Claim | null> {
  return db.transaction(async (tx) => {
    const claim = startClaim();
    return (await holds(tx)) ? claim : null;
  });
}
