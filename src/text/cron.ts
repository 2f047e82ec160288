import { type CronExpression, CronExpressionParser } from "cron-parser";
import { DateTime, IANAZone } from "luxon";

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
  const zone = IANAZone.create(timezone);
  const onClock = CronExpressionParser.parse(cron, { tz: "UTC" });
  // The library would skip a day where a clock changes by other than an hour, so it only counts the times on the clock.
  if (onClock.fields.hour.values.length < 24)
    for (let time = after; ; yield time) time = nextOnClock(onClock, zone, time);

  // What is due in every hour goes on through a repeated one. The library gets that right if it starts well before it.
  const [before, since] = offsetsAround(zone, after);
  const currentDate = new Date(before === since ? after : after - 2 * CLOCK_CHANGE_MS);
  const times = CronExpressionParser.parse(cron, { tz: timezone, currentDate });
  for (;;) {
    const time = times.next().getTime();
    if (time > after) yield time;
  }
}

/** A skipped time moves on by the gap, and so may come after one that is later on the clock. */
function nextOnClock(onClock: CronExpression, zone: IANAZone, after: number): number {
  onClock.reset(new Date(after + Math.min(...offsetsAround(zone, after))));
  for (let first = Number.POSITIVE_INFINITY; ; ) {
    const shown = onClock.next().getTime();
    const time = firstShowing(shown, zone);
    if (time > after) first = Math.min(first, time);
    if (time > after && shown >= first + Math.max(...offsetsAround(zone, first))) return first;
  }
}

/** When a zone's clocks first show a date and time, which is given as if it were UTC. */
function firstShowing(shown: number, zone: IANAZone): number {
  const local = DateTime.fromMillis(shown, { zone: "UTC" }).setZone(zone, { keepLocalTime: true });
  return Math.min(...local.getPossibleOffsets().map((each) => each.toMillis()));
}

function offsetsAround(zone: IANAZone, time: number): number[] {
  return [time - CLOCK_CHANGE_MS, time + CLOCK_CHANGE_MS].map((each) => zone.offset(each) * 60_000);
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
  return onAnyDay !== cron && isCron(onAnyDay)
    ? "that month has no such day, so this would never run; choose another day, or L for the month's last"
    : CRON_REMEDY;
}
