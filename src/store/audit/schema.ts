import { bigint, boolean, index, pgTable, text, timestamp } from "drizzle-orm/pg-core";

/** It has no foreign keys, because it outlives what it describes. Triggers let rows only be added. */
export const audit = pgTable(
  "audit",
  {
    seq: bigint({ mode: "number" }).primaryKey(),
    /** No finer than the hash records it. */
    at: timestamp({ withTimezone: true, precision: 3, mode: "string" }).notNull(),
    event: text().notNull(),
    actor: text(),
    runId: text(),
    callId: text(),
    approvalId: text(),
    tool: text(),
    /** JSON, kept as the very text that was hashed. */
    details: text().notNull(),
    prev: text().notNull(),
    hash: text().notNull(),
  },
  (table) => [index().on(table.at)],
);

/** One row that says where the chain ends. Appends lock it, and it shows when the last rows are gone. */
export const auditHead = pgTable("audit_head", {
  id: boolean().primaryKey().default(true),
  seq: bigint({ mode: "number" }).notNull(),
  hash: text().notNull(),
});
