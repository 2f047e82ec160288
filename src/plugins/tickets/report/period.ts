import { DateTime, Info } from "luxon";
import { COUNT, countOf, type Span, whole } from "../../../text/calendar.ts";
import { endOf, type Mention, mentionsIn, type Phrase } from "../week.ts";

/** From `start` up to, but without, `end`. Only a sprint has a name. */
export interface Period extends Span {
  unit: Exclude<Mention["unit"], "day"> | "sprint";
  name?: string;
}

/** A sprint by its name or number, or `THIS_SPRINT` or `LAST_SPRINT`. Only the tickets know its days. */
export type AskedPeriod = Period | { sprint: string };

export const THIS_SPRINT = "this";
export const LAST_SPRINT = "last";

const MONTHS = Info.months("short", { locale: "en-US" }).map((name) => name.toLowerCase());
const MONTH =
  "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|" +
  "(?<=^|\\b(?:for|in|of|since|from|to|and|last|the) )may(?! (?:i|we)\\b)|may(?=,? \\d{4}|['’]s| report)";
const YEAR_AFTER = "(?:,? (?:of )?(\\d{4}(?!-)|(?:last|this) year))?";
const YEAR_BEFORE = "(?:(\\d{4}|[今去前])\\s*年\\s*的?)?";
const YEARS_BACK: Record<string, number> = { "this year": 0, "last year": 1, 今: 0, 去: 1, 前: 2 };
const ORDINALS = ["first", "second", "third", "fourth"];

const UNITS = {
  day: /day|[天日]/i,
  week: /week|[周週]|星期|[礼禮]拜/i,
  month: /month|月/i,
  quarter: /quarter|季/i,
  year: /year|年/i,
};

type Unit = keyof typeof UNITS;

const phrase = (pattern: string, read: Phrase[1]): Phrase => [new RegExp(pattern, "gi"), read];

const PHRASES: Phrase[] = [
  phrase(`\\b(?:last|past|previous) (?!a )${COUNT} (day|week|month|quarter|year)s?\\b`, lately),
  phrase("\\bpast ()(week|month|quarter|year)\\b", lately),
  phrase(
    `(?:最近|过去|近|前(?!.{1,3}年))的?\\s*${COUNT}\\s*个?(天|日|周|星期|礼拜|月|季度|年)|这([两二三四五六])个?(天|周|星期|月)`,
    lately,
  ),
  phrase("\\b(?:last|past) (?:fortnight|couple of weeks)\\b|(?:最近|过去|近)半个?月", (_, today) =>
    upTo(today, "week", 2),
  ),
  phrase("(?:最近|过去|近)半年", (_, today) => upTo(today, "month", 6)),
  phrase(
    "\\b(?:this|current)[ _-](?:month|quarter|year)\\b|\\b(?:month|quarter|year)[ -]to[ -]date\\b|(?:本|这个?|当)(?:月|季度?)|今年|本年度?",
    ([text], today) => whole(unitIn(text), today),
  ),
  phrase(
    "\\b(?:last|previous|prior)[ _-](?:month|quarter|year)\\b|(?<![线马早晚])(上+)一?个?(?:月(?!报)|季度)|去年",
    ([text, ups = "上"], today) => whole(unitIn(text), today.minus({ [unitIn(text)]: ups.length })),
  ),
  phrase(`\\b${COUNT} months? ago|${COUNT}个月[以之]?前`, ([, english, chinese], today) =>
    whole("month", today.minus({ months: countOf(english ?? chinese ?? "") })),
  ),
  phrase(`(?<![\\w#-])(last )?(${MONTH})\\b(?!-\\d)${YEAR_AFTER}`, ([, last, name = "", year], today) =>
    inYear(
      "month",
      MONTHS.indexOf(name.slice(0, 3).toLowerCase()) + 1,
      year,
      last ? today.minus({ months: 1 }) : today,
    ),
  ),
  phrase(
    `${YEAR_BEFORE}(?<![\\d十])(\\d{1,2}|十[一二]?|[一二三四五六七八九])\\s*月份?(?![\\d份])`,
    ([, year, month = ""], today) => inYear("month", countOf(month), year, today),
  ),
  phrase("(?<![\\w/.-])(\\d{4})[-/](\\d{1,2})(?![\\w/-]|\\.\\d)", ([, year, month], today) =>
    inYear("month", Number(month), year, today),
  ),
  phrase(
    `\\b(?:q([1-4])|(${ORDINALS.join("|")}) quarter)\\b${YEAR_AFTER}`,
    ([, digit, word = "", year], today) =>
      inYear("quarter", Number(digit ?? ORDINALS.indexOf(word.toLowerCase()) + 1) * 3 - 2, year, today),
  ),
  phrase(
    `${YEAR_BEFORE}第?([1-4一二三四])季度|\\b(\\d{4})[ 年-]?q([1-4])\\b`,
    ([, year, count, year2, count2], today) =>
      inYear("quarter", countOf(count ?? count2 ?? "") * 3 - 2, year ?? year2, today),
  ),
  phrase(
    "(?<=^|\\b(?:for|in|of|since|the) )(20\\d\\d)(?![\\w/.年-])|(?<!\\d)(20\\d\\d)年度?(?!\\d)",
    ([, english, chinese], today) => inYear("year", 1, english ?? chinese, today),
  ),
  phrase(
    `\\bweek (\\d{1,2})\\b(?![/.-]\\d| (?:${MONTH})\\b)|第(\\d{1,2})周`,
    ([, english, chinese], today) => {
      const weekNumber = Number(english ?? chinese);
      const weekYear = today.weekYear - Number(weekNumber > today.weekNumber);
      return whole("week", DateTime.fromObject({ weekYear, weekNumber }, { zone: today.zone }));
    },
  ),
  // Chrono knows no range whose second day has no month.
  phrase(
    `${YEAR_BEFORE}(\\d{1,2})月(\\d{1,2})[日号]?\\s*[到至~-]\\s*(\\d{1,2})[日号]`,
    ([, year, month, first, last], today) => {
      const { start } = inYear("month", Number(month), year, today);
      const day = (day?: string): DateTime =>
        start.isValid
          ? DateTime.fromObject(
              { year: start.year, month: start.month, day: Number(day) },
              { zone: start.zone },
            )
          : start;
      return { unit: "range", start: day(first), end: day(last).plus({ days: 1 }) };
    },
  ),
];

const SPRINT =
  /\b(?:(?:this|current|active)|(last|previous)) (?:sprint|cycle|iteration)\b|(?:本|这个?|当前|(上)一?个?)[次轮]?\s*(?:迭代|冲刺|sprint)|(?:\b(?:sprint|cycle|iteration)|迭代|冲刺)\s*#?(\d[\w.-]*)|第\s*(\d+)\s*[个次轮]?(?:迭代|冲刺)/i;

const UNTIL = /^\s*(?:(?:up )?to|until|till|through|thru|and|\.{2,3}|[-–—~到至和])\s*$/i;

/** A report that is asked for by a name other than "weekly" covers that much. */
const IMPLIED = /\b(?:month|quarter|year)ly\b|[月季年]度?(?=报|总结)/i;
const DAILY = /\bdaily\b|(?<![\d一二三四五六七八九十])日报(?!告)/i;
const NEAR_DAY = /today|yesterday|tomorrow|[今昨前明后][天日]/i;
/** With these, "today" says when the report is wanted, or where it ends. */
const NOT_ONE_DAY =
  /\b(?:week|month|quarter|year)(?:ly)?\b|[周月季年]报|\b(?:up to|until|till|through)\b|截[至止]|\b(?:report|it|by|due) to(?:day|morrow)\b/i;

/**
 * The first period that a text names, and where. Those that have not begun are passed over unless `ahead` is set,
 * since "with plans for 6 January" does not ask for a report on that week. `day` is a date that was widened to its week.
 *
 * @throws `week_invalid` when a date does not exist, or could be read in two ways.
 */
export function findPeriod(
  text: string,
  today: DateTime,
  ahead = false,
): { period: AskedPeriod; at: number; text: string; day?: DateTime } | undefined {
  const sprint = SPRINT.exec(text);
  if (sprint) {
    const [words, last, lastInChinese, name, number] = sprint;
    const which = name ?? number ?? (last || lastInChinese ? LAST_SPRINT : THIS_SPRINT);
    return { period: { sprint: which }, at: sprint.index, text: words };
  }
  const mentions = mentionsIn(text, today, PHRASES);
  const begun = mentions.filter(
    ({ start, casual }) => ahead || start < whole(casual ? "day" : "week", today).end,
  );
  const first = begun.find(({ casual }) => !casual) ?? begun[0];
  if (!first) {
    if (DAILY.test(text)) return { period: rangeOf(today, today), at: 0, text: "" };
    const [implied] = IMPLIED.exec(text) ?? [];
    return implied ? { period: asPeriod(whole(unitIn(implied), today)), at: 0, text: "" } : undefined;
  }

  const { at } = first;
  const second = mentions[mentions.indexOf(first) + 1];
  const joint = second ? text.slice(endOf(first), second.at) : "";
  if (second && UNTIL.test(joint)) {
    const range = between(first, second, today);
    // "October and November" is one stretch, but "October and December" is not.
    const isStretch =
      !/and|和/i.test(joint) || /between\s*$/i.test(text.slice(0, at)) || +first.end === +second.start;
    if (isStretch) return { period: range, at, text: text.slice(at, endOf(second)) };
  }
  const [since = ""] = /\bsince\s+$/i.exec(text.slice(0, at)) ?? [];
  const [onwards = ""] =
    /^\s*(?:以来|至今|到现在|(?:to|until) (?:now|date)\b|onwards?\b)/i.exec(text.slice(endOf(first))) ?? [];
  const words = { at: at - since.length, text: since + first.text + onwards };
  if (since || onwards) return { ...words, period: rangeOf(first.start, today) };
  if (first.unit !== "day") return { ...words, period: asPeriod(first) };
  return DAILY.test(text) || (NEAR_DAY.test(first.text) && !NOT_ONE_DAY.test(text))
    ? { ...words, period: rangeOf(first.start, first.start) }
    : { ...words, period: asPeriod(first), day: first.start };
}

/** Both days are included. */
export function rangeOf(first: DateTime, last: DateTime): Period {
  return { unit: "range", start: first.startOf("day"), end: whole("day", last).end };
}

/** The period before, or as much of it as has passed of this one, so that like stands beside like. */
export function previousOf({ unit, start, end }: Period, today: DateTime): Span {
  const length = unit === "range" || unit === "sprint" ? { days: daysIn({ start, end }) } : { [unit]: 1 };
  const then = today.minus(length);
  // By the 31st, the whole of a shorter month has passed.
  const reached = then.plus(length).hasSame(today, "day") ? then : whole("day", then).end;
  return { start: start.minus(length), end: today < end ? DateTime.min(reached, start) : start };
}

export function daysIn({ start, end }: Span): number {
  return Math.max(1, Math.round(end.diff(start, "days").days));
}

/** A day stands for its week. */
function asPeriod({ unit, start, end }: Pick<Mention, "unit" | "start" | "end">): Period {
  return unit === "day" ? whole("week", start) : { unit, start, end };
}

/** An end without a year takes the one that makes the range shortest. */
function between(first: Mention, second: Mention, today: DateTime): Period {
  let { start } = first;
  let { end } = second;
  if (second.anyYear && !first.anyYear) {
    end = end.set({ year: start.year });
    if (end <= start) end = end.plus({ years: 1 });
  } else if (first.anyYear) {
    const later = end.plus({ years: 1 });
    if (second.anyYear && end <= start && later < today.plus({ months: 2 })) end = later;
    start = start.set({ year: end.year });
    if (start >= end) start = start.minus({ years: 1 });
  }
  return { unit: "range", start, end };
}

/** Without a year, the latest that has begun. */
function inYear(
  unit: Unit,
  month: number,
  written: string | undefined,
  today: DateTime,
): ReturnType<Phrase[1]> {
  const back = written ? YEARS_BACK[written.toLowerCase()] : Number(month > today.month);
  const year = back === undefined ? Number(written) : today.year - back;
  return { ...whole(unit, DateTime.fromObject({ year, month }, { zone: today.zone })), anyYear: !written };
}

function lately([, ...groups]: RegExpExecArray, today: DateTime): ReturnType<Phrase[1]> {
  const [count, unit = ""] = groups.filter((group) => group !== undefined);
  return upTo(today, unitIn(unit), countOf(count || "1"));
}

function upTo(today: DateTime, unit: Unit, count: number): ReturnType<Phrase[1]> {
  const { end } = whole("day", today);
  return { unit: "range", start: end.minus({ [unit]: count }), end };
}

function unitIn(text: string): Unit {
  return (Object.keys(UNITS) as Unit[]).find((unit) => UNITS[unit].test(text)) ?? "week";
}
