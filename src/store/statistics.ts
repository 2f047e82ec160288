import { and, eq, gte, inArray, isNull, type SQL, sql } from "drizzle-orm";
import { type Db, fromNow } from "./database.ts";
import { runs, waits } from "./schema.ts";
import { onePerCard } from "./waiting.ts";
import { isListed } from "./waits.ts";

// Triggers keep the view run_figures, which the migration that made it explains.

export interface Figures {
  runs: number;
  failures: number;
  tokens: number;
  cachedTokens: number;
  medianApprovalMs: number | null;
}

const sumOf = (column: string): SQL<number> => sql.raw(`coalesce(sum(${column}), 0)`).mapWith(Number);

/** The figures of each period that begins at one of `starts`, each on a quarter of an hour, and of all together. */
export async function figuresFrom(
  db: Db,
  starts: readonly Date[],
): Promise<{ periods: Figures[]; total: Figures; pending: number }> {
  const since = starts[0] ?? new Date();
  const edges = `{${starts.map((start) => start.toISOString()).join(",")}}`;
  // In a subquery, or Postgres would parse the list again for each row.
  const periodOf = (at: SQL): SQL<number | null> =>
    sql`width_bucket(${at}, (select ${edges}::text::timestamptz[]))`;
  const eachAndAll = sql`rollup (1)`;
  const median = sql`1000 * percentile_cont(0.5) within group (order by date_part('epoch', decided_at - created_at))`;

  const [ran, waited, pending] = await Promise.all([
    db
      .select({
        period: periodOf(sql`at`),
        runs: sumOf("runs"),
        failures: sumOf("failed + handed_off"),
        tokens: sumOf("tokens"),
        cachedTokens: sumOf("cached_tokens"),
      })
      .from(sql`run_figures`)
      .where(sql`skill = '' and at >= ${since.toISOString()}`)
      .groupBy(eachAndAll),
    db
      .select({ period: periodOf(sql`decided_at`), median: median.mapWith(Number) })
      .from(waits)
      .where(and(eq(waits.verdict, "approved"), gte(waits.decidedAt, since)))
      .groupBy(eachAndAll),
    db.$count(waits, onePerCard(and(isListed, isNull(waits.verdict)))),
  ]);
  const figuresOf = (period: number | null): Figures => {
    const {
      runs = 0,
      failures = 0,
      tokens = 0,
      cachedTokens = 0,
    } = ran.find((row) => row.period === period) ?? {};
    return {
      runs,
      failures,
      tokens,
      cachedTokens,
      medianApprovalMs: waited.find((row) => row.period === period)?.median ?? null,
    };
  };
  return { periods: starts.map((_, index) => figuresOf(index + 1)), total: figuresOf(null), pending };
}

/** Null for `userIds` counts everyone's runs. */
export function runsBySkill(
  db: Db,
  windowMs: number,
  userIds: string[] | null,
): Promise<{ skill: string; runs: number; failed: number; unhelpful: number }[]> {
  const since = fromNow(-windowMs);
  // Whole days have totals, though not for each person. The rest is counted run by run.
  const totalled = userIds ? sql`'infinity'` : sql`date_trunc('day', ${since}, 'UTC') + interval '24 hours'`;
  return db
    .select({
      skill: sql<string>`skill`,
      runs: sumOf("runs"),
      failed: sumOf("failed"),
      unhelpful: sumOf("unhelpful"),
    })
    .from(sql`(select skill, runs, failed, unhelpful from run_figures where at >= ${totalled} and skill > ''
      union all select skill, 1, ("end" = 'failed')::int, (not helpful)::int from runs where skill is not null
        and created_at >= ${since} and created_at < ${totalled} and ${userIds ? inArray(runs.userId, userIds) : sql`true`}) counted`)
    .groupBy(sql`skill`);
}
