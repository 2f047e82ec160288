import type { User } from "../channel-api/user.ts";
import type { SharedServices } from "../engine/services.ts";
import { appendAudit } from "../store/audit/append.ts";
import type { AuditEvent } from "../store/audit/event.ts";
import { findRuns } from "../store/console/runs.ts";
import type { Db } from "../store/database.ts";
import type { RunStatus } from "../store/records/run.ts";
import {
  deleteRow,
  insertRow,
  lockSchedule,
  type NewSchedule,
  schedulesOf,
} from "../store/schedules/rows.ts";
import type { ScheduleRow, ScheduleState, StopReason } from "../store/schedules/schema.ts";
import { advanceRow, arm } from "../store/schedules/timers.ts";
import { nextTime } from "../text/cron.ts";
import type { Language } from "../text/language.ts";
import { postingInWords, whenInWords } from "./describe.ts";
import { SCHEDULE_WORDING } from "./wording.ts";

export type ManageNeeds = Pick<SharedServices, "store" | "people" | "words" | "conceal">;

/** A verified user, and whether they are an admin as of now. */
export type Manager = { user: User; admin: boolean };

export const SCHEDULE_ACTIONS = ["pause", "resume", "delete"] as const;
export type ScheduleAction = (typeof SCHEDULE_ACTIONS)[number];

/** Every string is plain text. */
export interface ScheduleEntry {
  id: string;
  kind: ScheduleRow["kind"];
  /** Null for someone else's, unless it posts in a room. */
  text: string | null;
  quiet: boolean;
  /** In words, such as "At 17:00, only on Friday". */
  when: string;
  timezone: string;
  /** In words, such as "By direct message". */
  where: string;
  /** As the config names it, if it posts in one. */
  room: string | null;
  owner: Pick<User, "id" | "name">;
  own: boolean;
  state: ScheduleState;
  /** `why` is a clause, such as "it failed three times in a row". */
  stopped: { reason: StopReason; why: string } | null;
  /** Only while it is active. */
  nextAt: Date | null;
  /** Retention may have removed the run. */
  last: { at: Date; status: RunStatus; runId: string } | null;
  /** What may be done to it as it stands. */
  actions: ScheduleAction[];
}

/** `missing` also answers for someone else's, so that ids tell nothing. `unchanged` if its state rules the action out. */
export type Changed = { kind: "missing" } | { kind: "changed" | "unchanged"; schedule: ScheduleEntry };

const ACTIONS_IN: Record<ScheduleState, ScheduleAction[]> = {
  active: ["pause", "delete"],
  paused: ["resume", "delete"],
  stopped: ["resume", "delete"],
  done: ["delete"],
};

/** Their own, or with `everyone` an admin's view of all. Stopped ones come first, then the soonest, then finished ones. */
export async function listSchedules(
  needs: ManageNeeds,
  by: Manager,
  { everyone = false, skip = 0, most = 200, language = needs.words.language } = {},
): Promise<{ schedules: ScheduleEntry[]; total: number }> {
  const { db } = needs.store;
  const owners = everyone && by.admin ? null : needs.people.identitiesOf(by.user.id);
  const { rows, total } = await schedulesOf(db, owners, skip, most);
  const schedules: ScheduleEntry[] = [];
  for (const row of rows) schedules.push(await entryOf(needs, db, row, by.user, language));
  return { schedules, total };
}

/** Stores it with its timer, once for its key. Null if its owner is at the limit. */
export function addSchedule(
  { store, people, limits }: Pick<SharedServices, "store" | "people" | "limits">,
  schedule: NewSchedule,
  runId?: string,
): Promise<ScheduleRow | null> {
  return store.db.transaction(async (tx) => {
    const added = await insertRow(tx, schedule, people.identitiesOf(schedule.owner.id), limits.schedules);
    if (added?.isNew) {
      await arm(tx, store.queue, added.row);
      await appendAudit(tx, [{ ...scheduleEvent(added.row, "create", schedule.owner.id), runId }]);
    }
    return added?.row ?? null;
  });
}

/** For its owner or an admin. A resumed one goes on from now. Pass `tx` to commit it with something else. */
export function changeSchedule(
  needs: ManageNeeds,
  by: Manager,
  id: string,
  action: ScheduleAction,
  {
    tx: outer,
    runId,
    language = needs.words.language,
  }: { tx?: Db; runId?: string; language?: Language } = {},
): Promise<Changed> {
  const { store, people } = needs;
  const change = async (tx: Db): Promise<Changed> => {
    const row = await lockSchedule(tx, id);
    if (!row || !(by.admin || people.isAmong(by.user.id, [row.ownerId]))) return { kind: "missing" };
    const entry = (of: ScheduleRow): Promise<ScheduleEntry> => entryOf(needs, tx, of, by.user, language);
    if (!ACTIONS_IN[row.state].includes(action)) return { kind: "unchanged", schedule: await entry(row) };
    if (action === "delete") await deleteRow(tx, id);
    const changed =
      action !== "delete" &&
      (await advanceRow(tx, store.queue, row, action === "pause" ? { state: "paused" } : resumed(row)));
    const schedule = await entry(changed || row);
    await appendAudit(tx, [{ ...scheduleEvent(row, action, by.user.id), runId }]);
    return { kind: "changed", schedule };
  };
  return outer ? change(outer) : store.db.transaction(change);
}

/** It never holds the schedule's words, which may be private. */
export function scheduleEvent(
  { id, kind, ownerId }: ScheduleRow,
  action: ScheduleAction | "create" | "stop",
  actor: string | null,
  reason?: StopReason,
): AuditEvent {
  return {
    event: "schedule",
    actor,
    details: { action, id, kind, owner: ownerId, ...(reason && { reason }) },
  };
}

/** One that happens once keeps its time, and so runs at once if that has passed. */
function resumed({ cron, timezone, dueAt }: ScheduleRow): Partial<ScheduleRow> {
  const next = cron ? new Date(nextTime(cron, timezone, Date.now())) : dueAt;
  return { state: "active", stoppedFor: null, heldSince: null, failures: 0, dueAt: next };
}

export async function entryOf(
  { people, conceal }: ManageNeeds,
  db: Db,
  row: ScheduleRow,
  reader: User,
  language: Language,
): Promise<ScheduleEntry> {
  const { id, kind, quiet, timezone, posting, owner, state, stoppedFor, lastAt, lastRunId } = row;
  const own = people.isAmong(reader.id, [owner.id]);
  const status =
    row.lastStatus ?? (lastRunId && (await findRuns(db, { owners: null, id: lastRunId }, 1))[0]?.status);
  return {
    ...{ id, kind, quiet, timezone, own, state },
    text: own || posting.kind === "room" ? conceal(row.text) : null,
    when: whenInWords(row, language),
    where: postingInWords(posting, language),
    room: posting.kind === "room" ? posting.room : null,
    owner: { id: owner.id, name: owner.name },
    stopped:
      state === "stopped" && stoppedFor
        ? { reason: stoppedFor, why: SCHEDULE_WORDING[language].stoppedFor[stoppedFor] }
        : null,
    nextAt: state === "active" ? row.dueAt : null,
    last: lastAt && lastRunId && status ? { at: lastAt, status, runId: lastRunId } : null,
    actions: ACTIONS_IN[state],
  };
}
