import { and, desc, eq, inArray, isNull, lt, type SQL, sql } from "drizzle-orm";
import type { Db } from "./database.ts";
import { takeLock } from "./locks.ts";
import type { Queue } from "./queue.ts";
import type { Run } from "./records/run.ts";
import type { Wait } from "./records/wait.ts";
import { runs, waits } from "./schema.ts";
import { endWaits } from "./waits.ts";

// A sign-in wait is for a service and not for one of its tools, so its `tool` holds the service's name.
// Its `answer` names the grant of the sign-in that ended it, unless that had come before the wait was stored.

const LOCK = "sign-ins";

/** `reason` is shown in the conversation that waits, which others may read. */
export type SignInEnding = { kind: "signedIn"; grantId: string } | { kind: "failed"; reason: string };

/**
 * Ends what waits for these identities to sign in to a service, or with null whatever waits for it, and queues
 * the conversations. It takes the audit lock, so it comes last in the caller's transaction.
 */
export async function endSignInWaits(
  tx: Db,
  queue: Queue,
  { service, identities }: { service: string; identities: readonly string[] | null },
  ending: SignInEnding,
): Promise<Wait[]> {
  await takeLock(tx, LOCK);
  const where = waitingFor(service, identities);
  return ending.kind === "signedIn"
    ? endWaits(tx, queue, where, { verdict: "signedIn", answer: { grantId: ending.grantId } })
    : endWaits(tx, queue, where, { verdict: "voided", reason: ending.reason });
}

/** The latest of these identities' open waits for a service. */
export function findSignInWait(
  db: Db,
  service: string,
  identities: readonly string[],
): Promise<Pick<Wait, "args"> | undefined> {
  const where = and(waitingFor(service, identities), isNull(waits.verdict));
  return db.query.waits.findFirst({ columns: { args: true }, where, orderBy: desc(waits.createdAt) });
}

function waitingFor(service: string, identities: readonly string[] | null): SQL | undefined {
  const theirs = identities ? inArray(waits.requesterId, [...identities]) : undefined;
  return and(eq(waits.kind, "signIn"), eq(waits.tool, service), theirs);
}

/** After this, a grant can be read if its sign-in has ended waits without seeing one that was committed before. */
export function afterSignInsUnderWay(db: Db): Promise<void> {
  return db.transaction((tx) => takeLock(tx, LOCK));
}

/** Whether an earlier run of the same schedule waits for a sign-in, or is at work and about to. */
export async function isBehindEarlierFiring(
  db: Db,
  { key, seq }: Pick<Run, "key" | "seq">,
): Promise<boolean> {
  const isSameSchedule = sql`starts_with(${runs.key}, ${key.slice(0, key.lastIndexOf(" ") + 1)})`;
  const waitsForNothingElse = sql`coalesce((select bool_or(w.kind = 'signIn') from waits w
    where w.run_id = runs.id and w.verdict is null), true)`;
  return (
    (await db.$count(runs, and(isNull(runs.end), lt(runs.seq, seq), isSameSchedule, waitsForNothingElse))) > 0
  );
}
