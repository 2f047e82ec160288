import { loadHistory } from "../../store/load-runs.ts";
import type { Run } from "../../store/records/run.ts";
import { ownCards } from "./own-cards.ts";
import { type Recalling, recall } from "./recall.ts";

/**
 * A bare "never mind" withdraws the cards of the person's last request. If they have asked for something else
 * since, it may mean that, and is left to a model where there is one. Returns whether it ended the run.
 */
export async function callOffLastRequest(
  needs: Recalling & { earlier: readonly Run[]; hasModel: boolean },
): Promise<boolean> {
  const { draft, store, earlier, hasModel } = needs;
  const { run } = draft;
  const past = [...(await loadHistory(store.db, run)), ...(hasModel ? [] : earlier)];
  const own = past.filter(({ user, end }) => user.id === run.user.id && end !== "silent");
  const last = hasModel ? own.at(-1) : own.findLast((each) => ownCards(run, [each]).length > 0);
  const [first, ...more] = ownCards(run, last ? [last] : []);
  if (!first) return false;
  await draft.commitDeciding(async (tx) => {
    await recall(needs, tx, [first, ...more], "recalled");
    run.end = "control";
  });
  return true;
}
