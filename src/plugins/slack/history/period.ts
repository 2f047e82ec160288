import type { ParsedComponents } from "chrono-node";
// By language, since loading them all slows every start.
import * as english from "chrono-node/en";
import * as chinese from "chrono-node/zh";
import { DateTime } from "luxon";
import { createDateReader, orderOf } from "../../../text/dates.ts";

/** From `start` up to, but without, `end`. A time of day is both. */
export type Span = { start: DateTime; end: DateTime };

const UNITS = {
  minute: /^(?:m|min(?:ute)?s?|分钟)$/,
  hour: /^(?:h|(?:hour|hr)s?|小时)$/,
  day: /^(?:d|days?|[天日])$/,
  week: /^(?:w|weeks?|周|星期|礼拜)$/,
  month: /^(?:months?|月)$/,
};
const COUNTS = [
  "one 一",
  "two 二 两",
  "three 三",
  "four 四",
  "five 五",
  "six 六",
  "seven 七",
  "eight 八",
  "nine 九",
  "ten 十",
];

const FILLER =
  /^(?:(?:since|from|until|till|on|in|over|the) )+|^(?:自从|[自从到至])|(?:以来|开始|至今|[起内])$/g;
const WHOLE = /^(?:(?<back>last |previous |上个?)|this |[本这]个?)(?<unit>week|month|周|星期|礼拜|月)$/;
const RECENT = new RegExp(
  `^(?:(?:last|past|过去|最近|近) ?)?(?<count>\\d{1,4}|${COUNTS.join(" ").replaceAll(" ", "|")})? ?个?(?<unit>[a-z]+|\\p{Script=Han}+)$`,
  "u",
);

/** The time that someone's words name, looking back from `now`, in its zone. Nothing unless they name just one. */
export function spanOf(words: string, now: DateTime): Span | undefined {
  const text = words.normalize("NFKC").toLowerCase().trim().replace(FILLER, "").trim();
  return (
    wholeUnit(text, now) ??
    recent(text, now) ??
    (orderOf(`${text}/00`) === "either" ? undefined : (written(text, now) ?? spoken(text, now)))
  );
}

function unitOf(word = ""): keyof typeof UNITS | undefined {
  return (Object.keys(UNITS) as (keyof typeof UNITS)[]).find((unit) => UNITS[unit].test(word));
}

function around(moment: DateTime, unit: keyof typeof UNITS): Span {
  const start = moment.startOf(unit);
  return { start, end: start.plus({ [unit]: 1 }).startOf(unit) };
}

function wholeUnit(text: string, now: DateTime): Span | undefined {
  const { back, unit: word } = WHOLE.exec(text)?.groups ?? {};
  const unit = unitOf(word);
  return unit && around(now.minus({ [unit]: back ? 1 : 0 }), unit);
}

function recent(text: string, now: DateTime): Span | undefined {
  const { count = "1", unit: word } = RECENT.exec(text)?.groups ?? {};
  const unit = unitOf(word);
  const number = COUNTS.findIndex((names) => names.split(" ").includes(count)) + 1 || Number(count);
  // 12月 and 3日 are dates, unless a word such as 最近 comes first.
  if (!unit || /^.{1,2}(?<!个)[月日]$/.test(text)) return undefined;
  return { start: now.minus({ [unit]: number }), end: now };
}

function written(text: string, now: DateTime): Span | undefined {
  const instant = createDateReader(orderOf(text) === "dmy" ? "dmy" : "mdy")(text, now.zoneName ?? "utc");
  if (!instant) return undefined;
  const moment = DateTime.fromISO(instant, { zone: now.zone });
  return text.includes(":") ? { start: moment, end: moment } : around(moment, "day");
}

function spoken(text: string, now: DateTime): Span | undefined {
  // Chrono counts in the machine's zone, so it is given the asker's wall clock as a local one.
  const clock = new Date(now.year, now.month - 1, now.day, now.hour, now.minute);
  const found = [english.casual, chinese.casual]
    .flatMap((parser) => parser.parse(text, clock))
    .find((result) => result.text.length === text.length);
  if (!found || found.end) return undefined;
  const said = found.start;
  const [year, month, day, hour, minute] = (["year", "month", "day", "hour", "minute"] as const).map(
    (unit) => said.get(unit) ?? undefined,
  );
  const hasTime = said.isCertain("hour");
  const named = DateTime.fromObject(
    { year, month, day, ...(hasTime && { hour, minute }) },
    { zone: now.zone },
  );
  if (!named.isValid) return undefined;
  const moment = named > now ? named.minus(lookBack(said)) : named;
  if (hasTime) return { start: moment, end: moment };
  return around(moment, said.isCertain("month") && !said.isCertain("day") ? "month" : "day");
}

/** Chrono gives the nearest Monday, or the nearest 9 am. Here it is the latest. */
function lookBack(said: ParsedComponents): object {
  if (said.isCertain("year")) return {};
  if (said.isCertain("month")) return { years: 1 };
  return said.isCertain("weekday") ? { weeks: 1 } : { days: 1 };
}
