import { and, asc, desc, eq, isNull, lt, not, notInArray, or, type SQL, sql } from "drizzle-orm";
import type { Db } from "./database.ts";
import { prepared } from "./prepared.ts";
import type { Run } from "./records/run.ts";
import { calls, outbox, runs, turns, waits } from "./schema.ts";

export const HISTORY_RUNS = 30;

const WHOLE_RUN = {
  conversation: { columns: { address: true } },
  turns: { orderBy: asc(turns.index) },
  calls: {
    orderBy: sql`${calls.turn}, ${calls.position}`,
    with: {
      waits: { orderBy: asc(waits.createdAt) },
      write: { columns: { state: true, attempts: true, result: true, midway: true } },
    },
  },
  outbox: {
    columns: { markdown: true },
    where: and(isNull(outbox.recipient), not(outbox.notice)),
    orderBy: asc(outbox.seq),
  },
} as const;

const inConversation = eq(runs.conversationId, sql.placeholder("conversationId"));
const isFirst = sql<boolean>`not exists (select from runs past
  where past.conversation_id = runs.conversation_id and past.seq < runs.seq)`.as("is_first");
const holdsContent = sql<boolean>`exists (select from runs past join contents on contents.run_id = past.id
  where past.conversation_id = runs.conversation_id)`.as("holds_content");
const anyNotes = sql<boolean>`exists (select from notes)`.as("any_notes");

function select(db: Db, where: SQL | undefined, orderBy = asc(runs.seq), limit?: number) {
  return db.query.runs.findMany({
    with: WHOLE_RUN,
    extras: { isFirst, holdsContent, anyNotes },
    where,
    orderBy,
    limit,
  });
}

const selectUnfinished = prepared("select_unfinished", (db) =>
  select(db, and(inConversation, isNull(runs.end))),
);

const selectHistory = prepared("select_history", (db) => {
  const heard = or(isNull(runs.end), notInArray(runs.end, ["refused", "control"]));
  return select(
    db,
    and(inConversation, lt(runs.seq, sql.placeholder("seq")), heard),
    desc(runs.seq),
    HISTORY_RUNS,
  );
});

export async function loadRuns(db: Db, where: SQL | undefined): Promise<Run[]> {
  return (await select(db, where)).map(runOf);
}

export async function loadUnfinished(db: Db, conversationId: string): Promise<Run[]> {
  return (await selectUnfinished(db, { conversationId })).map(runOf);
}

/** The latest runs before this one, oldest first. */
export async function loadHistory(db: Db, { conversationId, seq, isFirst }: Run): Promise<Run[]> {
  return isFirst ? [] : (await selectHistory(db, { conversationId, seq })).map(runOf).reverse();
}

function runOf({ conversation, outbox: posted, ...run }: Awaited<ReturnType<typeof select>>[number]): Run {
  return { ...run, ...conversation, replies: posted.flatMap(({ markdown }) => markdown ?? []) };
}
