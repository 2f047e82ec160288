import { and, eq, inArray, isNull, lt, ne, type SQL, sql } from "drizzle-orm";
import { DateTime } from "luxon";
import type { Db } from "../../../store/database.ts";
import { oneLine, paragraphs } from "../../../text/cells.ts";
import { clip } from "../../../text/clip.ts";
import { type Ticket, tickets } from "../schema.ts";
import type { TrackerSettings } from "./config.ts";
import type { Person, RemoteTicket, TicketRef } from "./tracker.ts";
import { noticing } from "./watch/notice.ts";

export const KEPT_COMMENTS = 20;
const COMMENT_WIDTH = 2_000;
/** More than the longest that `create_ticket` sends, so that its marker is kept. */
const DESCRIPTION_WIDTH = 12_000;
const DAY = /^\d{4}-\d\d-\d\d$/;

/** Those that each sighting replaces. */
const COLUMNS =
  `number url project project_names labels sprints title description status state priority urgency type
  assignee assignees parent created_at resolved_at due_at updated_at private hidden`.split(/\s+/);

/** No imported number holds a tab, so the two kinds never share an id. */
export function idIn(tracker: string, remoteId: string): string {
  return `${tracker}\t${remoteId}`;
}

export function refOf({ id, number, project }: Pick<Ticket, "id" | "number" | "project">): TicketRef {
  return { id: id.slice(id.indexOf("\t") + 1), number: number ?? "", project: project ?? "" };
}

export function keysOf({ id, login, email }: Person): string[] {
  return [id, login, email].flatMap((key) => key?.toLowerCase() || []);
}

/** The tickets of this tracker that are shown. */
export function shownIn(tracker: string): SQL {
  return sql`(${eq(tickets.tracker, tracker)} and ${isNull(tickets.hidden)})`;
}

/** Stores what the tracker showed. Call it in a transaction. */
export async function saveSeen(
  tx: Db,
  settings: TrackerSettings,
  seen: readonly RemoteTicket[],
  timezone: string,
): Promise<void> {
  const rows = new Map(
    seen.map((ticket) => [idIn(settings.name, ticket.id), rowOf(settings, ticket, timezone)]),
  );
  if (rows.size === 0) return;
  const columns = sql.raw([...COLUMNS, "id", "tracker", "comments", "comments_as_of"].join(", "));
  // Postgres refuses half of a surrogate pair, which cutting a text or the tracker itself may leave.
  const json = JSON.stringify([...rows.values()], (_, value) =>
    typeof value === "string" ? value.replace(/[\p{Cs}\0]/gu, "") : value,
  );
  // A search may lag behind a write that was just read back, so it does not undo a newer version.
  const upsert = sql`
    insert into ${tickets} as stored (${columns}, seen_at)
    select ${columns}, now() from json_populate_recordset(null::${tickets}, ${json}::text::json) order by id
    on conflict (id) do update set
      ${sql.raw(COLUMNS.map((name) => `${name} = excluded.${name}`).join(", "))},
      comments = coalesce(excluded.comments, stored.comments),
      comments_as_of = coalesce(excluded.comments_as_of, case when stored.hidden is null then stored.comments_as_of end),
      former_numbers = case when stored.number = excluded.number then stored.former_numbers
        else stored.former_numbers || lower(stored.number) end,
      seen_at = now()
    where excluded.updated_at >= stored.updated_at or stored.seen_at < now() - interval '10 minutes'`;
  await noticing(tx, settings.name, [...rows.keys()], () => tx.execute(upsert));
  await tx
    .update(tickets)
    .set({ seenAt: sql`now()` })
    .where(and(inArray(tickets.id, [...rows.keys()]), lt(tickets.seenAt, sql`now()`)));
}

/** Stores what the tracker says of one stored ticket, and returns the id that it now has. */
export async function saveFound(
  tx: Db,
  settings: TrackerSettings,
  { stored, found }: { stored: TicketRef; found: RemoteTicket | null },
  timezone: string,
): Promise<string | null> {
  // This comes first, since a watch is locked before any ticket.
  if (found) await saveSeen(tx, settings, [found], timezone);
  if (found?.id !== stored.id) await hide(tx, eq(tickets.id, idIn(settings.name, stored.id)));
  if (!found) return null;
  const id = idIn(settings.name, found.id);
  // Some trackers move a ticket by making another.
  if (found.id !== stored.id) {
    const formerNumbers = sql`${tickets.formerNumbers} || lower(${stored.number}::text)`;
    await tx.update(tickets).set({ formerNumbers }).where(eq(tickets.id, id));
  }
  return id;
}

/** Nothing is erased: a ticket that was lost with a right comes back with it. */
export async function hide(tx: Db, which: SQL | undefined): Promise<void> {
  await tx.update(tickets).set({ hidden: "gone" }).where(which);
}

/** Erases what was kept while the config asked for private tickets. It needs no answer from the tracker. */
export async function forgetPrivate(db: Db, tracker: string): Promise<void> {
  const own = eq(tickets.tracker, tracker);
  const blank = { title: "", description: null, comments: [], labels: null, assignee: null, assignees: null };
  await db
    .update(tickets)
    .set({ ...blank, hidden: sql`coalesce(${tickets.hidden}, 'private')` })
    .where(and(own, eq(tickets.private, true), ne(tickets.title, "")));
  await db
    .update(tickets)
    .set({ comments: null, commentsAsOf: null })
    .where(and(own, sql`${tickets.comments} @> '[{"private": true}]'`));
}

function rowOf(settings: TrackerSettings, ticket: RemoteTicket, timezone: string): object {
  const { name } = settings;
  const short = (text: string | undefined, width = 200): string | undefined =>
    clip(oneLine(text ?? ""), width) || undefined;
  const { number, project, state, updatedAt, assignees, comments } = ticket;
  const identity = {
    id: idIn(name, ticket.id),
    tracker: name,
    number,
    project,
    state,
    created_at: ticket.createdAt,
    updated_at: updatedAt,
    private: ticket.private,
  };
  // The empty row lets the tracker's count be compared with ours, and hides an imported copy.
  if (ticket.private && !settings.private)
    return { ...identity, title: "", comments: [], hidden: ticket.deleted ? "gone" : "private" };
  return {
    ...identity,
    hidden: ticket.deleted ? "gone" : undefined,
    url: /^https?:\/\//i.test(ticket.url) ? ticket.url : undefined,
    project_names: ticket.projectNames.flatMap((each) => short(each) ?? []),
    labels: ticket.labels.flatMap((each) => short(each) ?? []),
    sprints: ticket.sprints?.map(({ name, start, end }) => ({
      name: short(name) ?? "",
      start: DAY.test(start) ? DateTime.fromISO(start, { zone: timezone }).toISO() : start,
      end: DAY.test(end) ? DateTime.fromISO(end, { zone: timezone }).endOf("day").toISO() : end,
    })),
    title: short(ticket.title, 1000) ?? number,
    description: paragraphs(ticket.description?.slice(0, DESCRIPTION_WIDTH) ?? "") || undefined,
    ...{ status: short(ticket.status), priority: short(ticket.priority), type: short(ticket.type) },
    urgency: ticket.urgency,
    assignee: short(assignees.map((each) => each.name).join(", "), 1000),
    assignees: assignees.map((each) => ({ name: short(each.name) ?? "", keys: keysOf(each) })),
    parent: ticket.parent && idIn(name, ticket.parent),
    resolved_at: state === "open" ? undefined : ticket.resolvedAt || updatedAt,
    due_at: ticket.due && DateTime.fromISO(ticket.due, { zone: timezone }).toISO(),
    comments: comments
      ?.filter((comment) => settings.private || !comment.private)
      .slice(-KEPT_COMMENTS)
      .map(({ author, at, text, private: isPrivate }) => ({
        author: short(author) ?? "",
        at,
        private: isPrivate || undefined,
        text: paragraphs(text.slice(0, COMMENT_WIDTH)),
      })),
    comments_as_of: comments && updatedAt,
  };
}
