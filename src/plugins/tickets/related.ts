import { desc, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { indexTerms, queryTerms } from "../../text/terms.ts";
import { defineTool } from "../../tools/define-tool.ts";
import type { Tool } from "../../tools/tool.ts";
import { text } from "./arguments.ts";
import type { Desk } from "./desk.ts";
import { byUrgency } from "./queries.ts";
import { type Ticket, tickets } from "./schema.ts";
import { select } from "./search.ts";
import { pageOf, presentPage } from "./view.ts";
import { WORDING } from "./wording.ts";

const MOST_TERMS = 40;
const CANDIDATES = 200;
const SHOWN = 5;

/** `search_tickets` wants every word, and no ticket has every word of an alert. */
export function findRelatedTickets(desk: Desk): Tool {
  return defineTool({
    name: "find_related_tickets",
    description:
      "Find the open tickets whose titles are most like a text, such as an alert's summary. The closest comes first. " +
      "Words are not translated.",
    input: z.object({ text: text(500).min(1).describe("What is wrong, in a sentence or two.") }),
    effect: "read",
    async run({ text }, context) {
      const selection = await select(desk, { state: "open" }, context);
      const rows = (await candidates(desk, selection.where, text))
        .map((ticket) => ({ ticket, score: likeness(text, ticket.title) }))
        .filter(({ score }) => score > 0)
        .sort((a, b) => b.score - a.score)
        .slice(0, SHOWN)
        .map(({ ticket }) => ticket);
      return pageOf({ total: rows.length, rows }, 1, selection, context);
    },
    present: (list, context) => presentPage(WORDING[context.language].related(list.total), list, context),
  });
}

function candidates({ db }: Desk, where: SQL, text: string): Promise<Ticket[]> {
  const hits = queryTerms(text)
    .slice(0, MOST_TERMS)
    .map((term) => sql`(strpos(lower(${tickets.title}), ${term}) > 0)::int`);
  const shared = sql`(${sql.join([sql`0::int`, ...hits], sql` + `)})`;
  return db
    .select()
    .from(tickets)
    .where(where)
    .orderBy(desc(shared), byUrgency(), desc(tickets.createdAt), tickets.id)
    .limit(CANDIDATES);
}

/**
 * Zero unless one of them has most of the other's words, or three that are half of them.
 * One word in common is chance, unless it is all of the text.
 */
function likeness(text: string, title: string): number {
  const [ofText, ofTitle] = [overlap(text, title), overlap(title, text)];
  const isLike =
    ofText.share === 1 ||
    [ofText, ofTitle].some(({ count, share }) => (count > 1 && share > 0.5) || (count > 2 && share === 0.5));
  return isLike ? ofText.share + ofTitle.share : 0;
}

function overlap(sought: string, within: string): { count: number; share: number } {
  const [terms, there] = [queryTerms(sought), new Set(indexTerms(within))];
  const count = terms.filter((term) => there.has(term)).length;
  return { count, share: count / Math.max(1, terms.length) };
}
