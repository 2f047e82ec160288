import { and, asc, between, desc, eq, inArray, isNotNull, isNull, lt, or, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import type { User } from "../../channel-api/user.ts";
import { contextOf, type Part } from "../../parts/part.ts";
import type { DeliveryTrouble } from "../../runtime/obstacle.ts";
import type { Db } from "../database.ts";
import { type PictureWords, pictureWords } from "../pictures.ts";
import type { Call, RunStatus } from "../records/run.ts";
import { calls, outbox, runs, turns, waits } from "../schema.ts";

export interface RunFilter {
  /** The identities whose runs the reader may see, or null for everyone's. */
  owners: string[] | null;
  id?: string;
  q?: string;
  status?: RunStatus;
  skill?: string;
  helpful?: boolean;
  before?: number;
}

export interface RunRow
  extends Pick<
    typeof runs.$inferSelect,
    | "id"
    | "seq"
    | "key"
    | "createdAt"
    | "endedAt"
    | "channel"
    | "text"
    | "skill"
    | "workedMs"
    | "helpful"
    | "error"
  > {
  user: User;
  status: RunStatus;
  trouble: DeliveryTrouble | null;
  tokens: number;
  cachedTokens: number;
}

export interface RunSteps {
  context: Part[];
  turns: Omit<typeof turns.$inferSelect, "vendor">[];
  calls: (Call & { updatedAt: Date })[];
  messages: (Pick<
    typeof outbox.$inferSelect,
    "id" | "kind" | "markdown" | "recipient" | "state" | "way" | "obstacle" | "error" | "createdAt"
  > & { picture: PictureWords | null; file: { task: string; name: string } | null })[];
}

/** The characters that `han_in` spells again. */
const HAN = /[\u3040-\u9fff\uac00-\ud7a3]/;
const NIL = "00000000-0000-0000-0000-000000000000";

// A message that has not been tried is held up too, if one ahead of it is, or if no worker has come for it.
const HAS_TROUBLE: Record<DeliveryTrouble, SQL> = {
  undelivered: sql`o.state = 'failed' and not o.notice`,
  delayed: sql`o.state = 'pending' and not o.notice and (o.created_at < now() - interval '10 seconds'
    or exists (select from outbox ahead where ahead.conversation_id = o.conversation_id
      and ahead.seq <= o.seq and ahead.state = 'pending' and ahead.error is not null))`,
};

function troubleOf(among: SQL): SQL<DeliveryTrouble | null> {
  return sql`(select case when bool_or(${HAS_TROUBLE.undelivered}) then 'undelivered'
    when bool_or(${HAS_TROUBLE.delayed}) then 'delayed' end
    from outbox o where o.run_id = runs.id and o.state <> 'sent' and ${among})`;
}

// Written out, since Drizzle leaves a lone table's columns unqualified, and a subquery would take them for its own.
// `offset 0` makes Postgres look up each run's rows, where it would read every pending approval first.
const status = sql<RunStatus>`coalesce(
  case when runs."end" = 'answered' then ${troubleOf(sql`o.recipient is null and o.kind <> 'redraw'`)} end,
  runs."end", case when not runs.stopped and exists (
  select from waits w where w.run_id = runs.id and w.verdict is null offset 0) then 'waiting' else 'working' end)`;
const sumOfTurns = (figure: string): SQL =>
  sql.raw(`(select coalesce(sum(${figure}), 0) from turns t where t.run_id = runs.id)`);
const tokens = sql`runs.other_tokens + ${sumOfTurns("t.input_tokens + t.output_tokens")}`.mapWith(Number);
const cachedTokens = sql`runs.other_cached_tokens + ${sumOfTurns("t.cached_tokens")}`.mapWith(Number);
// Two indexes, each read once. Left to itself, Postgres would look up the waits of every unfinished run.
const isWorking = sql`runs.seq = any(array(select seq from runs r where r."end" is null
  and not exists (select from waits w where w.run_id = r.id and w.verdict is null and not r.stopped)))`;

/** Newest first. */
export function findRuns(db: Db, filter: RunFilter, limit: number): Promise<RunRow[]> {
  const { id, seq, key, createdAt, endedAt, channel, user, text, skill, workedMs, helpful, error } = runs;
  return db
    .select({
      ...{ id, seq, key, createdAt, endedAt, channel, user, text, skill, workedMs, helpful, error },
      ...{ status, trouble: troubleOf(sql`true`), tokens, cachedTokens },
    })
    .from(runs)
    .where(
      and(
        filter.owners ? inArray(runs.userId, filter.owners) : undefined,
        filter.id ? eq(id, filter.id) : undefined,
        filter.status && hasStatus(filter.status),
        filter.skill ? eq(skill, filter.skill) : undefined,
        // While no run is marked, Postgres needs the null check to see that few rows match.
        filter.helpful === undefined ? undefined : and(isNotNull(helpful), eq(helpful, filter.helpful)),
        filter.before === undefined ? undefined : lt(seq, filter.before),
        ...(filter.q?.match(/\S+/g) ?? []).map(mentions),
      ),
    )
    .orderBy(desc(seq))
    .limit(limit);
}

function hasStatus(wanted: RunStatus): SQL | undefined {
  if (wanted === "delayed" || wanted === "undelivered") {
    return sql`runs.id in (select o.run_id from outbox o where ${HAS_TROUBLE[wanted]})`;
  }
  if (wanted === "working") return isWorking;
  if (wanted === "waiting") return and(isNull(runs.end), eq(status, wanted));
  return and(eq(runs.end, wanted), wanted === "answered" ? eq(status, wanted) : undefined);
}

/** The migration that made these two functions has the index on them. */
function mentions(word: string): SQL | undefined {
  const words = sql`words_of(${runs.text}, ${runs.userId}, ${runs.user})`;
  const pattern = `%${word.replace(/[\\%_]/g, "\\$&")}%`;
  // `coalesce` hides the second test from the planner, which would read the whole index for a word with no trigram.
  const hasWord = HAN.test(word)
    ? sql`(han_in(${words}) like '%' || han_in(${word}) || '%' and coalesce(${words} ilike ${pattern}, false))`
    : sql`${words} ilike ${pattern}`;
  // A shorter word, such as an amount, would match ids by chance.
  return or(hasWord, word.length >= 8 ? idStartsWith(word) : undefined);
}

export function idStartsWith(start: string): SQL {
  const padded = (digit: string): string => start + NIL.replaceAll("0", digit).slice(start.length);
  return z.guid().safeParse(padded("0")).success ? between(runs.id, padded("0"), padded("f")) : sql`false`;
}

const postedFile = sql<{
  task: string;
  name: string;
} | null>`(select json_build_object('task', t.id, 'name', t.file_name)
  from tasks t where t.id = outbox.task_id and outbox.kind = 'file')`;

export async function stepsOf(db: Db, runId: string): Promise<RunSteps> {
  const run = await db.query.runs.findFirst({
    columns: { earlier: true, parts: true },
    where: eq(runs.id, runId),
  });
  return {
    context: run ? contextOf(run) : [],
    turns: await db.query.turns.findMany({
      columns: { vendor: false },
      where: eq(turns.runId, runId),
      orderBy: asc(turns.index),
    }),
    calls: await db.query.calls.findMany({
      where: eq(calls.runId, runId),
      orderBy: [asc(calls.turn), asc(calls.position)],
      with: { waits: { orderBy: asc(waits.createdAt) }, write: true },
    }),
    messages: await db.query.outbox.findMany({
      extras: { picture: pictureWords.as("picture"), file: postedFile.as("file") },
      columns: {
        id: true,
        kind: true,
        markdown: true,
        recipient: true,
        state: true,
        way: true,
        obstacle: true,
        error: true,
        createdAt: true,
      },
      where: eq(outbox.runId, runId),
      orderBy: asc(outbox.seq),
    }),
  };
}

/** False unless one of `owners` asked. */
export async function markRun(
  db: Db,
  id: string,
  owners: string[],
  helpful: boolean | null,
): Promise<boolean> {
  const marked = await db
    .update(runs)
    .set({ helpful })
    .where(and(eq(runs.id, id), inArray(runs.userId, owners)))
    .returning({ id: runs.id });
  return marked.length > 0;
}
