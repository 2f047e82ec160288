import { and, desc, eq, gte, inArray, isNull, ne, or, sql } from "drizzle-orm";
import type { Part } from "../../parts/part.ts";
import type { Db } from "../database.ts";
import { mayHoldLink } from "../outbox.ts";
import { conversations, outbox, runs } from "../schema.ts";
import { type PostedMessage, postedIn } from "../transcript.ts";

export type Asked = Pick<typeof runs.$inferSelect, "id" | "text" | "parts" | "end" | "helpful" | "createdAt">;

const MOST_THREADS = 50;
const MOST_RUNS = 200;

/** The most recently used first, each with its first message. `parts` are given only if that has no text. */
export function threadsOf(
  db: Db,
  channel: string,
  userId: string,
): Promise<{ thread: string; first: string; parts: Part[] | null; at: Date }[]> {
  const own = db
    .select({ id: runs.conversationId })
    .from(runs)
    .where(and(eq(runs.userId, userId), eq(runs.channel, channel)));
  const first = sql<string>`coalesce((select left(r.text, 500) from runs r
    where r.conversation_id = conversations.id order by r.seq limit 1), '')`;
  const parts = sql<Part[] | null>`(select case when r.text = '' then r.parts end from runs r
    where r.conversation_id = conversations.id order by r.seq limit 1)`;
  return db
    .select({ thread: conversations.thread, first, parts, at: conversations.activeAt })
    .from(conversations)
    .where(inArray(conversations.id, own))
    .orderBy(desc(conversations.activeAt))
    .limit(MOST_THREADS);
}

/** The latest runs, oldest first, and all that was posted since the first of them. */
export async function transcriptOf(
  db: Db,
  conversationId: string,
): Promise<{ asked: Asked[]; posted: PostedMessage[] }> {
  const { id, text, parts, end, helpful, createdAt } = runs;
  const latest = await db
    .select({ id, text, parts, end, helpful, createdAt })
    .from(runs)
    .where(eq(runs.conversationId, conversationId))
    .orderBy(desc(runs.seq))
    .limit(MOST_RUNS);
  const since = latest[MOST_RUNS - 1]?.createdAt;
  const shown = and(
    ne(outbox.kind, "redraw"),
    or(isNull(outbox.recipient), mayHoldLink),
    since && gte(outbox.createdAt, since),
  );
  return { asked: latest.reverse(), posted: await postedIn(db, [conversationId], [], shown) };
}
