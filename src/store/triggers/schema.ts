import { index, integer, json, pgTable, primaryKey, text, timestamp, uuid } from "drizzle-orm/pg-core";
import type { CardLine } from "../../channel-api/card.ts";
import type { Occurrence } from "../records/occurrence.ts";
import { runs } from "../schema.ts";

const zoned = { withTimezone: true } as const;

/** A trigger's run, and what has come under the same key since it began. */
export const firings = pgTable(
  "firings",
  {
    /** Also that of its heading in the outbox. */
    id: uuid().primaryKey(),
    trigger: text().notNull(),
    /** A digest. */
    key: text().notNull(),
    runId: uuid()
      .notNull()
      .references(() => runs.id, { onDelete: "cascade" }),
    /** What its heading says of the first payload. */
    lines: json().$type<CardLine[]>().notNull(),
    latest: json().$type<Occurrence>().notNull(),
    /** Digests of the ids of its last events, so that a redelivery is not counted. */
    seen: json().$type<string[]>().notNull(),
    count: integer().notNull().default(1),
    /** The last lines of what has changed and is not yet shown, and how many there are in all. */
    changes: json().$type<string[]>().notNull().default([]),
    changeCount: integer().notNull().default(0),
    /** How often its thread was brought up to date, how often with a change, and when last. */
    updates: integer().notNull().default(0),
    notices: integer().notNull().default(0),
    updatedAt: timestamp(zoned).notNull().defaultNow(),
    /** Set while a timer is on its way. */
    dueAt: timestamp(zoned),
    startedAt: timestamp(zoned).notNull().defaultNow(),
    lastAt: timestamp(zoned).notNull().defaultNow(),
  },
  (table) => [
    index().on(table.trigger, table.key, table.startedAt),
    index().on(table.trigger, table.startedAt),
    index().on(table.runId),
  ],
);

/** Who has let a trigger use their own accounts. */
export const triggerConsents = pgTable(
  "trigger_consents",
  { trigger: text().notNull(), userId: text().notNull() },
  (table) => [primaryKey({ columns: [table.trigger, table.userId] })],
);
