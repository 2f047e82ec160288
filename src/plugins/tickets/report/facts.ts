import { and, count, desc, eq, gte, inArray, isNull, lt, ne, not, or, type SQL, sql } from "drizzle-orm";
import { DateTime } from "luxon";
import type { Db } from "../../../store/database.ts";
import type { Span } from "../../../text/calendar.ts";
import type { Sight } from "../desk.ts";
import { type StatusCount, unclearStatuses } from "../import/unclear.ts";
import { shownNumber } from "../numbers.ts";
import { byUrgency, closedWithoutDate, countWhere, resolvedBetween } from "../queries.ts";
import { type Ticket, tickets } from "../schema.ts";
import { weekAround } from "../week.ts";
import { type Period, previousOf } from "./period.ts";
import { readTrend, type TrendPoint } from "./trend.ts";

/** More tickets than a report can show. The figures count them all. */
const OPEN_READ = 50;
const DONE_READ = 5_000;

/** Never the description or the comments, which can be large. */
const COLUMNS = {
  id: tickets.id,
  tracker: tickets.tracker,
  number: tickets.number,
  url: tickets.url,
  title: tickets.title,
  state: tickets.state,
  urgency: tickets.urgency,
  type: tickets.type,
  assignee: tickets.assignee,
  parent: tickets.parent,
  createdAt: tickets.createdAt,
  resolvedAt: tickets.resolvedAt,
  dueAt: tickets.dueAt,
};

/** `ticketNo` is the number that people are shown. */
export type ReportTicket = Pick<Ticket, keyof typeof COLUMNS> & { ticketNo: string };

/** What to read: the scope's tickets, among those that the asker may see. */
export interface Subject {
  sight: Sight;
  among: SQL;
  period: Period;
  today: DateTime;
  /** Tickets that someone asked to see, by `id`. */
  added: readonly string[];
}

export type Figures = {
  total: number;
  opened: number;
  /** Every ticket with a resolved date in the period: `done`, `dropped` and `reopened` together. */
  closed: number;
  done: number;
  dropped: number;
  reopened: number;
  /** At the period's end, as are the next two. */
  open: number;
  risks: number;
  openWithoutPriority: number;
  withoutCreatedDate: number;
  /** Leaves out those created after the period. */
  closedWithoutDate: number;
};

export interface Facts {
  period: Period;
  /** The period's last moment, or now if that is earlier. */
  asOf: DateTime;
  isPast: boolean;
  figures: Figures;
  /** Nothing for a period that has not begun. */
  previous: (Span & Pick<Figures, "opened" | "closed" | "open">) | null;
  trend: TrendPoint[];
  /** The trackers that the tickets are from, with null for local ones. */
  origins: (string | null)[];
  unclear: StatusCount[];
  hasResolvedDates: boolean;
  /** Without any, the export had no such column, and no ticket can be called unassigned. */
  hasAssignees: boolean;
  /** A ticket closed on an unknown day may still have been open when a past period ended. */
  mayMissOpen: boolean;
  /** The latest week so far in which a ticket was opened or closed. */
  latestWeek: Span | null;
  done: ReportTicket[];
  /** The parents of `done`, and theirs. */
  ancestors: ReportTicket[];
  /** Most pressing first. */
  risks: ReportTicket[];
  /** The open tickets that are not risks: those soon due first, then by priority. */
  otherOpen: ReportTicket[];
  added: (ReportTicket & { inScope: boolean; isRisk: boolean; isOpen: boolean })[];
}

/** Reads from one snapshot, so that the figures and the lines agree even during an import. */
export function readFacts(db: Db, subject: Subject): Promise<Facts> {
  const { sight, among, period, today } = subject;
  const is = conditionsFor(period);
  const dueSoon = lt(tickets.dueAt, period.end.plus({ weeks: 1 }).toJSDate());
  const isPast = period.end <= today;
  const numbered = <Row extends Omit<ReportTicket, "ticketNo">>(rows: Row[]): (Row & ReportTicket)[] =>
    rows.map((row) => ({ ...row, ticketNo: shownNumber(row, sight) }));
  const holds = (condition: SQL): SQL<boolean> => sql`coalesce(${among} and ${condition}, false)`;

  const read = async (tx: Db): Promise<Facts> => {
    const select = (where: SQL | undefined, order: SQL[], limit: number): Promise<ReportTicket[]> =>
      tx
        .select(COLUMNS)
        .from(tickets)
        .where(where)
        .orderBy(...order, sql`length(${tickets.id})`, tickets.id)
        .limit(limit)
        .then(numbered);
    const counted = await readFigures(tx, subject);
    const done = await select(and(among, is.done), [byUrgency(), desc(tickets.resolvedAt)], DONE_READ);
    const parents = [...new Set(done.flatMap((ticket) => ticket.parent ?? []))];
    return {
      ...{ period, isPast, asOf: isPast ? period.end.minus(1) : today, ...counted, done },
      trend: await readTrend(tx, among, period),
      unclear: counted.origins.includes(null)
        ? await unclearStatuses(tx, sql`${and(among, is.existed)}`)
        : [],
      ancestors:
        parents.length > 0 ? await select(and(sight.where, selfOrAbove(parents)), [], 4 * DONE_READ) : [],
      risks: await select(
        and(among, is.risk),
        [byUrgency(), sql`${tickets.dueAt}`, sql`${tickets.createdAt}`],
        OPEN_READ,
      ),
      otherOpen: await select(
        and(among, is.open, or(isNull(tickets.urgency), not(is.pressing))),
        [
          sql`case when ${dueSoon} then ${tickets.dueAt} end`,
          byUrgency(),
          isNull(tickets.assignee),
          sql`${tickets.createdAt} desc nulls last`,
        ],
        OPEN_READ,
      ),
      added: await tx
        .select({ ...COLUMNS, inScope: holds(sql`true`), isRisk: holds(is.risk), isOpen: holds(is.open) })
        .from(tickets)
        .where(and(sight.where, inArray(tickets.id, [...subject.added])))
        .orderBy(tickets.id)
        .then(numbered),
    };
  };
  return db.transaction(read, { isolationLevel: "repeatable read", accessMode: "read only" });
}

/** The tickets that a period's report could list. */
export function activeIn(period: Span): SQL {
  const is = conditionsFor(period);
  return sql`(${is.done} or ${is.open})`;
}

function conditionsFor(
  week: Span,
): Record<"existed" | "opened" | "closed" | "done" | "open" | "pressing" | "risk", SQL> {
  const [start, end] = [week.start.toJSDate(), week.end.toJSDate()];
  const existed = sql`(${isNull(tickets.createdAt)} or ${lt(tickets.createdAt, end)})`;
  const closed = resolvedBetween(start, end);
  const open = sql`(${existed} and (${eq(tickets.state, "open")} or ${gte(tickets.resolvedAt, end)}))`;
  const pressing = inArray(tickets.urgency, ["urgent", "high"]);
  return {
    existed,
    opened: sql`(${gte(tickets.createdAt, start)} and ${lt(tickets.createdAt, end)})`,
    closed,
    done: sql`(${closed} and ${eq(tickets.state, "done")})`,
    open,
    pressing,
    risk: sql`(${open} and ${pressing})`,
  };
}

async function readFigures(
  tx: Db,
  { among, period, today }: Subject,
): Promise<
  Pick<
    Facts,
    "figures" | "previous" | "origins" | "hasResolvedDates" | "hasAssignees" | "mayMissOpen" | "latestWeek"
  >
> {
  const before = previousOf(period, today);
  const [is, was] = [conditionsFor(period), conditionsFor(before)];
  const latestOf = (column: typeof tickets.createdAt | typeof tickets.resolvedAt): SQL =>
    sql`max(${column}) filter (where ${lt(column, weekAround(today).end.toJSDate())})`;
  const [row] = await tx
    .select({
      total: count(),
      opened: countWhere(is.opened),
      closed: countWhere(is.closed),
      done: countWhere(is.done),
      dropped: countWhere(and(is.closed, eq(tickets.state, "dropped"))),
      reopened: countWhere(and(is.closed, eq(tickets.state, "open"))),
      open: countWhere(is.open),
      risks: countWhere(is.risk),
      openWithoutPriority: countWhere(and(is.open, isNull(tickets.urgency))),
      withoutCreatedDate: countWhere(isNull(tickets.createdAt)),
      closedWithoutDate: countWhere(and(is.existed, closedWithoutDate())),
      previous: {
        opened: countWhere(was.opened),
        closed: countWhere(was.closed),
        open: countWhere(was.open),
      },
      origins: sql<(string | null)[] | null>`to_json(array_agg(distinct ${tickets.tracker}))`,
      resolved: count(tickets.resolvedAt),
      assigned: count(tickets.assignee),
      notOpen: countWhere(ne(tickets.state, "open")),
      latest:
        sql`extract(epoch from greatest(${latestOf(tickets.createdAt)}, ${latestOf(tickets.resolvedAt)}))`.mapWith(
          Number,
        ),
    })
    .from(tickets)
    .where(among);
  if (!row) throw new Error("An aggregate returned no row.");

  const { resolved, assigned, notOpen, latest, previous, origins, ...figures } = row;
  return {
    figures,
    previous: period.start <= today ? { ...before, ...previous } : null,
    origins: origins ?? [],
    hasResolvedDates: resolved > 0 || notOpen === 0,
    hasAssignees: assigned > 0,
    mayMissOpen: period.end <= today && figures.closedWithoutDate > 0,
    latestWeek: latest === null ? null : weekAround(DateTime.fromSeconds(latest, { zone: today.zone })),
  };
}

function selfOrAbove(ids: string[]): SQL {
  return sql`${tickets.id} in (
    with recursive above(id) as (
      select json_array_elements_text(${JSON.stringify(ids)}::text::json)
      union select ${tickets.parent} from ${tickets} join above on ${tickets.id} = above.id
    ) select id from above)`;
}
