import { and, count, gte, lt, type SQL, sql } from "drizzle-orm";
import type { Db } from "../../../store/database.ts";
import type { Span } from "../../../text/calendar.ts";
import { tickets } from "../schema.ts";
import { type Days, daysOf } from "../week.ts";

export type TrendPoint = Days & { opened: number; closed: number };

/** Opened and closed tickets over the whole period, in buckets that add up to its figures. */
export async function readTrend(db: Db, among: SQL, period: Span): Promise<TrendPoint[]> {
  const buckets = bucketsOf(period);
  const starts = `{${buckets.map(({ start }) => start.toISO()).join(",")}}`;
  const countBy = async (
    column: typeof tickets.createdAt | typeof tickets.resolvedAt,
  ): Promise<Map<number, number>> => {
    const rows = await db
      .select({ bucket: sql`width_bucket(${column}, ${starts}::timestamptz[])`.mapWith(Number), n: count() })
      .from(tickets)
      .where(and(among, gte(column, period.start.toJSDate()), lt(column, period.end.toJSDate())))
      .groupBy(sql`1`);
    return new Map(rows.map(({ bucket, n }) => [bucket - 1, n]));
  };
  const opened = await countBy(tickets.createdAt);
  const closed = await countBy(tickets.resolvedAt);
  return buckets.map((bucket, index) => ({
    ...daysOf(bucket),
    opened: opened.get(index) ?? 0,
    closed: closed.get(index) ?? 0,
  }));
}

/** At most 37. The first and the last may be parts of their week, month or year. */
function bucketsOf({ start, end }: Span): Span[] {
  const days = end.diff(start, "days").days;
  const unit = days <= 31 ? "day" : days <= 184 ? "week" : days <= 1096 ? "month" : "year";
  const step = { [unit]: unit === "year" ? Math.ceil(days / 365 / 36) : 1 };
  const buckets: Span[] = [];
  for (let from = start; from < end; ) {
    const next = from.startOf(unit).plus(step).startOf("day");
    buckets.push({ start: from, end: next < end ? next : end });
    from = next;
  }
  return buckets;
}
