import { relations, sql } from "drizzle-orm";
import {
  bigint,
  boolean,
  customType,
  index,
  integer,
  json,
  pgTable,
  primaryKey,
  text,
  timestamp,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import type { Card, CardLine } from "../channel-api/card.ts";
import type { User } from "../channel-api/user.ts";
import type { JsonObject } from "../json/json.ts";
import type { ModelCall } from "../model/model.ts";
import type { Part, Post } from "../parts/part.ts";
import type { Obstacle, Way } from "../runtime/obstacle.ts";
import type { Answers } from "../tools/question.ts";
import type { ContentKind, Owed } from "./records/content.ts";
import type { Midway } from "./records/dialogue.ts";
import type { StartedJob } from "./records/job.ts";
import type { CallState, Notice, Outcome, Plan, RunEnd, StartedWorkflow, Turn } from "./records/run.ts";
import type { Unasked } from "./records/unasked.ts";
import type { Terms, Verdict, Vote, WaitKindName } from "./records/wait.ts";

// Columns are `json`, not `jsonb`, which would reorder a card's arguments and reject a NUL in them.

/** Text from outside. Postgres cannot store a NUL. */
const prose = customType<{ data: string }>({
  dataType: () => "text",
  toDriver: (value) => value.replaceAll("\0", "\uFFFD"),
});

const zoned = { withTimezone: true } as const;
const cascade = { onDelete: "cascade" } as const;
const conversationId = () =>
  uuid()
    .notNull()
    .references(() => conversations.id, cascade);
const runId = () =>
  uuid()
    .notNull()
    .references(() => runs.id, cascade);

export const conversations = pgTable(
  "conversations",
  {
    id: uuid().primaryKey().defaultRandom(),
    channel: text().notNull(),
    thread: text().notNull(),
    address: json().$type<JsonObject>().notNull(),
    activeAt: timestamp(zoned).notNull().defaultNow(),
  },
  (table) => [
    uniqueIndex().on(table.channel, table.thread),
    // Its name ends in its reader's id.
    index("conversations_in_console")
      .on(sql`substr(thread, strpos(thread, ' ') + 1)`, table.activeAt)
      .where(sql`channel = 'web'`),
  ],
);

export const runs = pgTable(
  "runs",
  {
    id: uuid().primaryKey().defaultRandom(),
    seq: bigint({ mode: "number" }).notNull().generatedByDefaultAsIdentity(),
    conversationId: conversationId(),
    channel: text().notNull(),
    key: text().notNull(),
    origin: json().$type<JsonObject>().notNull(),
    userId: text().notNull(),
    user: json().$type<User>().notNull(),
    text: prose().notNull(),
    parts: json().$type<Part[]>().notNull().default([]),
    /** It did not mention the bot, and may have been meant for someone else. */
    followUp: boolean().notNull().default(false),
    unasked: json().$type<Unasked>(),
    opened: boolean().notNull().default(false),
    /** What others said in the conversation since the run before. */
    earlier: json().$type<Post[]>().notNull().default([]),
    /** For each earlier run that still waited when this one began, what it waited for. */
    waitingRuns: json().$type<Record<string, string>>().notNull().default({}),
    /** The ids of the question that its message has answered, and of the cards that it has withdrawn. */
    endedWaits: json().$type<string[]>().notNull().default([]),
    owed: json().$type<Owed[]>().notNull().default([]),
    skill: text(),
    workflow: json().$type<StartedWorkflow>(),
    preview: json().$type<JsonObject>(),
    /** Time spent working, without the waits for people. */
    workedMs: integer().notNull().default(0),
    /** Tokens that belong to no turn: what its tools spent, and requests that gave none. */
    otherTokens: integer().notNull().default(0),
    otherCachedTokens: integer().notNull().default(0),
    /** Grows with each commit and each takeover, so that a worker that lost the run cannot write to it. */
    version: integer().notNull().default(0),
    /** Its asker has typed `/stop`. */
    stopped: boolean().notNull().default(false),
    /** Why it failed, for an operator. */
    error: prose(),
    /** Its asker's mark. */
    helpful: boolean(),
    faults: integer().notNull().default(0),
    end: text().$type<RunEnd>(),
    createdAt: timestamp(zoned).notNull().defaultNow(),
    endedAt: timestamp(zoned),
  },
  (table) => [
    uniqueIndex().on(table.channel, table.key),
    index().on(table.conversationId, table.seq),
    index().on(table.userId, table.createdAt),
    index().on(table.createdAt),
    index().on(table.seq),
    index().on(table.userId, table.seq),
    index().on(table.skill, table.seq).where(sql`${table.skill} is not null`),
    index("runs_unfinished").on(table.seq, table.id, table.stopped).where(sql`${table.end} is null`),
    index("runs_unanswered").on(table.end, table.seq).where(sql`${table.end} <> 'answered'`),
    index("runs_marked").on(table.helpful, table.seq).where(sql`${table.helpful} is not null`),
  ],
);

export const turns = pgTable(
  "turns",
  {
    runId: runId(),
    index: integer().notNull(),
    author: text().$type<Turn["author"]>().notNull(),
    content: prose().notNull(),
    vendor: json().$type<JsonObject>(),
    inputTokens: integer().notNull(),
    outputTokens: integer().notNull(),
    /** A part of the input. */
    cachedTokens: integer(),
    ms: integer(),
    createdAt: timestamp(zoned).notNull().defaultNow(),
  },
  (table) => [primaryKey({ columns: [table.runId, table.index] })],
);

export const calls = pgTable(
  "calls",
  {
    id: uuid().primaryKey(),
    runId: runId(),
    turn: integer().notNull(),
    position: integer().notNull(),
    request: json().$type<ModelCall>().notNull(),
    state: text().$type<CallState>().notNull(),
    plan: json().$type<Plan>(),
    ms: integer(),
    outcome: json().$type<Outcome>(),
    notice: json().$type<Notice>(),
    createdAt: timestamp(zoned).notNull().defaultNow(),
    updatedAt: timestamp(zoned).notNull().defaultNow(),
  },
  (table) => [uniqueIndex().on(table.runId, table.turn, table.position)],
);

/** What a call waits for. Its arguments never change, so a vote is always for exactly what its card showed. */
export const waits = pgTable(
  "waits",
  {
    id: uuid().primaryKey(),
    kind: text().$type<WaitKindName>().notNull(),
    code: text().notNull(),
    runId: runId(),
    callId: uuid()
      .notNull()
      .references(() => calls.id, cascade),
    conversationId: conversationId(),
    channel: text().notNull(),
    requesterId: text().notNull(),
    requester: json().$type<User>().notNull(),
    /** They count as requesters too. */
    editors: json().$type<User[]>().notNull().default([]),
    /** The same for two requests that should share a card. */
    fingerprint: text().notNull(),
    tool: text().notNull(),
    toolVersion: text().notNull(),
    args: json().$type<JsonObject>().notNull(),
    summary: prose().notNull(),
    facts: json().$type<CardLine[]>().notNull().default([]),
    terms: json()
      .$type<Terms>()
      .notNull()
      .default({ approvers: ["requester"], quorum: 1, rule: null }),
    votes: json().$type<Vote[]>().notNull().default([]),
    createdAt: timestamp(zoned).notNull().defaultNow(),
    remindAt: timestamp(zoned),
    expiresAt: timestamp(zoned),
    /** Null while it is open, and written once. */
    verdict: text().$type<Verdict>(),
    decidedBy: json().$type<User>(),
    decidedAt: timestamp(zoned),
    reason: prose(),
    editedArgs: json().$type<JsonObject>(),
    /** To a question, whose fields are in `args`. A choice is its index. */
    answer: json().$type<Answers>(),
    /** The list that shows it in its conversation, and its number there. Null if it has a card to itself. */
    listId: uuid(),
    line: integer(),
    /** It was turned down by someone who approved the rest of its list. */
    leftOut: boolean().notNull().default(false),
    /** The same for waits that the same people may end, if they have had no part in them. */
    sort: uuid().notNull().generatedAlwaysAs(sql`md5(kind || terms::text)::uuid`),
    /** The ids, as JSON, of those who asked, edited, voted or decided. */
    people: text().array().generatedAlwaysAs(sql`ids_in(requester, editors, votes, decided_by)`),
  },
  (table) => [
    index().on(table.runId),
    index().on(table.callId),
    index().on(table.code),
    index().on(table.fingerprint),
    index().on(table.conversationId),
    index().on(table.remindAt).where(sql`${table.verdict} is null`),
    index().on(table.expiresAt).where(sql`${table.verdict} is null`),
    index().on(table.decidedAt, table.createdAt).where(sql`${table.verdict} = 'approved'`),
    index().on(table.createdAt),
    index().on(table.requesterId, table.createdAt),
    index().using("gin", table.people).with({ fastupdate: false }),
    index("waits_open_people")
      .using("gin", table.people)
      .with({ fastupdate: false })
      .where(sql`verdict is null`),
    index("waits_open_run").on(table.runId).where(sql`verdict is null`),
    index("waits_open_list").on(table.listId, table.line).where(sql`verdict is null and list_id is not null`),
    index("waits_open_age").on(table.createdAt).where(sql`verdict is null`),
    index("waits_open_sort").on(table.sort, table.createdAt).where(sql`verdict is null and kind <> 'pause'`),
    uniqueIndex("waits_open_code").on(table.code).where(sql`${table.verdict} is null`),
    uniqueIndex("waits_open_write").on(table.fingerprint).where(sql`${table.verdict} is null`),
  ],
);

/** A card for several approvals. It never changes, so a click on it is for exactly those that it showed. */
export const lists = pgTable(
  "lists",
  {
    id: uuid().primaryKey(),
    code: text().notNull(),
    runId: runId(),
    waitIds: json().$type<string[]>().notNull(),
  },
  (table) => [uniqueIndex().on(table.code), index().on(table.runId)],
);

export const tasks = pgTable(
  "tasks",
  {
    /** Short enough to type. */
    id: text().primaryKey(),
    callId: uuid().notNull(),
    runId: runId(),
    userId: text().notNull(),
    skill: text(),
    tool: text().notNull(),
    args: json().$type<JsonObject>().notNull(),
    /** Set where the task follows a write's job. It then only polls, and never runs its tool. */
    job: json().$type<StartedJob>(),
    state: text({ enum: ["running", "done", "failed", "given_up"] })
      .notNull()
      .default("running"),
    /** Those that a shutdown cut short are not counted. Of a job, the polls in a row that have failed. */
    attempts: integer().notNull().default(0),
    /** The result, or why it failed: for the model, and for people. */
    text: prose(),
    markdown: prose(),
    fileName: prose(),
    /** Gzipped, in base64: the embedded database is slow to take bytes. */
    packedFile: text(),
    /** The same file as an .xlsx, in base64. */
    workbook: text(),
    /** Its result is in the outbox. */
    posted: boolean().notNull().default(false),
    /** A reader that fetches its own messages has shown the result. */
    collected: boolean().notNull().default(false),
    createdAt: timestamp(zoned).notNull().defaultNow(),
    endedAt: timestamp(zoned),
  },
  (table) => [
    uniqueIndex().on(table.callId),
    index().on(table.runId),
    index().on(table.userId),
    index("tasks_with_file").on(table.endedAt).where(sql`${table.packedFile} is not null`),
  ],
);

/** What came with a message, or from a tool, and is kept beside its run so that loading the run stays cheap. */
export const contents = pgTable(
  "contents",
  {
    runId: runId(),
    /** Short enough for a model to copy. */
    id: text().notNull(),
    kind: text().$type<ContentKind>().notNull(),
    name: prose().notNull(),
    size: integer().notNull(),
    /** A tool's result, which only its asker's runs may read. */
    personal: boolean().notNull().default(false),
    packed: text().notNull(),
    createdAt: timestamp(zoned).notNull().defaultNow(),
  },
  (table) => [
    primaryKey({ columns: [table.runId, table.id] }),
    index("contents_pictures").on(table.createdAt).where(sql`${table.kind} = 'picture'`),
  ],
);

export const outbox = pgTable(
  "outbox",
  {
    id: uuid().primaryKey().defaultRandom(),
    seq: bigint({ mode: "number" }).notNull().generatedByDefaultAsIdentity(),
    conversationId: conversationId(),
    runId: runId(),
    kind: text({ enum: ["reply", "card", "redraw", "file", "picture"] }).notNull(),
    markdown: prose(),
    /** A card is drawn from its wait when it is sent, so it is never stale. */
    waitId: uuid().references(() => waits.id, cascade),
    /** Set if the card shows several waits, of which `waitId` is the first. */
    listId: uuid(),
    /** A card that belongs to no wait. Each of its buttons sends its command. */
    menu: json().$type<Card>(),
    /** The outbox row that it follows: for a redraw its card's, and for a picture its reply's. */
    cardId: uuid(),
    /** The task of this run whose result or file this is. */
    taskId: text(),
    /** Set when it goes to one person, outside the run's own conversation. */
    recipient: json().$type<User>(),
    /** The state of the preview that it finishes. A picture finishes none, and is kept here itself. */
    preview: json().$type<JsonObject>(),
    state: text({ enum: ["pending", "sent", "failed"] })
      .notNull()
      .default("pending"),
    attempts: integer().notNull().default(0),
    notBefore: timestamp(zoned).notNull().defaultNow(),
    progress: json().$type<JsonObject>(),
    ref: json().$type<JsonObject>(),
    /** The platform's name for it, where a quote of it comes without its words. */
    quotedAs: text(),
    /** The attempts that failed for a reason that is not sure to pass. */
    refusals: integer().notNull().default(0),
    way: text().$type<Way>().notNull().default("usual"),
    /** Why it waits, failed, or went another way. */
    obstacle: text().$type<Obstacle>(),
    error: prose(),
    /** Nobody is told if it does not arrive: it is a picture, or only says that another message did not. */
    notice: boolean().notNull().default(false),
    createdAt: timestamp(zoned).notNull().defaultNow(),
  },
  (table) => [
    index().on(table.conversationId, table.seq),
    index().on(table.runId),
    index().on(table.waitId).where(sql`${table.waitId} is not null`),
    index().on(table.quotedAs).where(sql`${table.quotedAs} is not null`),
    index("outbox_unsent").on(table.state).where(sql`${table.state} <> 'sent'`),
  ],
);

/** The fate of every write that was sent. Caps are judged from it, so it outlives its conversation. */
export const writes = pgTable(
  "writes",
  {
    callId: uuid().primaryKey(),
    userId: text().notNull(),
    tool: text().notNull(),
    args: json().$type<JsonObject>().notNull(),
    /** The same for every write of one tool with the same arguments. */
    fingerprint: text().notNull(),
    idempotencyKey: text().notNull(),
    state: text({ enum: ["started", "unknown", "done", "failed", "not_happened"] }).notNull(),
    attempts: integer().notNull().default(1),
    /** What the tool reported, stored by whoever heard it, however late. */
    result: json().$type<Outcome>(),
    /** The latest question that it asked while under way. */
    midway: json().$type<Midway>(),
    /** Renewed by the process in which it waits for the reply, so that its death is noticed. */
    heldUntil: timestamp(zoned),
    startedAt: timestamp(zoned).notNull().defaultNow(),
  },
  (table) => [
    index().on(table.fingerprint),
    index().on(table.userId, table.startedAt),
    index().on(table.startedAt),
    index("writes_held").on(table.heldUntil).where(sql`${table.heldUntil} is not null`),
    index("writes_unknown").on(table.tool).where(sql`${table.state} = 'unknown'`),
  ],
);

/** Holds one row while writes are paused. */
export const pauses = pgTable("pauses", {
  id: boolean().primaryKey().default(true),
  by: json().$type<User>().notNull(),
  at: timestamp(zoned).notNull().defaultNow(),
});

/** What each model request cost. It is kept only while a budget is configured. */
export const tokenUse = pgTable(
  "token_use",
  {
    userId: text().notNull(),
    tokens: integer().notNull(),
    at: timestamp(zoned).notNull().defaultNow(),
  },
  (table) => [index().on(table.at)],
);

export const tallies = pgTable("tallies", {
  name: text().primaryKey(),
  count: bigint({ mode: "number" }).notNull(),
});

export const runRelations = relations(runs, ({ one, many }) => ({
  conversation: one(conversations, { fields: [runs.conversationId], references: [conversations.id] }),
  turns: many(turns),
  calls: many(calls),
  outbox: many(outbox),
}));

export const turnRelations = relations(turns, ({ one }) => ({
  run: one(runs, { fields: [turns.runId], references: [runs.id] }),
}));

export const callRelations = relations(calls, ({ one, many }) => ({
  run: one(runs, { fields: [calls.runId], references: [runs.id] }),
  waits: many(waits),
  write: one(writes, { fields: [calls.id], references: [writes.callId] }),
}));

export const waitRelations = relations(waits, ({ one }) => ({
  call: one(calls, { fields: [waits.callId], references: [calls.id] }),
}));

export const outboxRelations = relations(outbox, ({ one }) => ({
  run: one(runs, { fields: [outbox.runId], references: [runs.id] }),
}));
