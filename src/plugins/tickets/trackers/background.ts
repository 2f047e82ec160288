import { and, eq, isNotNull, lt, notInArray, or, sql } from "drizzle-orm";
import { pause } from "../../../runtime/abort.ts";
import { hasCode } from "../../../runtime/errors.ts";
import type { Events } from "../../events.ts";
import type { Desk } from "../desk.ts";
import { tickets } from "../schema.ts";
import { sourceOf, type TrackerSettings } from "./config.ts";
import { trackerSyncs } from "./schema.ts";
import { sync } from "./sync.ts";
import { announce, endOtherWatches, keepWatch } from "./watch/announce.ts";

/** Also how soon a pull goes on that a dead replica or a report has left. */
const LOOK_EVERY_MS = 10_000;

export const SYNC_PATIENCE_MS = 90_000;

/** Pulls each tracker whenever it is older than its `every`, and tells triggers, until `signal` fires. Never throws. */
export async function keepInStep(desk: Desk, events: Events, signal: AbortSignal): Promise<void> {
  const watched = desk.trackers.filter((each) => events.isWatched(sourceOf(each))).map(({ name }) => name);
  await endOtherWatches(desk.db, watched).catch((err: unknown) =>
    desk.log.warn({ err }, "could not stop watching the trackers that no trigger is on"),
  );
  await Promise.all(
    desk.trackers.map((each) => follow(desk, each, watched.includes(each.name) ? events : null, signal)),
  );
}

async function follow(
  desk: Desk,
  settings: TrackerSettings,
  events: Events | null,
  signal: AbortSignal,
): Promise<void> {
  const { db, log } = desk;
  const { name, every } = settings;
  let hasFailed = false;
  const pullIfDue = async (): Promise<void> => {
    // Triggers fire only after a watch's first pull, so that one does not wait for its turn.
    const isNewWatch = events !== null && !(await keepWatch(db, name));
    const maxAgeMs = isNewWatch && !hasFailed ? 0 : every;
    await sync(desk, settings, {
      signal,
      patienceMs: SYNC_PATIENCE_MS,
      maxAgeMs,
      comments: true,
      yields: true,
    });
  };
  const warn = (message: string) => (err: unknown) => {
    hasFailed = true;
    if (!signal.aborted && !hasCode(err, "tracker_failed_before")) log.warn({ err, tracker: name }, message);
  };
  while (!signal.aborted) {
    await pullIfDue().catch(warn("could not pull from a tracker"));
    if (events)
      await announce(db, events, settings, signal).catch(warn("could not start a tracker's triggers"));
    await pause(Math.min(every, LOOK_EVERY_MS), signal);
  }
}

/** Erases the tickets that have long been gone, with those of trackers that have left the config. */
export async function eraseGone({ db, trackers }: Desk, olderThanMs: number): Promise<void> {
  const names = trackers.map(({ name }) => name);
  // One that comes back is then pulled from the start.
  await db.update(trackerSyncs).set({ sweptAt: null }).where(notInArray(trackerSyncs.name, names));
  await db
    .delete(tickets)
    .where(
      and(
        isNotNull(tickets.tracker),
        or(eq(tickets.hidden, "gone"), notInArray(tickets.tracker, names)),
        lt(tickets.seenAt, sql`now() - ${olderThanMs}::float8 * interval '1 ms'`),
      ),
    );
}
