import { eq, notInArray } from "drizzle-orm";
import type { Db } from "../../../../store/database.ts";
import type { Events } from "../../../events.ts";
import { tickets } from "../../schema.ts";
import { sourceOf, type TrackerSettings } from "../config.ts";
import { ticketNews, trackerWatches } from "../schema.ts";
import { isOpenToAll } from "./notice.ts";

const AT_ONCE = 100;

/** Has every process note this tracker's changes. Resolves to false until a pull has shown what is old. */
export async function keepWatch(db: Db, tracker: string): Promise<boolean> {
  const [watch] = await db.select().from(trackerWatches).where(eq(trackerWatches.tracker, tracker));
  if (!watch) await db.insert(trackerWatches).values({ tracker }).onConflictDoNothing();
  return Boolean(watch?.projects);
}

/** With their news, so that a trigger which comes back does not fire for the time between. */
export async function endOtherWatches(db: Db, watched: string[]): Promise<void> {
  await db.delete(trackerWatches).where(notInArray(trackerWatches.tracker, watched));
}

/** Emits first and deletes second. What a crash or another replica emits again has the same id. */
export async function announce(
  db: Db,
  events: Events,
  settings: TrackerSettings,
  signal: AbortSignal,
): Promise<void> {
  const { id, ticketId, body } = ticketNews;
  for (;;) {
    const batch = await db
      .select({
        id,
        ticketId,
        body,
        now: { id: tickets.id, hidden: tickets.hidden, private: tickets.private },
      })
      .from(ticketNews)
      .leftJoin(tickets, eq(tickets.id, ticketId))
      .where(eq(ticketNews.tracker, settings.name))
      .orderBy(ticketNews.seq)
      .limit(AT_ONCE);
    for (const news of batch) {
      signal.throwIfAborted();
      const event = { source: sourceOf(settings), id: news.id, key: news.ticketId, body: news.body };
      if (news.now && isOpenToAll(news.now))
        await events.emit({ ...event, subject: "ticket", readers: settings.roles });
      await db.delete(ticketNews).where(eq(id, news.id));
    }
    if (batch.length < AT_ONCE) return;
  }
}
