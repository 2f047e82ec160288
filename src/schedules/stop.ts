import type { User } from "../channel-api/user.ts";
import type { SharedServices } from "../engine/services.ts";
import { isLookUpOutage } from "../gate/people.ts";
import { ADMIN } from "../gate/policy/config.ts";
import { appendAudit } from "../store/audit/append.ts";
import type { Destination } from "../store/destination.ts";
import { insertRun } from "../store/messages.ts";
import { post } from "../store/outbox.ts";
import { SCHEDULE_KEY } from "../store/records/run.ts";
import type { ScheduleRow, StopReason } from "../store/schedules/schema.ts";
import { advanceRow } from "../store/schedules/timers.ts";
import { AS_TYPED } from "../text/composer.ts";
import { plain } from "../text/markdown.ts";
import { nameOf, scheduleCommand } from "./describe.ts";
import { scheduleEvent } from "./manage.ts";
import { destinationFor, placeOf } from "./posting.ts";
import { SCHEDULE_WORDING } from "./wording.ts";

const MOST_ADMINS_TOLD = 10;

type Listener = { user: User; place: Destination; isOwner?: boolean };

/** Stops it and tells whoever can act, in one commit. `alongside` is stored with it. */
export async function stop(
  needs: SharedServices,
  row: ScheduleRow,
  reason: StopReason,
  alongside: Partial<ScheduleRow>,
): Promise<void> {
  const { store, words, log } = needs;
  const { db, queue } = store;
  const topic = `${SCHEDULE_KEY}${row.id} stopped:${row.version}`;
  const listeners = await listenersOf(needs, row, reason, topic);
  await db.transaction(async (tx) => {
    // It stays due until the admins can be listed.
    const fate: Partial<ScheduleRow> = listeners
      ? { state: "stopped", heldSince: null }
      : { state: "active", heldSince: row.heldSince ?? new Date() };
    if (!(await advanceRow(tx, queue, row, { ...alongside, ...fate, stoppedFor: reason })) || !listeners)
      return;
    for (const [index, listener] of listeners.entries()) {
      const { user, place } = listener;
      const message = {
        ...place,
        key: `${topic}:${index}`,
        origin: {},
        user,
        text: nameOf(row, words.language),
        unasked: {},
      };
      const run = await insertRun(tx, message, "control");
      if (run)
        await post(tx, queue, run, [{ kind: "reply", markdown: noticeOf(needs, row, reason, listener) }]);
    }
    await appendAudit(tx, [scheduleEvent(row, "stop", null, reason)]);
    log.warn({ schedule: row.id, reason, told: listeners.length }, "a schedule has stopped");
  });
}

/** Its owner, if they can hear of it and mend it. Else the admins too, or with none its room. Null during an outage. */
async function listenersOf(
  needs: SharedServices,
  { owner, posting, lastStatus }: ScheduleRow,
  reason: StopReason,
  topic: string,
): Promise<Listener[] | null> {
  const { people } = needs;
  const ownPlace =
    reason !== "owner" &&
    placeOf(people, posting.kind === "room" ? { kind: "direct" } : posting, owner, topic);
  const own = ownPlace ? [{ user: owner, place: ownPlace, isOwner: true }] : [];
  if (ownPlace && reason !== "room" && lastStatus !== "undelivered") return own;
  const admins = await adminsBut(needs, owner, topic);
  if (!admins) return null;
  const room = admins.length === 0 && posting.kind === "room" && placeOf(people, posting, owner, topic);
  return [...own, ...admins, ...(room ? [{ user: owner, place: room }] : [])];
}

async function adminsBut(
  { people, log }: SharedServices,
  owner: User,
  topic: string,
): Promise<Listener[] | null> {
  try {
    const { ids } = await people.approversUnder({ approvers: [ADMIN], quorum: 1, rule: null }, [owner.id]);
    return ids.slice(0, MOST_ADMINS_TOLD).flatMap((admin) =>
      people
        .identitiesOf(admin)
        .flatMap((id) => {
          const place = destinationFor(people, id, topic);
          return place ? [{ user: { id, name: people.personOf(id) }, place }] : [];
        })
        .slice(0, 1),
    );
  } catch (err) {
    log.warn({ err }, "could not list the admins, to tell them of a schedule");
    return isLookUpOutage(err) ? null : [];
  }
}

function noticeOf(
  { words, people, conceal }: SharedServices,
  row: ScheduleRow,
  reason: StopReason,
  { place, isOwner }: Listener,
): string {
  const { language } = words;
  const say = SCHEDULE_WORDING[language];
  const composer = people.directoryOn(place.channel)?.composerAt(place.address) ?? AS_TYPED;
  const typed = (action: string): string => words.instruction(scheduleCommand(action, row.id), composer);
  const text = isOwner || row.posting.kind === "room" ? conceal(row.text) : null;
  return words.join(
    plain(say.stopped(nameOf(row, language, text), say.stoppedFor[reason])),
    isOwner ? "" : plain(say.owner(row.owner.name)),
    ["failures", "failed"].includes(reason) && row.lastRunId ? say.lastRun(row.lastRunId) : "",
    say.howToResume(typed("resume"), typed("delete")),
  );
}
