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
import type { Place } from "../../channel-api/channel.ts";
import type { User } from "../../channel-api/user.ts";
import type { RunStatus } from "../records/run.ts";

const zoned = { withTimezone: true } as const;

export type ScheduleState = "active" | "paused" | "stopped" | "done";

/** Why Deskhand stopped one. */
export type StopReason =
  /** They have left, or are kept out. */
  | "owner"
  /** Its owner cannot read it any more, or its platform is no longer set up. */
  | "room"
  | "failures"
  /** It happens once, and that run failed. */
  | "failed"
  /** A request that happens once came due after the backup that was restored, and so may have run. */
  | "restore";

/** Where it posts. Code takes this from the conversation in which it was asked for. */
export type Posting =
  /** A new conversation each time, in a channel or group as the config names it. */
  | { kind: "room"; room: string }
  /** The owner's direct chat. `link` leads back to where they asked. */
  | { kind: "direct"; link?: string }
  | { kind: "console"; place: Place };

/** The schedules and reminders that people made in chat. Those of the config have no row. */
export const schedules = pgTable(
  "schedules",
  {
    /** Short enough to type. */
    id: text().primaryKey(),
    /** The idempotency key of the write that made it. */
    key: text().notNull(),
    ownerId: text().notNull(),
    owner: json().$type<User>().notNull(),
    /** Code posts a reminder's text back. A request's text starts a run. */
    kind: text({ enum: ["reminder", "request"] }).notNull(),
    text: text().notNull(),
    quiet: boolean().notNull().default(false),
    posting: json().$type<Posting>().notNull(),
    /** Null for one that happens once. */
    cron: text(),
    timezone: text().notNull(),
    /** When it is next due. One that happens once keeps its time. */
    dueAt: timestamp(zoned).notNull(),
    state: text().$type<ScheduleState>().notNull().default("active"),
    /** On an active one, it has its timer stop it and tell someone. */
    stoppedFor: text().$type<StopReason>(),
    /** Grows with each change. A timer names it, so that only the latest timer does anything. */
    version: integer().notNull().default(0),
    /** Set while it is due, and its owner's rights cannot be looked up. */
    heldSince: timestamp(zoned),
    /** In a row. */
    failures: integer().notNull().default(0),
    lastAt: timestamp(zoned),
    /** No foreign key, since a schedule outlives its runs. */
    lastRunId: uuid(),
    /** Null until the last run has ended and its messages have arrived or been given up on. */
    lastStatus: text().$type<RunStatus>(),
    createdAt: timestamp(zoned).notNull().defaultNow(),
    changedAt: timestamp(zoned).notNull().defaultNow(),
  },
  (table) => [uniqueIndex().on(table.key), index().on(table.ownerId)],
);

export type ScheduleRow = typeof schedules.$inferSelect;
