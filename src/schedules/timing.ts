import { DateTime, IANAZone } from "luxon";
import ms from "ms";
import { z } from "zod";
import { cronRemedy, isCron, nextTime, timesAnHour } from "../text/cron.ts";
import type { Language } from "../text/language.ts";
import { type ToolContext, ToolError } from "../tools/tool.ts";
import { timeInWords, whenInWords, zonedTime } from "./describe.ts";
import { SCHEDULE_WORDING } from "./wording.ts";

const MOST_AN_HOUR = 12;
const FARTHEST_MS = ms("10y");
/** Node would read BST as Dhaka, CST as Chicago, and Etc/GMT+8 as eight hours behind UTC. */
const ZONE_BY_CITY = /^(?:UTC$|(?!Etc\/)\w+\/)/i;
const LOCAL_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d?:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?$/;

const optional = (description: string) => z.string().trim().max(100).optional().describe(description);

/** The arguments that say when. */
export const timingInput = {
  at: optional("Once, at this date and time on the person's own clock, such as 2030-06-01 10:00."),
  delay: optional("Once, this long from now, such as 20 minutes, 2 hours or 3 days."),
  cron: optional(
    'Repeatedly, as five cron fields on their own clock, such as "0 17 * * 5" for Fridays at 17:00. 1#1 is the first Monday.',
  ),
  timezone: optional("An IANA zone. Give it only if they name a zone or a place."),
};

export type Timing = { [Key in keyof typeof timingInput]?: string };

type Asker = Pick<ToolContext, "user" | "timezone" | "language">;

/** The same timing in words that cannot drift: with its zone, and with a delay as the moment that it leads to. */
export function fixTiming(
  { at, delay, cron, timezone: named }: Timing,
  asker: Asker,
  now = Date.now(),
): Timing {
  if ([at, delay, cron].filter(Boolean).length !== 1)
    throw new ToolError("Give exactly one of at, delay and cron.", "If the person named no time, ask them.");
  const timezone = named || ownZone(asker) || asker.timezone;
  const isOwn = [ownZone(asker), asker.timezone].includes(timezone);
  if (!isOwn && !(ZONE_BY_CITY.test(timezone) && IANAZone.isValidZone(timezone)))
    throw new ToolError(
      `There is no time zone ${timezone} that is named by its city.`,
      "Name one such as Asia/Shanghai or Europe/London, or leave it out.",
    );
  if (cron) return { cron: checkedCron(cron, asker.language), timezone };

  const moment = at ? momentAt(at, timezone) : now + lengthOf(delay ?? "");
  const { refused } = SCHEDULE_WORDING[asker.language];
  if (moment > now + FARTHEST_MS) throw new ToolError(refused.tooFar, refused.tooFarHint);
  const fixed = DateTime.fromMillis(Math.ceil(moment / 1000) * 1000, { zone: timezone });
  // An offset would stand in the way of an edit, so only a time that the clocks repeat has one.
  const offset = fixed.getPossibleOffsets().length > 1 ? "ZZ" : "";
  const format = `yyyy-MM-dd HH:mm${fixed.second ? ":ss" : ""}${offset}`;
  return { at: fixed.toFormat(format, { locale: "en" }), timezone };
}

export type FixedTiming = { cron: string | null; timezone: string; dueAt: Date };

/** Reads what `fixTiming` returned. */
export function readTiming({ at = "", cron, timezone = "UTC" }: Timing, now = Date.now()): FixedTiming {
  const due = cron ? nextTime(cron, timezone, now) : momentAt(at, timezone);
  return { cron: cron ?? null, timezone, dueAt: new Date(due) };
}

export function refusePast({ dueAt, timezone }: FixedTiming, language: Language): void {
  const { refused } = SCHEDULE_WORDING[language];
  const [due, now] = [timeInWords(dueAt, timezone, language), timeInWords(new Date(), timezone, language)];
  if (dueAt.getTime() < Date.now()) throw new ToolError(refused.past(due, now), refused.pastHint);
}

/** Each is found from the one before, just as it will be when that one fires. */
export function nextTimes({ cron, timezone, dueAt }: FixedTiming, count: number): Date[] {
  if (!cron || count === 1) return [dueAt];
  const next = new Date(nextTime(cron, timezone, dueAt.getTime()));
  return [dueAt, ...nextTimes({ cron, timezone, dueAt: next }, count - 1)];
}

/** The lines of a card. */
export function timingFacts(timing: FixedTiming, asker: Asker): Record<string, string> {
  const { language } = asker;
  const { card } = SCHEDULE_WORDING[language];
  const { timezone, cron } = timing;
  const own = ownZone(asker);
  const whose = timezone === own ? "own" : timezone === asker.timezone ? "team" : "named";
  const times = nextTimes(timing, 3).map((time) => timeInWords(time, timezone, language));
  return {
    [card.when]: whenInWords(timing, language),
    [card.zone]: card.zoneIs[whose](timezone),
    ...(cron && { [card.next]: card.list(times) }),
    ...(own && own !== timezone && { [card.ownClock]: zonedTime(timing.dueAt, own, language) }),
  };
}

function ownZone({ user: { timezone } }: Asker): string | undefined {
  return timezone && IANAZone.isValidZone(timezone) ? timezone : undefined;
}

function checkedCron(given: string, language: Language): string {
  const fields = given.split(/\s+/);
  const cron = fields.join(" ");
  const { refused } = SCHEDULE_WORDING[language];
  try {
    if (fields.length !== 5 || !isCron(cron)) throw new Error("No cron.");
    // What cannot be put into words cannot go on a card.
    whenInWords({ cron, timezone: "UTC", dueAt: new Date() }, language);
  } catch {
    throw new ToolError(`cron: ${cronRemedy(cron)}.`, "Correct it and try again.");
  }
  if (fields[2] !== "*" && fields[4] !== "*" && !fields.includes("?"))
    throw new ToolError(
      "cron: with both a day of the month and a weekday, it would run on either.",
      'Give one of them. The first Monday of each month at 09:00 is "0 9 * * 1#1".',
    );
  if (timesAnHour(cron) > MOST_AN_HOUR) throw new ToolError(refused.tooOften, refused.tooOftenHint);
  return cron;
}

/** A time that the clocks skip moves on by the gap. Of one that they repeat, the first counts, unless an offset says. */
function momentAt(at: string, zone: string): number {
  const [, day, time = "", offset] = LOCAL_TIME.exec(at) ?? [];
  const local = DateTime.fromISO(`${day}T${time.replace(/^\d:/, "0$&")}`, { zone });
  const hint = "Write the date and time on the person's own clock, with no offset, such as 2030-06-01 10:00.";
  if (!local.isValid) throw new ToolError(`at: ${at} is no date and time.`, hint);
  // Models put a Z after a local time, which would move it by hours.
  const meant = local
    .getPossibleOffsets()
    .filter((each) => !offset || each.toFormat("ZZ") === offset.replace("Z", "+00:00"));
  if (meant.length === 0)
    throw new ToolError(`at: ${offset} is not the offset of ${zone} at that time.`, hint);
  return Math.min(...meant.map((each) => each.toMillis()));
}

function lengthOf(delay: string): number {
  // The library would take a bare number for milliseconds.
  const length = /[a-z]$/i.test(delay) ? ms(delay as ms.StringValue) : undefined;
  if (length && length > 0) return length;
  throw new ToolError(
    `delay: ${delay} is no length of time.`,
    "Write one number and an English unit, such as 90 minutes.",
  );
}
