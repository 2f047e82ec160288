import { approvalOf, openWaitOf, type Run } from "../../store/records/run.ts";
import type { Wait } from "../../store/records/wait.ts";

/**
 * The asker's approvals, among these runs, that they may have had in mind as they wrote: those that wait or
 * are held by a pause, and those that have ended only since. So a card that is approved during a correction is not lost sight of.
 */
export function ownCards(run: Run, others: readonly Run[]): Wait[] {
  const own = new Map(others.filter(({ user }) => user.id === run.user.id).map((each) => [each.id, each]));
  return [...own.values()]
    .flatMap(({ calls }) => calls)
    .flatMap((call) => {
      const card = approvalOf(call);
      const isHeld = openWaitOf(call)?.kind === "pause";
      return card && (!card.decidedAt || card.decidedAt >= run.createdAt || isHeld) ? card : [];
    });
}

/** Whether its change may yet be made, or has been. */
export function stands({ verdict }: Wait): boolean {
  return !verdict || verdict === "approved" || verdict === "edited";
}

export function isRecalled({ verdict }: Wait): boolean {
  return verdict === "recalled" || verdict === "replaced";
}
