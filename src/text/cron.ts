import { CronExpressionParser } from "cron-parser";
import { IANAZone } from "luxon";

const CLOCK_CHANGE_MS = 2 * 3_600_000;
export const CRON_REMEDY = 'write five fields in quotes, such as "0 17 * * 5" for Fridays at 17:00';

/** The first due time that is later than `after`. */
export function nextTime(cron: string, timezone: string, after: number): number {
  return timesAfter(cron, timezone, after).next().value;
}

/** The last `most` due times in (`after`, `until`], oldest first. */
export function dueTimes(
  cron: string,
  timezone: string,
  after: number,
  until: number,
  most: number,
): number[] {
  const due: number[] = [];
  for (const time of timesAfter(cron, timezone, after)) {
    if (time > until) break;
    if (due.push(time) > most) due.shift();
  }
  return due;
}

function* timesAfter(cron: string, timezone: string, after: number): Generator<number, never> {
  // The library meets a clock change exactly once only if it starts well before it.
  const zone = IANAZone.create(timezone);
  const from =
    zone.offset(after - CLOCK_CHANGE_MS) === zone.offset(after + CLOCK_CHANGE_MS)
      ? after
      : after - 2 * CLOCK_CHANGE_MS;
  const times = CronExpressionParser.parse(cron, { tz: timezone, currentDate: new Date(from) });
  for (;;) {
    const time = times.next().getTime();
    if (time > after) yield time;
  }
}

/** In an hour in which it is due at all. */
export function timesAnHour(cron: string): number {
  const { second, minute } = CronExpressionParser.parse(cron).fields;
  return second.values.length * minute.values.length;
}

export function isCron(cron: string): boolean {
  try {
    CronExpressionParser.parse(cron).next();
    // With fewer fields the library would assume the rest, and with H it would pick a time of its own.
    return (cron.startsWith("@") || cron.split(/\s+/).length >= 5) && !/(^|[\s,])H/.test(cron);
  } catch {
    return false;
  }
}

export function cronRemedy(cron: string): string {
  const onAnyDay = cron.replace(/\s(?:30|31|30[,-]31)(?=(?:\s+\S+){2}$)/, " *");
  return isCron(onAnyDay)
    ? "that month has no such day, so this would never run; choose another day, or L for the month's last"
    : CRON_REMEDY;
}
