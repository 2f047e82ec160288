import type { Language } from "../text/language.ts";
import { nameOf, zonedTime } from "./describe.ts";
import type { Changed, ScheduleAction } from "./manage.ts";
import { SCHEDULE_WORDING } from "./wording.ts";

/** What came of an action, in plain text that holds none of the schedule's own words. */
export function changeInWords(
  changed: Changed,
  id: string,
  action: ScheduleAction,
  language: Language,
): string {
  const say = SCHEDULE_WORDING[language].command;
  if (changed.kind === "missing") return say.missing(id);
  const { state, nextAt, timezone } = changed.schedule;
  const name = nameOf(changed.schedule, language);
  if (changed.kind === "unchanged") return say.unchanged(name, say.state[state]);
  const done = say.changed[action](name);
  return action === "resume" && nextAt ? say.nextDue(done, zonedTime(nextAt, timezone, language)) : done;
}
