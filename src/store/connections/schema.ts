import {
  boolean,
  index,
  integer,
  json,
  pgTable,
  text,
  timestamp,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import type { User } from "../../channel-api/user.ts";
import type { Account } from "../../tools/sign-in.ts";

// Each `sealed` is ciphertext that opens only in its own row. It begins with the id of its key and a dot.

const zoned = { withTimezone: true } as const;

export const grants = pgTable(
  "grants",
  {
    id: uuid().primaryKey(),
    service: text().notNull(),
    /** The identity that it serves, or `EVERYONE`. */
    owner: text().notNull(),
    /** Who signed in. */
    user: json().$type<User>().notNull(),
    account: json().$type<Account>().notNull(),
    scope: text(),
    /** Null once the service has refused it for good. */
    sealed: text(),
    revision: integer().notNull().default(0),
    /** The grant whose place it took. */
    replaced: uuid(),
    /** The lock on its renewal, which outlasts no holder for long. */
    renewer: uuid(),
    renewingUntil: timestamp(zoned),
    createdAt: timestamp(zoned).notNull().defaultNow(),
  },
  (table) => [uniqueIndex().on(table.service, table.owner)],
);

/** A link that has been sent, or else the grant that came of one and waits for its code. */
export const connectionAttempts = pgTable(
  "connection_attempts",
  {
    /** The digest of the link's `state`, or once its address has been pasted, a name for that message. */
    id: text().primaryKey(),
    service: text().notNull(),
    /** The link's owner. */
    userId: text().notNull(),
    user: json().$type<User>().notNull(),
    shared: boolean().notNull(),
    sealed: text().notNull(),
    /** Null until there is a code to send. */
    triesLeft: integer(),
    expiresAt: timestamp(zoned).notNull(),
  },
  (table) => [index().on(table.expiresAt)],
);

/** A name has several rows only if the key of an earlier one was missing. */
export const keptSecrets = pgTable("kept_secrets", {
  id: uuid().primaryKey().defaultRandom(),
  service: text().notNull(),
  name: text().notNull(),
  sealed: text().notNull(),
  createdAt: timestamp(zoned).notNull().defaultNow(),
});
