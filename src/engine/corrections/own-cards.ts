import {
  approvalOf,
  type Call,
  isQueuedBehind,
  openWaitOf,
  planOf,
  type Run,
} from "../../store/records/run.ts";
import { isMidway, type Wait } from "../../store/records/wait.ts";

/**
 * `sent` if the wait holds a write that has gone out, so that ending it calls nothing off.
 * A `queued` one only follows such a write, and borrows its wait.
 */
export type OwnCard = Wait & { sent?: true; queued?: true };

/**
 * The asker's changes, among these runs, that they may have had in mind as they wrote: those that wait for approval,
 * are held by a pause or are under way, and those that have gone on only since. So one that is approved during a
 * correction is not lost sight of.
 */
export function ownCards(run: Run, others: readonly Run[]): OwnCard[] {
  return ownRuns(run, others)
    .flatMap(({ calls }) =>
      calls.flatMap((call) => holdOnSent(call) ?? holdInQueue(run, call, calls) ?? lastHoldOn(call) ?? []),
    )
    .filter((wait) => outlasts(wait, run));
}

/** What holds a write midway or between its attempts. It may be a question, so it is given the write's own words. */
function holdOnSent(call: Call): OwnCard | undefined {
  const open = call.write ? openWaitOf(call) : undefined;
  const wait = open && open.kind !== "unknown" ? open : call.waits.findLast(isMidway);
  return wait && { ...wait, args: planOf(call).args, summary: planOf(call).summary, sent: true };
}

/** A write that was cleared, and was queued behind one that waited midway, is as far past withdrawing as that one. */
function holdInQueue(run: Run, call: Call, calls: readonly Call[]): OwnCard | undefined {
  const ahead = calls.filter((first) => isQueuedBehind(call, first)).flatMap(({ waits }) => waits);
  const wait = ahead.findLast((each) => isMidway(each) && outlasts(each, run));
  if (!wait) return undefined;
  const { tool, args, summary } = planOf(call);
  const { id, code } = approvalOf(call) ?? wait;
  return { ...wait, id, code, tool, args, summary, sent: true, queued: true };
}

/** The run, and before it each that had a question open for the asker when they wrote the next. Newest first. */
export function withItsAskers(run: Run, others: readonly Run[]): Run[] {
  const isBefore = (wait: Wait): boolean =>
    wait.kind === "question" && wait.createdAt < run.createdAt && outlasts(wait, run);
  const asker = ownRuns(run, others).findLast(
    ({ seq, calls }) => seq < run.seq && calls.some(({ waits }) => waits.some(isBefore)),
  );
  return asker ? [run, ...withItsAskers(asker, others)] : [run];
}

/** The call's latest approval or pause, or a sign-in that holds it. A pause between a write's attempts is none, since the write may have acted. */
export function lastHoldOn(call: Call): Wait | undefined {
  const latest = call.waits.at(-1);
  if (latest?.kind === "signIn" && latest.verdict !== "signedIn") return latest;
  const last = call.waits.findLast(({ kind }) => kind === "approval" || kind === "pause");
  return call.write && !last?.verdict ? approvalOf(call) : last;
}

/** Whether its change may yet be made, or has been. */
export function stands({ verdict, sent }: OwnCard): boolean {
  return (
    sent ||
    !verdict ||
    verdict === "approved" ||
    verdict === "edited" ||
    verdict === "resumed" ||
    verdict === "renewed"
  );
}

export function isWithdrawn(wait: Wait): boolean {
  return !isMidway(wait) && (wait.verdict === "recalled" || wait.verdict === "replaced");
}

/** Of a run that is given twice, the later copy counts. */
export function ownRuns(run: Run, others: readonly Run[]): Run[] {
  const own = others.filter(({ user }) => user.id === run.user.id);
  return [...new Map(own.map((each) => [each.id, each])).values()];
}

function outlasts({ decidedAt }: Wait, { createdAt }: Run): boolean {
  return !decidedAt || decidedAt >= createdAt;
}
