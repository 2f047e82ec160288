import type { Run } from "../../store/records/run.ts";
import { ownCards, ownRuns } from "./own-cards.ts";
import { type Withdrawing, withdraw } from "./withdraw.ts";

/**
 * A bare "never mind" withdraws the cards of the person's last request. If they have written anything else
 * since, it may mean that, and is left to a model where there is one. Returns whether it ended the run.
 */
export async function callOffLastRequest(
  needs: Withdrawing & { earlier: readonly Run[]; hasModel: boolean },
  history: readonly Run[],
): Promise<boolean> {
  const { draft, earlier, hasModel } = needs;
  const { run } = draft;
  const own = ownRuns(run, hasModel ? history : [...history, ...earlier]);
  const last = hasModel ? own.at(-1) : own.findLast((each) => ownCards(run, [each]).length > 0);
  const [first, ...more] = ownCards(run, last ? [last] : []);
  if (!first) return false;
  await draft.commitDeciding(async (tx) => {
    await withdraw(needs, tx, [first, ...more], "recalled");
    run.end = "control";
  });
  return true;
}
