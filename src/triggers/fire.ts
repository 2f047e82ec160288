import type { Events } from "../plugins/events.ts";
import { createLanes } from "../runtime/concurrency.ts";
import { AppError, hasCode, messageOf } from "../runtime/errors.ts";
import { lockTrigger, openFiring } from "../store/triggers/firings.ts";
import { type Begun, begin } from "./begin.ts";
import { askerOf, type Trigger } from "./config.ts";
import type { TriggerNeeds } from "./needs.ts";
import { type Arrival, occurrenceOf } from "./occurrence.ts";
import { noteRepeat } from "./repeats.ts";

export type Fired = Begun | { status: "repeat"; count: number } | { status: "ignored" };

/**
 * Resolves after the commit. One whose sender `hasLeft` while it waited is dropped, since that sender tries again.
 *
 * @throws `trigger_unfit`, which will not pass, or `overloaded`.
 */
export type Fire = (trigger: Trigger, arrival: Arrival, hasLeft?: () => boolean) => Promise<Fired>;

/** Any more are left for their sender to send again, since each takes memory. */
const MOST_UNSTORED = 5_000;
/** A sender that leaves sooner has not timed out, and never meant to wait for its answer. */
const SHORT_WAIT_MS = 3_000;

/** `services` is asked for late, because the plugins that emit events are set up first. */
export function createFire(services: () => TriggerNeeds): Fire {
  // They would only wait for the trigger's lock, each on a connection of its own.
  const inLane = createLanes();
  let unstored = 0;
  return async (trigger, arrival, hasLeft) => {
    if (unstored >= MOST_UNSTORED)
      throw new AppError("overloaded", "Events arrive faster than they can be stored.", { retryable: true });
    unstored += 1;
    const since = Date.now();
    try {
      return await inLane(trigger.name, async () =>
        Date.now() - since > SHORT_WAIT_MS && hasLeft?.()
          ? { status: "ignored" }
          : fire(services(), trigger, arrival),
      );
    } finally {
      unstored -= 1;
    }
  };
}

async function fire(needs: TriggerNeeds, trigger: Trigger, arrival: Arrival): Promise<Fired> {
  const occurrence = await occurrenceOf(needs, trigger, arrival);
  if (!occurrence) return { status: "ignored" };
  return needs.store.db.transaction(async (tx) => {
    await lockTrigger(tx, trigger.name);
    const firing = await openFiring(tx, trigger.name, occurrence.key, trigger.window);
    // A quiet run that found nothing has no thread to show a change in, and this may be what it was waiting for.
    if (!firing || (firing.isSilent && firing.latest.digest !== occurrence.digest))
      return begin(needs, tx, trigger, occurrence);
    // A hook's every copy is counted, but a platform's own redelivery is no news.
    if (trigger.on && firing.seen.includes(occurrence.id ?? "")) return { status: "duplicate" };
    return { status: "repeat", count: await noteRepeat(needs, tx, firing, occurrence) };
  });
}

/** Hands each of the plugins' events to the triggers that are `on` its source. */
export function createEvents(services: () => TriggerNeeds, triggers: readonly Trigger[], fire: Fire): Events {
  return {
    isWatched: (source) => triggers.some(({ on }) => on === source),
    async emit({ source, readers, ...arrival }) {
      const { people, policy, conceal, log } = services();
      for (const trigger of triggers.filter(({ on }) => on === source)) {
        const skip = (why: string): void =>
          log.warn({ trigger: trigger.name, why }, "an event was passed over");
        const { id } = askerOf(trigger, policy);
        if (readers && !(await people.holds(id, readers))) skip(`${trigger.as} may not read ${source}.`);
        else
          await fire(trigger, arrival).catch((error: unknown) =>
            hasCode(error, "trigger_unfit") ? skip(conceal(messageOf(error))) : Promise.reject(error),
          );
      }
    },
  };
}
