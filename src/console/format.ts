import type { Language } from "../text/language.ts";

export interface Format {
  moment(at: string): string;
  /** With its year, and in `zone` if it has one of its own. */
  dated(at: string, zone?: string): string;
  clock(at: string): string;
  hour(at: string): string;
  day(at: string): string;
  number(value: number): string;
  compact(value: number): string;
  duration(ms: number | null): string;
  size(bytes: number): string;
}

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
] as const;

const SIZES = [
  ["MB", 1024 ** 2],
  ["KB", 1024],
] as const;

/** Times are in the bot's zone, so that they agree with those on its cards. */
export function formatFor(language: Language, timeZone: string | undefined): Format {
  const time = (options: Intl.DateTimeFormatOptions, zone = timeZone): ((at: string) => string) => {
    const formatter = new Intl.DateTimeFormat(language, { ...options, timeZone: zone, hourCycle: "h23" });
    return (at) => formatter.format(new Date(at));
  };
  const day = { month: "short", day: "numeric" } as const;
  const hour = { hour: "2-digit", minute: "2-digit" } as const;
  return {
    moment: time({ ...day, ...hour }),
    dated: (at, zone) => time({ year: "numeric", ...day, ...hour }, zone)(at),
    clock: time({ ...hour, second: "2-digit" }),
    hour: time(hour),
    day: time(day),
    number: (value) => value.toLocaleString(language),
    compact: (value) => value.toLocaleString(language, { notation: "compact" }),
    size(bytes) {
      const [unit, size] = SIZES.find(([, size]) => bytes >= size) ?? ["B", 1];
      return `${(bytes / size).toLocaleString(language, { maximumFractionDigits: 1 })} ${unit}`;
    },
    duration(ms) {
      if (ms === null) return "–";
      const [unit, size] = UNITS.find(([, size]) => ms >= size) ?? [ms === 0 ? "second" : "millisecond", 1];
      return (ms / size).toLocaleString(language, { style: "unit", unit, maximumFractionDigits: 1 });
    },
  };
}
