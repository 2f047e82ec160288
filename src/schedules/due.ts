import type { SharedServices } from "../engine/services.ts";
import { channelOf } from "../gate/people.ts";
import { AppError, messageOf } from "../runtime/errors.ts";
import { findRuns } from "../store/console/runs.ts";
import type { Db } from "../store/database.ts";
import type { Destination } from "../store/destination.ts";
import { insertRun, type NewRun, type RunRef } from "../store/messages.ts";
import { post } from "../store/outbox.ts";
import { type RunEnd, type RunStatus, SCHEDULE_KEY } from "../store/records/run.ts";
import { isUnsettled, lockSchedule } from "../store/schedules/rows.ts";
import type { ScheduleRow, StopReason } from "../store/schedules/schema.ts";
import { advanceRow, scheduleOfTimer } from "../store/schedules/timers.ts";
import { nextTime } from "../text/cron.ts";
import { plain } from "../text/markdown.ts";
import { nameOf, zonedTime } from "./describe.ts";
import { mayReadRoom, placeOf } from "./posting.ts";
import { commandIn, isGone } from "./request.ts";
import { stop } from "./stop.ts";
import { SCHEDULE_WORDING } from "./wording.ts";

const MOST_FAILURES = 3;
const FAILED: RunStatus[] = ["failed", "refused", "undelivered"];
const WORKED: RunStatus[] = ["answered", "silent"];
const LATE_MS = 2 * 60_000;
/** Until then, another server may have the platform that this one lacks. */
const NO_PLATFORM_MS = 86_400_000;

/** `answer` ends the run as it is stored, with no model and no skill. */
type Firing = { kind: "fire"; place: Destination; answer?: { end: RunEnd; markdown: string } };

type Move = Firing | { kind: "stop"; reason: StopReason } | { kind: "hold"; why: string } | { kind: "wait" };

/** Learns how the last run went, and does what is due. Whatever it decides is one commit, on the row as it was read. */
export async function onScheduleDue(needs: SharedServices, timer: string): Promise<void> {
  const { db, queue } = needs.store;
  const stored = await scheduleOfTimer(db, timer);
  if (!stored) return;
  const result = await lastResult(db, stored);
  const row = { ...stored, ...result };
  const move = await nextMove(needs, row);
  if (move.kind === "stop") return stop(needs, row, move.reason, result);
  if (move.kind === "fire") return fire(needs, row, move, result);
  if (move.kind === "hold")
    needs.log.warn({ schedule: row.id, why: move.why }, "a schedule is due, and must wait");
  const held = move.kind === "hold" && { heldSince: row.heldSince ?? new Date() };
  await db.transaction((tx) => advanceRow(tx, queue, row, { ...result, ...held }));
}

/** Nothing, until the last run has settled. One that has not by the next time counts neither way. */
async function lastResult(
  db: Db,
  { lastRunId, lastStatus, failures }: ScheduleRow,
): Promise<Partial<ScheduleRow>> {
  if (!lastRunId || lastStatus || (await isUnsettled(db, lastRunId))) return {};
  const [run] = await findRuns(db, { owners: null, id: lastRunId }, 1);
  if (!run) return { lastAt: null, lastRunId: null };
  const { status } = run;
  return {
    lastStatus: status,
    failures: WORKED.includes(status) ? 0 : failures + Number(FAILED.includes(status)),
  };
}

async function nextMove(needs: SharedServices, row: ScheduleRow): Promise<Move> {
  const { people, words } = needs;
  const { owner, posting, heldSince } = row;
  if (row.state === "done" && row.lastStatus && FAILED.includes(row.lastStatus))
    return { kind: "stop", reason: "failed" };
  if (row.state !== "active") return { kind: "wait" };
  if (row.stoppedFor) return { kind: "stop", reason: row.stoppedFor };
  if (row.failures >= MOST_FAILURES) return { kind: "stop", reason: "failures" };
  if (row.dueAt.getTime() > Date.now()) return { kind: "wait" };

  const isClient = channelOf(owner.id) === "client";
  if (isClient && !needs.clientIds.includes(owner.id)) return { kind: "stop", reason: "owner" };
  const place = placeOf(people, posting, owner, keyOf(row));
  // Without its platform, nobody could say that the owner has left.
  if (!place || !(isClient || people.directoryOf(owner.id))) {
    const isGivenUp = heldSince && Date.now() - heldSince.getTime() > NO_PLATFORM_MS;
    return isGivenUp
      ? { kind: "stop", reason: "room" }
      : { kind: "hold", why: "Its platform is not set up here." };
  }
  const refusing = (why: string): Firing => {
    const markdown = plain(SCHEDULE_WORDING[words.language].notRun(nameOf(row, words.language), why));
    return { kind: "fire", place, answer: { end: "refused", markdown } };
  };
  try {
    const { barred, unconfirmed } = await people.admit(owner, true);
    if (barred) return { kind: "stop", reason: "owner" };
    if (unconfirmed)
      return { kind: "hold", why: "Its platform cannot say whether its owner is still there." };
    if (posting.kind === "room" && !(await mayReadRoom(people, owner, place)))
      return { kind: "stop", reason: "room" };
  } catch (error) {
    const why = needs.conceal(messageOf(error));
    // A missing permission lasts until someone hears of it.
    const passes = error instanceof AppError && error.retryable && error.obstacle !== "permission";
    return passes ? { kind: "hold", why } : refusing(words.policy.lookupFailed(why));
  }
  if (row.kind === "reminder")
    return { kind: "fire", place, answer: { end: "answered", markdown: reminderOf(needs, row) } };
  // The run would take it for a sentence, or answer with the help, and never count as failed.
  if (isGone(needs, row.text))
    return refusing(SCHEDULE_WORDING[words.language].refused.unknown(commandIn(needs, row.text)?.name ?? ""));
  return { kind: "fire", place };
}

async function fire(
  { store: { db, queue } }: SharedServices,
  row: ScheduleRow,
  { place, answer }: Firing,
  result: Partial<ScheduleRow>,
): Promise<void> {
  const { id, version, owner: user, text, quiet, cron, timezone } = row;
  const message: NewRun = { ...place, key: keyOf(row), origin: {}, user, text, unasked: { quiet } };
  // From now, so that the times missed in an outage make one run and no pile.
  const next: Partial<ScheduleRow> = cron
    ? { dueAt: new Date(nextTime(cron, timezone, Date.now())) }
    : { state: "done" };
  const start = (tx: Db, run: RunRef): Promise<void> =>
    answer
      ? post(tx, queue, run, [{ kind: "reply", markdown: answer.markdown }])
      : queue.enqueue(tx, "advance", run);
  await db.transaction(async (tx) => {
    if ((await lockSchedule(tx, id))?.version !== version) return;
    const run = await insertRun(tx, message, answer?.end ?? null);
    if (run) await start(tx, run);
    const last = run && { lastAt: new Date(), lastRunId: run.id, lastStatus: null };
    await advanceRow(tx, queue, row, { ...result, ...next, ...last, heldSince: null });
  });
}

/** With the version, since one that happens once keeps its time when it is resumed. */
function keyOf({ id, dueAt, version }: ScheduleRow): string {
  return `${SCHEDULE_KEY}${id} ${dueAt.toISOString()} ${version}`;
}

function reminderOf({ words: { language }, redact }: SharedServices, row: ScheduleRow): string {
  const say = SCHEDULE_WORDING[language];
  const { text, dueAt, timezone, posting } = row;
  return [
    say.reminder(plain(redact(text))),
    Date.now() - dueAt.getTime() > LATE_MS && plain(say.late(zonedTime(dueAt, timezone, language))),
    posting.kind === "direct" && posting.link && `[${say.link}](<${posting.link}>)`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
