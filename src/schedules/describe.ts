import cronstrue from "cronstrue/i18n.js";
import { DateTime } from "luxon";
import type { Posting, ScheduleRow } from "../store/schedules/schema.ts";
import { clip } from "../text/clip.ts";
import type { Language } from "../text/language.ts";
import { oneLine } from "../text/visible.ts";
import { SCHEDULE_WORDING } from "./wording.ts";

const LOCALES: Record<Language, string> = { en: "en", zh: "zh_CN" };
const LONGEST_QUOTED = 200;
const TIME_FORMATS: Record<Language, string> = { en: "ccc d MMM yyyy HH:mm", zh: "yyyy年M月d日 ccc HH:mm" };

/** With its weekday, which is what people check. The zone is said beside it. */
export function timeInWords(time: Date, zone: string, language: Language): string {
  return DateTime.fromJSDate(time, { zone }).toFormat(TIME_FORMATS[language], { locale: language });
}

export function whenInWords(
  { cron, dueAt, timezone }: Pick<ScheduleRow, "cron" | "dueAt" | "timezone">,
  language: Language,
): string {
  const say = SCHEDULE_WORDING[language];
  if (!cron) return say.once(timeInWords(dueAt, timezone, language));
  // Without `verbose`, a daily one reads as a bare "At 09:00".
  const verbose = !cron.startsWith("*");
  return say.repeating(
    cronstrue.toString(cron, { locale: LOCALES[language], use24HourTimeFormat: true, verbose }),
  );
}

export function postingInWords(posting: Posting, language: Language): string {
  const say = SCHEDULE_WORDING[language].posting;
  return posting.kind === "room" ? say.room(posting.room) : say[posting.kind];
}

/** For where no card or list names the zone. */
export function zonedTime(time: Date, zone: string, language: Language): string {
  return `${timeInWords(time, zone, language)} (${zone})`;
}

/** Such as "Reminder K7Q2MX", followed by the start of its words if those are given. */
export function nameOf(
  { kind, id }: Pick<ScheduleRow, "kind" | "id">,
  language: Language,
  text?: string | null,
): string {
  const name = `${SCHEDULE_WORDING[language].kind[kind]} ${id}`;
  return text ? `${name} (${briefly(text)})` : name;
}

export function briefly(text: string): string {
  return clip(oneLine(text), LONGEST_QUOTED);
}

export function scheduleCommand(...words: (string | number)[]): string {
  return ["/schedules", ...words].filter(Boolean).join(" ");
}
