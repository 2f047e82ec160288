import { and, desc, eq, gte, isNull, ne, or, type SQL, sql } from "drizzle-orm";
import type { Card } from "../../channel-api/card.ts";
import type { Part } from "../../parts/part.ts";
import type { Db } from "../database.ts";
import { mayHoldLink } from "../outbox.ts";
import { conversations, outbox, runs } from "../schema.ts";
import { type PostedMessage, postedIn } from "../transcript.ts";

export type Asked = Pick<
  typeof runs.$inferSelect,
  "id" | "key" | "user" | "text" | "parts" | "end" | "helpful" | "createdAt"
>;

export interface ThreadRow {
  thread: string;
  /** Its first run's text. `parts` are given only if that is empty. */
  first: string;
  parts: Part[] | null;
  /** What it begins with, if a trigger or a schedule opened it. */
  heading: Card | null;
  /** The latest run in it that nobody asked for and that has posted. */
  news: string | null;
  at: Date;
}

const MOST_THREADS = 50;
const MOST_RUNS = 200;

/** A thread's name ends with its reader. Its runs may be another person's, whose rights a trigger uses. */
function isThreadOf(userId: string): SQL {
  return sql`conversations.channel = 'web'
    and substr(conversations.thread, strpos(conversations.thread, ' ') + 1) = ${userId}`;
}

/** The most recently used first. One that nobody began is left out until something is posted in it. */
export function threadsOf(db: Db, userId: string): Promise<ThreadRow[]> {
  const inThread = sql`from runs r where r.conversation_id = conversations.id`;
  const hasPosted = sql`exists (select from outbox o where o.run_id = r.id and o.conversation_id = r.conversation_id)`;
  const ofFirst = <T>(value: SQL): SQL<T> => sql`(select ${value} ${inThread} order by r.seq limit 1)`;
  return db
    .select({
      thread: conversations.thread,
      first: ofFirst<string>(sql`left(r.text, 500)`),
      parts: ofFirst<Part[] | null>(sql`case when r.text = '' then r.parts end`),
      heading: ofFirst<Card | null>(
        sql`(select o.menu from outbox o where o.run_id = r.id and o.menu is not null order by o.seq limit 1)`,
      ),
      news: sql<string | null>`(select r.id ${inThread} and r.unasked is not null and ${hasPosted}
        order by r.seq desc limit 1)`,
      at: conversations.activeAt,
    })
    .from(conversations)
    .where(and(isThreadOf(userId), sql`exists (select ${inThread} and (r.unasked is null or ${hasPosted}))`))
    .orderBy(desc(conversations.activeAt))
    .limit(MOST_THREADS);
}

/** Whether this run took place in one of this person's threads. */
export async function isInThreadOf(db: Db, runId: string, userId: string): Promise<boolean> {
  const found = await db
    .select({ id: runs.id })
    .from(runs)
    .innerJoin(conversations, eq(conversations.id, runs.conversationId))
    .where(and(eq(runs.id, runId), isThreadOf(userId)));
  return found.length > 0;
}

/** The latest runs, oldest first, and all that was posted since the first of them. */
export async function transcriptOf(
  db: Db,
  conversationId: string,
): Promise<{ asked: Asked[]; posted: PostedMessage[] }> {
  const { id, key, user, text, parts, end, helpful, createdAt } = runs;
  const latest = await db
    .select({ id, key, user, text, parts, end, helpful, createdAt })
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
