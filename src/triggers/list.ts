import type { Db } from "../store/database.ts";
import { activityOf } from "../store/triggers/firings.ts";
import { roomOf, type Trigger } from "./config.ts";

/** A trigger as an admin sees it. It holds no token. */
export interface ListedTrigger extends Pick<Trigger, "name" | "run" | "as" | "quiet" | "perHour"> {
  /** `POST /hooks/NAME`, or what it is `on`. */
  source: string;
  to: string;
  when: string | null;
  /** How many of its runs are still stored, and when it last took an event. */
  runs: number;
  lastAt: Date | null;
}

export async function listTriggers(db: Db, triggers: readonly Trigger[]): Promise<ListedTrigger[]> {
  const activity = await activityOf(
    db,
    triggers.map(({ name }) => name),
  );
  return triggers.map((trigger) => {
    const { name, on, run, as, quiet, perHour, when } = trigger;
    const { runs = 0, lastAt = null } = activity.find((each) => each.trigger === name) ?? {};
    const source = on ?? `POST /hooks/${name}`;
    return {
      name,
      source,
      run,
      to: roomOf(trigger),
      as,
      quiet,
      perHour,
      when: when?.source ?? null,
      runs,
      lastAt,
    };
  });
}
