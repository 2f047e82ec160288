import { and, count, desc, eq, gte, isNotNull, ne, not, or, sql } from "drizzle-orm";
import type { Undelivered } from "../core/obstacle.ts";
import { type Db, fromNow } from "./database.ts";
import { conversations, outbox } from "./schema.ts";

/** Every message that waits after a failed attempt, and those of the last `windowMs` that were given up on. */
export function readUndelivered(db: Db, windowMs?: number): Promise<Undelivered[]> {
  const recent = windowMs === undefined ? undefined : gte(outbox.createdAt, fromNow(-windowMs));
  return db
    .select({
      channel: conversations.channel,
      state: sql<Undelivered["state"]>`${outbox.state}`,
      obstacle: sql<Undelivered["obstacle"]>`coalesce(${outbox.obstacle}, 'unknown')`,
      error: sql<string>`${outbox.error}`,
      count: count(),
      runId: sql<string>`(array_agg(${outbox.runId} order by ${outbox.seq} desc))[1]`,
    })
    .from(outbox)
    .innerJoin(conversations, eq(conversations.id, outbox.conversationId))
    .where(
      and(
        ne(outbox.state, "sent"),
        isNotNull(outbox.error),
        not(outbox.notice),
        recent && or(eq(outbox.state, "pending"), recent),
      ),
    )
    .groupBy(conversations.channel, outbox.state, outbox.obstacle, outbox.error)
    .orderBy(desc(outbox.state), desc(count()));
}
