import type { Chrono, ParsedResult } from "chrono-node";
// By language, since loading them all slows every start.
import * as english from "chrono-node/en";
import * as chinese from "chrono-node/zh";
import { DateTime } from "luxon";
import { AppError } from "../../runtime/errors.ts";
import { COUNT, countOf, momentOf, type Span, wallClock, whole } from "../../text/calendar.ts";
import type { Language } from "../../text/language.ts";
import { ToolError } from "../../tools/tool.ts";

/** Both days are included, and written as YYYY-MM-DD. */
export type Days = { from: string; to: string };

/** Words of a text that name some days. */
export interface Mention extends Span {
  at: number;
  text: string;
  unit: "day" | "week" | "month" | "quarter" | "year" | "range";
  /** No year was written, so it may be moved to fit the other end of a range. */
  anyYear?: boolean;
  /** Such as "today", which often says when a report is wanted and not what it is about. */
  casual?: boolean;
}

/** A pattern, and the days that a match of it names. */
export type Phrase = [RegExp, (match: RegExpExecArray, today: DateTime) => Omit<Mention, "at" | "text">];

const en = {
  unreadable: (text: string): string => `"${text}" is not a week or a date that I can read.`,
  impossible: (date: string): string => `There is no such date as ${date}.`,
  ambiguous: (dates: unknown[]): string => `That date could be ${dates.join(" or ")}.`,
  hint: 'Write a day in that week, such as 2025-06-16, or "last week", "2 weeks ago" or "上周".',
};

const zh: typeof en = {
  unreadable: (text) => `没看懂“${text}”指的是哪一周。`,
  impossible: (date) => `日期“${date}”不存在。`,
  ambiguous: (dates) => `这个日期可能是 ${dates.join("，也可能是 ")}。`,
  hint: "请写那一周里的任意一天（如 2025-06-16），或写“上周”“两周前”。",
};

const WORDS: Record<Language, typeof en> = { en, zh };

/** Its message is for the command line. `why` words the cause for an asker. */
class InvalidWeek extends AppError {
  readonly why: (words: typeof en) => string;

  constructor(why: (words: typeof en) => string) {
    super("week_invalid", `${why(en)} ${en.hint}`);
    this.why = why;
  }
}

/** What chrono does not know, or reads too loosely. */
const PHRASES: Phrase[] = [
  [
    /(?<![a-z\d]|[a-z]-)(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})(?!\d)[日号]?/gi,
    ([, year, month, day], { zone }) =>
      whole(
        "day",
        DateTime.fromObject({ year: Number(year), month: Number(month), day: Number(day) }, { zone }),
      ),
  ],
  [
    /\b\d{4}-W\d\d\b|^\d{8}$/gi,
    ([text], { zone }) => whole("week", DateTime.fromISO(text.toUpperCase(), { zone })),
  ],
  [/\bweek before last\b/gi, (_, today) => whole("week", today.minus({ weeks: 2 }))],
  [
    /\b(?:last|previous|prior)[\s_-]week\b|^(?:last|previous)$/gi,
    (_, today) => whole("week", today.minus({ weeks: 1 })),
  ],
  [
    /\b(?:this|current)[\s_-]week\b|^(?:this|current)$|[本这這]一?[个個]?(?:[周週]|星期|[礼禮]拜)/gi,
    (_, today) => whole("week", today),
  ],
  [
    new RegExp(`(?<!\\w|十)${COUNT}\\s*(?:weeks? ago|[个個]?(?:[周週]|星期)[以之]?前)`, "gi"),
    ([, count = ""], today) => whole("week", today.minus({ weeks: countOf(count) })),
  ],
  // 线上周报 and 马上周五 only happen to hold 上周.
  [
    /(?<![线马早晚])(上+)一?[个個]?(?:[周週](?![报報](?![告表]))|星期|[礼禮]拜)/g,
    ([, ups = ""], today) => whole("week", today.minus({ weeks: ups.length })),
  ],
];

/** Chrono reads "the last two weeks" as the day on which they began. */
const LENGTH_OF_TIME = /(?:day|week|month|quarter|year)s\b(?! ago)|\b(?:week|month|quarter|year)\b(?! ago)/i;

export function weekAround(day: DateTime): Span {
  const { start, end } = whole("week", day);
  return { start, end };
}

/**
 * The week that `text` stands for.
 *
 * @throws `week_invalid` when it names none, or could name two.
 */
export function readWeek(text: string, today: DateTime): Span {
  const found = mentionsIn(text.slice(0, 2000).normalize("NFKC").trim(), today);
  const mention = found.find(({ casual }) => !casual) ?? found[0];
  if (!mention) throw new InvalidWeek((words) => words.unreadable(text));
  return weekAround(mention.start);
}

/** Reads a date for a tool, where a bad one is the asker's to correct. */
export function askedWeek<Result>(read: () => Result, language: Language = "en"): Result {
  try {
    return read();
  } catch (error) {
    const words = WORDS[language];
    throw error instanceof InvalidWeek ? new ToolError(error.why(words), words.hint) : error;
  }
}

/**
 * Every day and week that a text names, and whatever `more` finds, in order. Of two that overlap, the one that
 * begins first counts, and then the longer.
 *
 * @throws `week_invalid` when a date does not exist, or could be read in two ways.
 */
export function mentionsIn(text: string, today: DateTime, more: Phrase[] = []): Mention[] {
  const phrases = [...more, ...PHRASES].flatMap(([pattern, read]) =>
    [...text.matchAll(pattern)].map((match) => ({ at: match.index, text: match[0], ...read(match, today) })),
  );
  const impossible = phrases.find(({ start, end }) => !start.isValid || !end.isValid);
  if (impossible) throw new InvalidWeek((words) => words.impossible(impossible.text));

  const isPhrase = ({ at, text }: Mention): boolean =>
    phrases.some((other) => other.unit === "day" && other.at < at + text.length && at < endOf(other));
  let free = 0;
  return [...phrases, ...spelledDays(text, today).filter((mention) => !isPhrase(mention))]
    .sort((a, b) => a.at - b.at || Number(!!a.casual) - Number(!!b.casual) || b.text.length - a.text.length)
    .filter((mention) => {
      if (mention.at < free) return false;
      free = endOf(mention);
      return true;
    });
}

export function daysOf({ start, end }: Span): Days {
  return { from: start.toFormat("yyyy-MM-dd"), to: DateTime.max(start, end.minus(1)).toFormat("yyyy-MM-dd") };
}

export function endOf({ at, text }: Pick<Mention, "at" | "text">): number {
  return at + text.length;
}

function spelledDays(text: string, today: DateTime): Mention[] {
  const parse = (parser: Pick<Chrono, "parse">): Mention[] =>
    parser
      .parse(text, wallClock(today.set({ hour: 12, minute: 0 })))
      .filter((result) => result.start.isCertain("day") || namesPastWeekday(result))
      .filter((result) => !LENGTH_OF_TIME.test(result.text))
      .map((result) => mentionOf(result, today));

  const [monthFirst, dayFirst] = [parse(english.casual), parse(english.GB)];
  const [one, other] = [monthFirst, dayFirst].map(
    (found) =>
      found.find(({ text }) => !/[a-z]{3}/i.test(text.replace(/ (?:to|until|through) /i, "")))?.start,
  );
  if (one && other && !one.hasSame(other, "week")) {
    throw new InvalidWeek((words) => words.ambiguous([one.toISODate(), other.toISODate()]));
  }
  return [...monthFirst, ...parse(chinese.casual)];
}

function namesPastWeekday(result: ParsedResult): boolean {
  return result.start.isCertain("weekday") && /\blast\b/i.test(result.text);
}

function mentionOf({ index: at, text, start, end }: ParsedResult, today: DateTime): Mention {
  const anyYear = !start.isCertain("year");
  // Reports look back: a date with no year is the latest such day, unless it is just ahead.
  const years = anyYear && momentOf(start, today) > today.plus({ weeks: 2 }) ? 1 : 0;
  const first = whole("day", momentOf(start, today).minus({ years }));
  if (!end) return { at, text, ...first, anyYear, casual: !/\d|[一二三四五六七八九十]月/.test(text) };
  return { at, text, ...first, unit: "range", end: whole("day", momentOf(end, today).minus({ years })).end };
}
