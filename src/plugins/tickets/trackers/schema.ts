import { bigserial, integer, jsonb, pgTable, text, timestamp, uuid } from "drizzle-orm/pg-core";
import type { JsonObject } from "../../../json/json.ts";
import type { Change } from "../writes/keeper.ts";

/** A pull that is under way, stored with each page so that any replica can go on with it. */
export interface Pull {
  /** Whether it lists every ticket, and so can tell which are gone. */
  full: boolean;
  /** On the database's clock. The tickets that it has seen have a `seenAt` from then on. */
  began: string;
  /** What `cursor` becomes when it ends. */
  nextCursor: string;
  /** The keys of the projects that the store held as it began. Any other is read whole. */
  known: string[];
  /** The keys of the projects that it has finished. */
  finished: string[];
  page: { project: string; cursor: string } | null;
  read: number;
  total: number | null;
}

/** How far each tracker has been pulled, and who is pulling it. */
export const trackerSyncs = pgTable("tracker_syncs", {
  name: text().primaryKey(),
  /** The settings that decide which tickets are pulled. When they change, all are pulled again. */
  coverage: text(),
  /** The next pull asks for what changed since then, on the tracker's clock. */
  cursor: timestamp({ withTimezone: true }),
  /** When the last finished pull began. */
  asOf: timestamp({ withTimezone: true }),
  /** The same, for the last full one. */
  sweptAt: timestamp({ withTimezone: true }),
  pull: jsonb().$type<Pull>(),
  /** How many tickets the last full pull missed and kept, because they were too many. */
  missing: integer().notNull().default(0),
  /** How many more tickets the store held than the tracker counted, after that pull. */
  surplus: integer().notNull().default(0),
  holder: uuid(),
  heldUntil: timestamp({ withTimezone: true }),
  /** The end of a pause that the tracker asked for. */
  pausedUntil: timestamp({ withTimezone: true }),
  failedAt: timestamp({ withTimezone: true }),
  error: text(),
});

/** The trackers that a trigger is on. No backup holds these three tables, so a restored bot watches from then on. */
export const trackerWatches = pgTable("tracker_watches", {
  tracker: text().primaryKey(),
  /** Those that have been pulled since the watch began. What the store lacked of any other is no news. */
  projects: text().array(),
});

const watchedTracker = () =>
  text()
    .notNull()
    .references(() => trackerWatches.tracker, { onDelete: "cascade" });

/** Changes that no trigger has been told of yet. Each is committed with the version of the ticket that showed it. */
export const ticketNews = pgTable("ticket_news", {
  id: uuid().primaryKey().defaultRandom(),
  seq: bigserial({ mode: "number" }),
  tracker: watchedTracker(),
  ticketId: text().notNull(),
  body: jsonb().$type<JsonObject>().notNull(),
});

/** The bot's own changes, from before they are sent until the tracker shows them. */
export const expectedChanges = pgTable("expected_changes", {
  id: uuid().primaryKey().defaultRandom(),
  tracker: watchedTracker(),
  ticketId: text().notNull(),
  change: jsonb().$type<Change>().notNull(),
  sentAt: timestamp({ withTimezone: true }).notNull().defaultNow(),
});
