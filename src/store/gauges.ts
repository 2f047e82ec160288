import { and, eq, isNull, not } from "drizzle-orm";
import type { Undelivered } from "../runtime/obstacle.ts";
import type { Db } from "./database.ts";
import { outbox, pauses, waits, writes } from "./schema.ts";
import { readUndelivered } from "./undelivered.ts";

/** What waits, across every replica. */
export interface Backlog {
  pendingApprovals: number;
  pendingSignIns: number;
  unknownWrites: number;
  /** Still being tried. */
  pendingMessages: number;
  /** Given up on, and not yet removed by retention. */
  failedMessages: number;
  undelivered: Undelivered[];
  paused: boolean;
}

export async function readBacklog(db: Db): Promise<Backlog> {
  return {
    pendingApprovals: await db.$count(waits, and(isNull(waits.verdict), eq(waits.kind, "approval"))),
    pendingSignIns: await db.$count(waits, and(isNull(waits.verdict), eq(waits.kind, "signIn"))),
    unknownWrites: await db.$count(writes, eq(writes.state, "unknown")),
    pendingMessages: await db.$count(outbox, and(eq(outbox.state, "pending"), not(outbox.notice))),
    failedMessages: await db.$count(outbox, and(eq(outbox.state, "failed"), not(outbox.notice))),
    undelivered: await readUndelivered(db),
    paused: (await db.$count(pauses)) > 0,
  };
}
