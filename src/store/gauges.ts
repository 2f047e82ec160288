import { and, eq, isNull } from "drizzle-orm";
import type { Db } from "./database.ts";
import { approvals, outbox, pauses, writes } from "./schema.ts";

/** What waits, across every replica. */
export interface Backlog {
  pendingApprovals: number;
  unknownWrites: number;
  /** Still being tried. */
  pendingMessages: number;
  /** Given up on, and not yet removed by retention. */
  failedMessages: number;
  paused: boolean;
}

export async function readBacklog(db: Db): Promise<Backlog> {
  return {
    pendingApprovals: await db.$count(
      approvals,
      and(isNull(approvals.verdict), eq(approvals.kind, "request")),
    ),
    unknownWrites: await db.$count(writes, eq(writes.state, "unknown")),
    pendingMessages: await db.$count(outbox, eq(outbox.state, "pending")),
    failedMessages: await db.$count(outbox, eq(outbox.state, "failed")),
    paused: (await db.$count(pauses)) > 0,
  };
}
