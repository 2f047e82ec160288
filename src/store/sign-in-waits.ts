import { and, eq, inArray } from "drizzle-orm";
import type { Db } from "./database.ts";
import type { Queue } from "./queue.ts";
import type { Wait } from "./records/wait.ts";
import { waits } from "./schema.ts";
import { endWaits } from "./waits.ts";

// A sign-in wait is for a service and not for one of its tools, so its `tool` holds the service's name.

/** `reason` is shown in the conversation that waits, which others may read. */
export type SignInEnding = { kind: "signedIn" } | { kind: "failed"; reason: string };

/**
 * Ends what waits for these identities to sign in to a service, or with null whatever waits for it, and queues
 * the conversations. It takes the audit lock, so it comes last in the caller's transaction.
 */
export function endSignInWaits(
  tx: Db,
  queue: Queue,
  { service, identities }: { service: string; identities: readonly string[] | null },
  ending: SignInEnding,
): Promise<Wait[]> {
  const theirs = identities ? inArray(waits.requesterId, [...identities]) : undefined;
  const where = and(eq(waits.kind, "signIn"), eq(waits.tool, service), theirs);
  return ending.kind === "signedIn"
    ? endWaits(tx, queue, where, { verdict: "signedIn" })
    : endWaits(tx, queue, where, { verdict: "voided", reason: ending.reason });
}
