import { DateTime } from "luxon";
import { whole } from "../../../text/calendar.ts";
import { type ToolContext, ToolError } from "../../../tools/tool.ts";
import type { Desk } from "../desk.ts";
import type { Ticket } from "../schema.ts";
import { referenceTo, ticketMeant } from "./edits.ts";
import { type Made, periodOf, reportJustMade, storedPeriod } from "./made.ts";
import { DAY, USUAL_LENGTH } from "./render.ts";
import { REPLIES } from "./replies.ts";
import { type ReportFigures, writeReport } from "./report.ts";
import { type Arguments, languageNamed, languageOf, wishOf } from "./request.ts";
import type { Writer } from "./reword.ts";
import { periodIn, type Scope, scopeOf } from "./scope.ts";
import { consult } from "./source.ts";
import type { Wish } from "./understand.ts";

const MOST_EDITS = 8;
const REPORT = /report|summary|[周月季年]报|报告|总结/i;

export interface Answer extends Omit<Made, "figures"> {
  figures: ReportFigures;
  /** For the asker alone, and no part of the report. */
  remarks: string[];
  /** It is the report just made, which need not be shown again. */
  unchanged?: true;
  rest: string | boolean;
}

/** The report that a message asks for, be it a new one or a change to the one just made. */
export async function answer(
  desk: Desk,
  args: Arguments,
  context: ToolContext,
  writer?: Writer,
): Promise<Answer> {
  const today = DateTime.now().setZone(context.timezone);
  const [source, last] = await Promise.all([
    consult(desk, context.user, context.signal),
    reportJustMade(context),
  ]);
  const wish = await wishOf(source, args, context.message, today, languageOf(context));
  const rest = wish.rest ?? wish.unread.length > 0;
  const namesNothing = !wish.period && wish.names.length === 0;
  const isEdit = wish.include.length + wish.exclude.length > 0 || wish.length !== undefined;
  if (last && wish.refersBack && namesNothing && !isEdit)
    return { ...last, figures: last.figures as ReportFigures, remarks: [], unchanged: true, rest };

  const base = wish.revises ? last : undefined;
  const spoken = languageOf(context, base?.recipe.language);
  const language = base && isEdit ? (languageNamed(context.message) ?? base.recipe.language) : spoken;
  const say = REPLIES[spoken];
  if (wish.vague) throw new ToolError(say.whichDays(wish.vague), say.periods);
  // "Shorter" may be said of someone else's report, whose scope is not ours to know.
  if (!last && (wish.revises ? isEdit : wish.refersBack) && namesNothing && !REPORT.test(context.message))
    throw new ToolError(say.noReport, say.askFirst);

  const asked = await scopeOf(source, wish.names, language);
  // Only names of one kind add up, so any further "or" stands between two kinds.
  const kinds = new Set(asked.parts.map(({ kind }) => kind)).size;
  if (kinds > 1 && wish.alternatives > asked.parts.length - kinds)
    throw new ToolError(say.noEither, say.oneEach);
  const isKept = ({ kind }: { kind: string }): boolean =>
    ![...asked.parts, ...wish.names].some(
      (other) => other.kind === kind || (!other.kind && asked.parts.length === 0),
    );
  const kept = base?.recipe.names.filter(isKept) ?? [];
  const scope = kept.length > 0 ? await scopeOf(source, [...kept, ...wish.names], language) : asked;
  const usual = base ? periodOf(base, today) : whole("week", today);
  const period = await periodIn(source, scope, wish.period ?? usual, today, language);

  const remarks = wish.passedOver?.length ? [say.unread(wish.passedOver)] : [];
  if (wish.ahead) remarks.push(say.notBegun(wish.ahead));
  if (wish.day) remarks.push(say.wholeWeek(wish.day.toFormat("yyyy-MM-dd")));
  const find = async (references: string[] = [], isNew = false): Promise<Ticket[]> => {
    const found: Ticket[] = [];
    for (const words of references) {
      try {
        found.push(await ticketMeant(source, { scope, period }, words, spoken));
      } catch (error) {
        // The same report again would hide that nothing was done.
        if (!(error instanceof ToolError) || (isNew && base)) throw error;
        remarks.push(`${error.message} ${error.hint}`);
      }
    }
    return found;
  };
  const [adding, removing] = [await find(wish.include, true), await find(wish.exclude, true)];
  // Lines that were chosen for one scope and period say nothing of another.
  const chosen = namesNothing || isEdit ? base?.recipe : undefined;
  const added = merged(await find(chosen?.include), adding, removing);
  const removed = merged(await find(chosen?.exclude), removing, adding);

  const limit = limitFor(wish, base);
  const { markdown, figures, length } = await writeReport(source, {
    ...{ scope, period, today, language, limit, writer },
    added: added.map(({ id }) => id),
    removed: removed.map(({ id }) => id),
    weekCommand: weekCommand(scope, context),
  });
  if (base && wish.length === "shorter" && length >= base.recipe.length) remarks.push(say.noShorter);
  if (base && wish.length === "longer" && length <= base.recipe.length) remarks.push(say.noLonger);
  const names = scope.parts.map(({ kind, asked }) => ({ kind, name: asked }));
  const edits = { include: added.map(referenceTo), exclude: removed.map(referenceTo) };
  const recipe = { period: storedPeriod(period), names, language, limit, length, ...edits };
  return { markdown, remarks, rest, figures, recipe };
}

function merged(earlier: Ticket[], joining: Ticket[], leaving: Ticket[]): Ticket[] {
  const byId = new Map([...earlier, ...joining].map((ticket) => [ticket.id, ticket]));
  for (const { id } of leaving) byId.delete(id);
  return [...byId.values()].slice(-MOST_EDITS);
}

function limitFor({ length }: Wish, base: Made | undefined): number {
  const { limit = USUAL_LENGTH, length: had = USUAL_LENGTH } = base?.recipe ?? {};
  if (length === "longer") return Math.max(USUAL_LENGTH, limit * 2);
  return length ? Math.round(Math.min(had, limit) * 0.6) : limit;
}

/** Names the scope again, where that can be typed as it is. */
function weekCommand({ parts }: Scope, { instruction }: ToolContext): string {
  const scope = parts.map(({ kind, asked }) => {
    const name = asked.replace(/[`"\s]+/g, " ").slice(0, 80);
    return `${kind}:${name.includes(" ") ? `"${name}"` : name}`;
  });
  const command = ["/weekly-report", DAY, ...scope].join(" ");
  return instruction?.(command) ?? `\`${command}\``;
}
