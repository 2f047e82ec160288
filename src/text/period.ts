import type { ParsedComponents } from "chrono-node";
// By language, since loading them all slows every start.
import * as english from "chrono-node/en";
import * as chinese from "chrono-node/zh";
import { DateTime } from "luxon";
import { COUNT, countOf, momentOf, type Span, wallClock, whole } from "./calendar.ts";
import { createDateReader, orderOf } from "./dates.ts";

const UNITS = {
  minute: /^(?:m|min(?:ute)?s?|分钟)$/,
  hour: /^(?:h|(?:hour|hr)s?|小时)$/,
  day: /^(?:d|days?|[天日])$/,
  week: /^(?:w|weeks?|周|星期|礼拜)$/,
  month: /^(?:months?|月)$/,
};

const FILLER =
  /^(?:(?:since|from|until|till|on|in|over|the) )+|^(?:自从|[自从到至])|(?:以来|开始|至今|[起内])$/g;
const WHOLE = /^(?:(?<back>last |previous |上个?)|this |[本这]个?)(?<unit>week|month|周|星期|礼拜|月)$/;
const RECENT = new RegExp(
  `^(?:(?:last|past|过去|最近|近) ?)?(?<count>\\d{4}|${COUNT})? ?个?(?<unit>[a-z]+|\\p{Script=Han}+)$`,
  "u",
);

/**
 * The time that someone's words name, looking back from `now`, in its zone. Nothing unless they name just one.
 * A time of day is a span that ends where it starts.
 */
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

function wholeUnit(text: string, now: DateTime): Span | undefined {
  const { back, unit: word } = WHOLE.exec(text)?.groups ?? {};
  const unit = unitOf(word);
  return unit && whole(unit, now.minus({ [unit]: back ? 1 : 0 }));
}

function recent(text: string, now: DateTime): Span | undefined {
  const { count = "1", unit: word } = RECENT.exec(text)?.groups ?? {};
  const unit = unitOf(word);
  // 12月 and 3日 are dates, unless a word such as 最近 comes first.
  if (!unit || /^.{1,2}(?<!个)[月日]$/.test(text)) return undefined;
  return { start: now.minus({ [unit]: countOf(count) }), end: now };
}

function written(text: string, now: DateTime): Span | undefined {
  const instant = createDateReader(orderOf(text) === "dmy" ? "dmy" : "mdy")(text, now.zoneName ?? "utc");
  if (!instant) return undefined;
  const moment = DateTime.fromISO(instant, { zone: now.zone });
  return text.includes(":") ? { start: moment, end: moment } : whole("day", moment);
}

function spoken(text: string, now: DateTime): Span | undefined {
  const found = [english.casual, chinese.casual]
    .flatMap((parser) => parser.parse(text, wallClock(now)))
    .find((result) => result.text.length === text.length);
  if (!found || found.end) return undefined;
  const said = found.start;
  const hasTime = said.isCertain("hour");
  const named = momentOf(said, now, { withTime: hasTime });
  if (!named.isValid) return undefined;
  const moment = named > now ? named.minus(lookBack(said)) : named;
  if (hasTime) return { start: moment, end: moment };
  return whole(said.isCertain("month") && !said.isCertain("day") ? "month" : "day", moment);
}

/** Chrono gives the nearest Monday, or the nearest 9 am. Here it is the latest. */
function lookBack(said: ParsedComponents): object {
  if (said.isCertain("year")) return {};
  if (said.isCertain("month")) return { years: 1 };
  return said.isCertain("weekday") ? { weeks: 1 } : { days: 1 };
}
