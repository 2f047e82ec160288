import { and, eq, isNull, type SQLWrapper, sql } from "drizzle-orm";
import type { JsonObject } from "../json/json.ts";
import { withoutHandles } from "../parts/attachments.ts";
import { AppError } from "../runtime/errors.ts";
import { appendAudit } from "./audit/append.ts";
import type { AuditEvent } from "./audit/event.ts";
import type { Db } from "./database.ts";
import { type Carried, insertCarried } from "./deliveries.ts";
import { type ShownWaits, showing } from "./lists.ts";
import type { MenuCard } from "./outbox.ts";
import { type Direct, type Outgoing, post, postDirect, redrawCards } from "./outbox.ts";
import { blanks, insertEach, prepared } from "./prepared.ts";
import type { Queue } from "./queue.ts";
import type { Call, Plan, Run, Turn } from "./records/run.ts";
import type { Wait } from "./records/wait.ts";
import { calls, contents, conversations, runs, turns } from "./schema.ts";
import { insertWait, type NewWait } from "./waits.ts";
import { forgetWrite, markWrite } from "./writes.ts";

/** What a worker has done to a run since its last commit. */
export interface RunChanges {
  turns: Turn[];
  calls: Set<Call>;
  waits: NewWait[];
  outgoing: Outgoing[];
  /** Goes before them. */
  heading?: MenuCard;
  direct: Direct[];
  audit: AuditEvent[];
  /** The waits of each list that its cards show. */
  lists: ShownWaits["waits"][];
  /** Approvals whose write has come to something, which their approvers' copies show. */
  concluded: Wait[];
  /** The calls whose write stopped short, and is to be sent again. */
  unsent: string[];
}

/** Saves a run with its new turns, its changed calls and perhaps a reply. After a takeover it changes nothing. */
const saveSteps = prepared("save_steps", (db) => {
  const saved = db.$with("saved").as(
    db
      .update(runs)
      .set({
        ...blanks(runs, "opened", "user", "text", "parts", "earlier", "waitingRuns", "skill", "workflow"),
        ...blanks(runs, "endedWaits", "owed", "workedMs", "end", "error"),
        version: sql`${runs.version} + 1`,
        faults: 0,
        endedAt: sql`case when ${sql.placeholder("end")}::text is not null then now() end`,
        preview: sql`case when not ${sql.placeholder("posts")} then ${runs.preview} end`,
      })
      .where(atVersion({ id: sql.placeholder("id"), version: sql.placeholder("version") }))
      .returning({ id: runs.id, conversationId: runs.conversationId, stopped: runs.stopped }),
  );
  const parent = sql`saved`;
  const turnFields = [
    "index",
    "author",
    "content",
    "vendor",
    "inputTokens",
    "outputTokens",
    "cachedTokens",
    "ms",
  ] as const;
  const callFields = [
    "id",
    "turn",
    "position",
    "request",
    "state",
    "plan",
    "ms",
    "outcome",
    "notice",
  ] as const;
  return db
    .with(
      saved,
      db.$with("new_turns", {}).as(insertEach("turns", turns, turnFields, parent)),
      db
        .$with("new_calls", {})
        .as(sql`${insertEach("calls", calls, callFields, parent)} on conflict (id) do update
        set state = excluded.state, plan = excluded.plan, ms = excluded.ms, outcome = excluded.outcome,
          notice = excluded.notice, updated_at = now()`),
      db.$with("read_uploads", {}).as(sql`delete from ${contents} using saved
        where run_id = saved.id and kind = 'upload' and ${sql.placeholder("isPastReading")}::boolean`),
      db.$with("reply", {}).as(insertCarried(parent)),
    )
    .select({
      stopped: saved.stopped,
      address: conversations.address,
      carriedId: sql<string | null>`(select id from reply where attempts > 0)`,
    })
    .from(saved)
    .innerJoin(conversations, eq(conversations.id, saved.conversationId));
});

/**
 * Saves a run that has done nothing but think, read and perhaps reply, in one statement. The reply gets no job:
 * the caller carries it if it is returned, and otherwise queues one.
 *
 * @throws `job_lost` when another worker has taken the run over since it was loaded.
 */
export async function saveProgress(
  db: Db,
  run: Run,
  changes: RunChanges,
  markdown?: string,
): Promise<Carried | undefined> {
  const posts = changes.outgoing.length > 0;
  const isPastReading = run.opened || run.end !== null;
  const [row] = await saveSteps(db, {
    ...run,
    ...(isPastReading && { parts: withoutHandles(run.parts) }),
    isPastReading,
    turns: changes.turns,
    calls: [...changes.calls],
    posts,
    markdown,
    carries: markdown !== undefined,
  });
  const { stopped, address, carriedId: id } = row ?? takenOver();
  const carried = id && markdown !== undefined ? { id, markdown, address, preview: run.preview } : undefined;
  Object.assign(
    run,
    { stopped: stopped || run.stopped, version: run.version + 1 },
    posts && { preview: null },
  );
  return carried;
}

/** Saves any changes. The first message posted takes over the run's preview. @throws as `saveProgress` does. */
export async function saveRun(tx: Db, queue: Queue, run: Run, changes: RunChanges): Promise<void> {
  const { preview } = run;
  await saveProgress(tx, run, changes);
  for (const callId of changes.unsent) await forgetWrite(tx, callId);
  for (const wait of changes.waits) {
    if (wait.kind === "unknown") await markWrite(tx, wait.callId, "unknown");
    await insertWait(tx, wait);
  }
  for (const list of changes.lists) await showing(tx, list);
  if (changes.heading) await post(tx, queue, run, [changes.heading]);
  await post(tx, queue, run, changes.outgoing, preview);
  await redrawCards(tx, queue, changes.concluded, { onlyCopies: true });
  for (const direct of changes.direct) await postDirect(tx, queue, run, direct);
  await appendAudit(tx, changes.audit);
}

/** Locks the run for the rest of the transaction, and learns whether it has been stopped. @throws as `saveProgress` does. */
export async function lockRun(tx: Db, run: Run): Promise<void> {
  const [row] = await tx
    .select({ stopped: runs.stopped })
    .from(runs)
    .where(atVersion(run))
    .for("no key update");
  if ((row ?? takenOver()).stopped) run.stopped = true;
}

/** Raises the version of a conversation's unfinished runs, so that whoever held them can commit and send no more. */
export async function takeOver(db: Db, conversationId: string): Promise<void> {
  const unfinished = and(eq(runs.conversationId, conversationId), isNull(runs.end));
  await db
    .update(runs)
    .set({ version: sql`${runs.version} + 1` })
    .where(unfinished);
}

export async function isAtVersion(db: Db, run: Pick<Run, "id" | "version">): Promise<boolean> {
  return (await db.$count(runs, atVersion(run))) > 0;
}

function atVersion({ id, version }: { id: string | SQLWrapper; version: number | SQLWrapper }) {
  return and(eq(runs.id, id), eq(runs.version, version));
}

function takenOver(): never {
  throw new AppError("job_lost", "Another worker has taken over this run.");
}

export async function planOfCall(db: Db, callId: string): Promise<Plan | null | undefined> {
  return (await db.query.calls.findFirst({ columns: { plan: true }, where: eq(calls.id, callId) }))?.plan;
}

export async function savePreview(db: Db, run: Run, preview: JsonObject): Promise<void> {
  run.preview = preview;
  const unfinished = and(eq(runs.id, run.id), isNull(runs.end));
  await db.update(runs).set({ preview }).where(unfinished);
}

/** Returns how many faults the run has had since its last commit. While the database is down, none is counted. */
export async function countFault(db: Db, run: Run): Promise<number> {
  const counting = db.update(runs).set({ faults: sql`${runs.faults} + 1` });
  const [row] = await counting.where(eq(runs.id, run.id)).returning({ faults: runs.faults });
  return row?.faults ?? 0;
}

export async function noteFault(db: Db, run: Run, error: string): Promise<void> {
  await db
    .update(runs)
    .set({ error })
    .where(and(atVersion(run), isNull(runs.end)));
}
