import type { ParsedComponents } from "chrono-node";
import { DateTime } from "luxon";

/** From `start` up to, but without, `end`. */
export interface Span {
  start: DateTime;
  end: DateTime;
}

const COUNTS = [
  ["a", "one", "一"],
  ["two", "两", "二"],
  ["three", "三"],
  ["four", "四"],
  ["five", "五"],
  ["six", "六"],
  ["seven", "七"],
  ["eight", "八"],
  ["nine", "九"],
  ["ten", "十"],
  ["eleven", "十一"],
  ["twelve", "十二"],
];

/** A small number in digits, English or Chinese, as a group of a pattern. */
export const COUNT = `(\\d{1,3}|${COUNTS.flat().reverse().join("|")})`;

export function countOf(word: string): number {
  return COUNTS.findIndex((names) => names.includes(word.toLowerCase())) + 1 || Number(word);
}

/** The day, week, month, quarter or year that a moment is in. A week begins on Monday. */
export function whole<Unit extends "minute" | "hour" | "day" | "week" | "month" | "quarter" | "year">(
  unit: Unit,
  moment: DateTime,
): Span & { unit: Unit } {
  const start = moment.startOf(unit);
  return { unit, start, end: start.plus({ [unit]: 1 }).startOf(unit) };
}

/** Chrono counts in the machine's zone, so it is given the asker's wall clock as a local one. */
export function wallClock({ year, month, day, hour, minute }: DateTime): Date {
  return new Date(year, month - 1, day, hour, minute);
}

/** The day that chrono read, in the zone of `now`. It may be invalid. */
export function momentOf(said: ParsedComponents, { zone }: DateTime, { withTime = false } = {}): DateTime {
  const [year, month, day, hour, minute] = (["year", "month", "day", "hour", "minute"] as const).map(
    (unit) => said.get(unit) ?? undefined,
  );
  return DateTime.fromObject({ year, month, day, ...(withTime && { hour, minute }) }, { zone });
}
