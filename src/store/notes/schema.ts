import { sql } from "drizzle-orm";
import { bigint, index, json, pgTable, text, timestamp, uniqueIndex } from "drizzle-orm/pg-core";
import type { JsonObject } from "../../json/json.ts";

export const notes = pgTable(
  "notes",
  {
    /** Short enough to type. */
    id: text().primaryKey(),
    /** Higher is newer. */
    seq: bigint({ mode: "number" }).notNull().generatedAlwaysAsIdentity(),
    /** `room` and its id, or `person` and the identity that added it. */
    owner: text().notNull(),
    /** Null for a person's note. */
    room: text(),
    /** Where in its room it was said, by which a platform tells who could read it. */
    address: json().$type<JsonObject>(),
    authorId: text().notNull(),
    authorName: text().notNull(),
    text: text().notNull(),
    /** What it can be found by. */
    terms: text().array().notNull(),
    /** The idempotency key of the write that kept it. */
    key: text(),
    createdAt: timestamp({ withTimezone: true }).notNull().defaultNow(),
  },
  (table) => [
    index().on(table.owner, table.seq),
    index().on(table.authorId, table.seq),
    index().on(table.createdAt),
    uniqueIndex().on(table.key),
    index("notes_text_index").on(sql`md5(${table.text})`),
    // Every search would read the list of pending entries, which only a vacuum empties.
    index().using("gin", table.terms).with({ fastupdate: false }),
  ],
);
