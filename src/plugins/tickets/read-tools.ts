import { and } from "drizzle-orm";
import { DateTime } from "luxon";
import { z } from "zod";
import type { Span } from "../../text/calendar.ts";
import type { Language } from "../../text/language.ts";
import { defineTool } from "../../tools/define-tool.ts";
import { type Tool, type ToolContext, ToolError } from "../../tools/tool.ts";
import { day, text, ticketNumber } from "./arguments.ts";
import { type Desk, sightOf } from "./desk.ts";
import { requireTicket, reread } from "./look-up.ts";
import { numberOf } from "./numbers.ts";
import {
  closedWithoutDate,
  countSubtasks,
  PAGE_SIZE,
  parentNumbers,
  searchTickets,
  ticketsResolved,
} from "./queries.ts";
import { TICKET_STATES, type Ticket, tickets } from "./schema.ts";
import { filters, select, withNames } from "./search.ts";
import { TrackerError } from "./trackers/http.ts";
import { labelOf } from "./trackers/kinds.ts";
import { reach } from "./trackers/reach.ts";
import { syncStatusOf } from "./trackers/status.ts";
import { refOf } from "./trackers/store.ts";
import { ageOf, detailsOf, pageOf, presentDetails, presentPage } from "./view.ts";
import { askedWeek, daysOf, readWeek } from "./week.ts";
import { WORDING } from "./wording.ts";

const REREAD_MS = 10_000;

const pageNumber = z
  .int()
  .min(1)
  .max(1_000_000)
  .default(1)
  .describe(`Which page of ${PAGE_SIZE} tickets, from 1.`);

export function queryTicketStatus(desk: Desk): Tool {
  return defineTool({
    name: "query_ticket_status",
    description:
      "Look up one ticket by its number: status, priority, assignee, dates, description and comments. " +
      "If you have no number, use search_tickets.",
    input: z.object({ ticketNo: ticketNumber() }),
    effect: "read",
    async run({ ticketNo }, context) {
      const sight = await sightOf(desk, context.user);
      const { ticket, note } = await asItIsNow(
        desk,
        await requireTicket(desk, sight, { ticketNo }, context),
        context,
      );
      const subtasks = await countSubtasks(desk.db, sight.where, ticket.id);
      const parent = (await parentNumbers(desk.db, [ticket])).get(ticket.parent);
      return detailsOf(ticket, { subtasks, parent, note }, sight, context);
    },
    present: presentDetails,
  });
}

/** While its tracker does not answer, the stored ticket will do, with its age. */
async function asItIsNow(
  desk: Desk,
  stored: Ticket,
  context: ToolContext,
): Promise<{ ticket: Ticket; note?: string }> {
  const words = WORDING[context.language];
  const settings = desk.trackers.find(({ name }) => name === stored.tracker);
  if (!settings) return { ticket: stored, note: desk.trackers.length > 0 ? words.isLocal : undefined };
  const overdue = AbortSignal.timeout(REREAD_MS);
  try {
    const tracker = await reach(desk, settings, {
      signal: AbortSignal.any([context.signal, overdue]),
      patienceMs: 2_000,
    });
    const found = await reread(desk, { settings, tracker }, refOf(stored));
    if (found) return { ticket: found.ticket };
  } catch (error) {
    if (!(error instanceof TrackerError) && !overdue.aborted) throw error;
    const pulls = await syncStatusOf(desk, [settings]);
    return {
      ticket: stored,
      note: ageOf(
        pulls.map((pull) => ({ ...pull, error: "unreachable" })),
        context,
      ),
    };
  }
  throw new ToolError(words.goneFrom(numberOf(stored), labelOf(settings)), words.checkNumber);
}

export function searchTicketsTool(desk: Desk): Tool {
  return defineTool({
    name: "search_tickets",
    description:
      "Find or count tickets by words, state, assignee, priority, project or label. Leave out the filters that you do not need. " +
      "Open and pressing tickets come first. `total` counts every match, not only this page.",
    input: z.object({
      query: text(200)
        .optional()
        .describe(
          'One or two keywords, such as "vpn". Each must be in the number, title, description, type, status, labels or comments.',
        ),
      state: z
        .enum([...TICKET_STATES, "closed", "any"])
        .default("any")
        .describe('"dropped" is closed without being done. "closed" is done or dropped.'),
      ...filters,
      page: pageNumber,
    }),
    effect: "read",
    resolve: (args, context) => withNames(desk, args, context),
    async run({ page, ...search }, context) {
      const selection = await select(desk, search, context);
      return pageOf(await searchTickets(desk.db, selection.where, page), page, selection, context);
    },
    present: (list, context) => presentPage(WORDING[context.language].matches(list.total), list, context),
  });
}

export function queryClosedTickets(desk: Desk): Tool {
  const { db } = desk;
  return defineTool({
    name: "query_closed_tickets",
    description:
      "List the tickets resolved in a period, newest first, dropped ones included. Give `week`, or `from` and `to`. " +
      "With neither, the period is this week. `total` counts them all, not only this page.",
    input: z.object({
      week: text(100)
        .optional()
        .describe('"this week", "last week", "2 weeks ago", or any day in it as YYYY-MM-DD.'),
      from: day().optional().describe("The first day, as YYYY-MM-DD."),
      to: day().optional().describe("The last day, included, as YYYY-MM-DD. Today if left out."),
      ...{ assignee: filters.assignee, project: filters.project, label: filters.label },
      page: pageNumber,
    }),
    effect: "read",
    resolve: (args, context) => withNames(desk, args, context),
    async run({ page, assignee, project, label, ...period }, context) {
      const { start, end } = periodOf(period, DateTime.now().setZone(context.timezone), context.language);
      const selection = await select(desk, { assignee, project, label }, context);
      const found = await ticketsResolved(db, selection.where, start.toJSDate(), end.toJSDate(), page);
      return {
        ...daysOf({ start, end }),
        closedWithNoDateSoNotCounted: await db.$count(tickets, and(selection.where, closedWithoutDate())),
        ...pageOf(found, page, selection, context),
      };
    },
    present(list, context) {
      const words = WORDING[context.language];
      const undated = list.closedWithNoDateSoNotCounted;
      const lead = words.closedBetween(list.total, list.from, list.to);
      return presentPage(undated > 0 ? `${lead} ${words.undated(undated)}` : lead, list, context);
    },
  });
}

function periodOf(
  { week, from, to }: { week?: string; from?: string; to?: string },
  today: DateTime,
  language: Language,
): Span {
  if (!from && !to) return askedWeek(() => readWeek(week || "this week", today), language);
  if (!from) throw new ToolError("The period has no first day.", "Give `from` as well as `to`.");
  const start = DateTime.fromISO(from, { zone: today.zone });
  const last = to ? DateTime.fromISO(to, { zone: today.zone }) : today;
  if (last < start)
    throw new ToolError(`The period ends before its first day, ${from}.`, "Give the earlier day as `from`.");
  return { start, end: last.plus({ days: 1 }).startOf("day") };
}
