import { createHash } from "node:crypto";
import type { Inbox } from "../channel-api/channel.ts";
import type { Services } from "../engine/services.ts";
import { channelOf } from "../gate/people.ts";
import { AppError } from "../runtime/errors.ts";
import { repeat } from "../runtime/repeat.ts";
import { type Destination, destinationOf } from "../store/destination.ts";
import type { NewRun } from "../store/messages.ts";
import { SCHEDULE_KEY } from "../store/records/run.ts";
import { forgetTallies, raiseTally } from "../store/tally.ts";
import { dueTimes, nextTime } from "../text/cron.ts";
import { type Schedule, userOf } from "./schedule.ts";

type Scheduling = Pick<Services, "store" | "people" | "policy" | "timezone" | "log">;

/** Until `dueAt` it has nothing to do. */
type Ticker = { dueAt: number; tick(): Promise<void> };

const TICK_MS = 1_000;
/** After an outage, how many missed times of one schedule are made up for, and from how far back. */
const MOST_MISSED = 10;
const OLDEST_MISSED_MS = 7 * 86_400_000;

/**
 * Turns each due time into a message from the named person. Its key is the schedule and the time,
 * so however many replicas and restarts send it, the inbox keeps one. Returns a function that stops it.
 */
export function startSchedules(
  services: Scheduling,
  inbox: Inbox,
  schedules: readonly Schedule[],
): () => Promise<void> {
  const tickers = schedules.map((schedule) => ticker(services, inbox, schedule));
  let tidied = false;
  const tickAll = async (): Promise<void> => {
    // One that is taken out and put back must not make up for the time between.
    if (!tidied)
      await forgetTallies(
        services.store.db,
        SCHEDULE_KEY,
        schedules.map((schedule) => nameOf(schedule, services.timezone)),
      );
    tidied = true;
    const now = Date.now();
    await Promise.all(tickers.filter(({ dueAt }) => dueAt <= now).map(({ tick }) => tick()));
  };
  return repeat(TICK_MS, tickAll, services.log, "could not start a scheduled run yet");
}

function ticker(
  { store, people, policy, timezone, log }: Scheduling,
  inbox: Inbox,
  schedule: Schedule,
): Ticker {
  const { cron, run: text, to, timezone: zone = timezone, quiet } = schedule;
  const channel = channelOf(to);
  const placeFor = (topic: string) => destinationOf(people.directoryOf(to), to, topic);
  if (!placeFor("")) {
    const remedy = `Configure ${channel}, and name one of its channels, groups or people by id.`;
    throw new AppError("config_invalid", `The schedule "${cron}" cannot post to ${to}. ${remedy}`);
  }
  const user = userOf(schedule, channel, policy.people);
  const name = nameOf(schedule, timezone);
  let reached: number | undefined;

  const self = { dueAt: 0, tick };
  return self;

  async function tick(): Promise<void> {
    const now = Date.now();
    // A new schedule starts from now. A known one goes on from the last time that any replica sent.
    reached ??= Math.max(await raiseTally(store.db, name, 0, now), now - OLDEST_MISSED_MS);
    const due = dueTimes(cron, zone, reached, now, MOST_MISSED + 1);
    if (due.length > MOST_MISSED)
      log.warn({ cron, to }, `more than ${MOST_MISSED} runs were missed; the older ones are skipped`);
    for (const time of due.slice(-MOST_MISSED)) {
      const key = `${name} ${new Date(time).toISOString()}`;
      const place = placeFor(key);
      const run: Omit<NewRun, keyof Destination> = {
        key,
        origin: {},
        user,
        text,
        unasked: { quiet, mayControl: true },
      };
      if (place) await inbox.message({ ...place, ...run });
      await raiseTally(store.db, name, time, time);
    }
    reached = Math.max(reached, now);
    self.dueAt = nextTime(cron, zone, reached);
  }
}

function nameOf({ cron, run, to, as, timezone }: Schedule, defaultZone: string): string {
  const digest = createHash("sha256").update(JSON.stringify([cron, timezone ?? defaultZone, run, to, as]));
  return SCHEDULE_KEY + digest.digest("hex").slice(0, 16);
}
