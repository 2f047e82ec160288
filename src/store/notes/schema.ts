import { sql } from "drizzle-orm";
import { bigint, index, pgTable, text, timestamp, uniqueIndex } from "drizzle-orm/pg-core";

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
    authorId: text().notNull(),
    authorName: text().notNull(),
    text: text().notNull(),
    /** What it can be found by, and its owner, so that the one index finds a word among one owner's notes. */
    terms: text().array().notNull(),
    /** The idempotency key of the write that kept it. */
    key: text(),
    createdAt: timestamp({ withTimezone: true }).notNull().defaultNow(),
  },
  (table) => [
    uniqueIndex().on(table.seq),
    index().on(table.owner, table.seq),
    index().on(table.authorId, table.seq),
    index().on(table.createdAt),
    uniqueIndex().on(table.key),
    index("notes_text_index").on(sql`md5(${table.text})`),
    // Every search would read the list of pending entries, which only a vacuum empties.
    index().using("gin", table.terms).with({ fastupdate: false }),
  ],
);
