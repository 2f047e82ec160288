import { DateTime } from "luxon";
import type { User } from "../../../channel-api/user.ts";
import { AppError } from "../../../runtime/errors.ts";
import { whole } from "../../../text/calendar.ts";
import type { Language } from "../../../text/language.ts";
import { ToolError } from "../../../tools/tool.ts";
import type { Desk } from "../desk.ts";
import { readWeek } from "../week.ts";
import { type AskedPeriod, findPeriod, rangeOf } from "./period.ts";
import type { Named } from "./phrasing.ts";
import { REPLIES } from "./replies.ts";
import { type Brief, type ReportFigures, writeReport } from "./report.ts";
import { KINDS, type Kind, periodIn, scopeOf } from "./scope.ts";
import { consult } from "./source.ts";

export const PERIOD_OPTIONS = ["weekOf", "month", "sprint", "period", "from", "to"] as const;

/** The command's flags, which are also the route's query. With no period, it is this week. */
export type Choices = Partial<Record<Kind | (typeof PERIOD_OPTIONS)[number], string>>;

export interface ReportOptions extends Choices, Pick<Brief, "language" | "writer" | "weekCommand"> {
  timezone: string;
  /** Left out for the operator at the command line, who sees every tracker. */
  user?: User;
  now?: Date;
}

/**
 * A report for the command line or the console.
 *
 * @throws `week_invalid` when `weekOf` names no week, and `report_invalid` for any other option that is wrong.
 */
export async function weeklyReport(
  desk: Desk,
  options: ReportOptions,
): Promise<{ figures: ReportFigures; markdown: string }> {
  const { timezone, language, writer, weekCommand, user = null, now = new Date() } = options;
  const today = DateTime.fromJSDate(now, { zone: timezone });
  try {
    const asked = chosenPeriod(options, today, language) ?? whole("week", today);
    const source = await consult(desk, user, writer?.signal ?? new AbortController().signal);
    const scope = await scopeOf(source, chosenNames(options), language);
    const period = await periodIn(source, scope, asked, today, language);
    const { figures, markdown } = await writeReport(source, {
      scope,
      period,
      today,
      language,
      writer,
      weekCommand,
    });
    return { figures, markdown };
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    throw new AppError("report_invalid", [error.message, error.hint].filter(Boolean).join(" "));
  }
}

export function chosenNames(choices: Choices): Named[] {
  return KINDS.flatMap((kind) => (choices[kind] === undefined ? [] : { kind, name: choices[kind] }));
}

/** @throws `ToolError` or `week_invalid` */
export function chosenPeriod(choices: Choices, today: DateTime, language: Language): AskedPeriod | undefined {
  const say = REPLIES[language];
  const { weekOf, month, sprint, period, from, to } = choices;
  if ([weekOf, month, sprint, period, from ?? to].filter((given) => given !== undefined).length > 1)
    throw new ToolError(say.onePeriod);
  const date = (text: string, form: string): DateTime => {
    const day = DateTime.fromFormat(text, form.replace("YYYY", "yyyy").replace("DD", "dd"), {
      zone: today.zone,
    });
    if (day.isValid && day.year >= 1900 && day.year < 3000) return day;
    throw new ToolError(say.badDay(text, form));
  };

  if (weekOf !== undefined) return { unit: "week", ...readWeek(weekOf, today) };
  if (month !== undefined) return whole("month", date(month, "YYYY-MM"));
  if (sprint !== undefined) return { sprint };
  if (from !== undefined)
    return rangeOf(date(from, "YYYY-MM-DD"), to === undefined ? today : date(to, "YYYY-MM-DD"));
  if (to !== undefined) throw new ToolError(say.noFirstDay, say.onePeriod);
  if (period === undefined) return undefined;
  const text = period.slice(0, 200).normalize("NFKC").trim();
  const found = findPeriod(text, today, true);
  const others = found && text.replace(found.text, "").replace(/\b(?:the|from|between)\b|从/gi, "");
  if (found && !others?.trim()) return found.period;
  throw new ToolError(say.noSuch("period", period), say.periods);
}
