import { type Approval, requestersOf } from "../core/approval.ts";
import type { Card } from "../core/card.ts";
import { cardOf } from "../core/draw-card.ts";
import type { User } from "../core/user.ts";
import { pendingApprovals } from "../store/approvals.ts";
import type { Store } from "../store/queue.ts";
import { type Authority, failingClosed } from "./judge.ts";

const MOST_SHOWN = 10;

/** The cards that this person could decide and has not voted on. */
export async function waitingFor(
  desk: Authority & { store: Store },
  user: User,
): Promise<{ heading: string; cards: Card[] }> {
  const { people, words } = desk;
  const mine = await failingClosed(desk, async () => {
    const found: Approval[] = [];
    if ((await people.admit(user)).barred) return found;
    for (const approval of await pendingApprovals(desk.store.db)) {
      const voters = approval.votes.map((vote) => vote.user.id);
      if (people.isAmong(user.id, voters)) continue;
      if (await people.mayApprove(user, approval.terms, requestersOf(approval), false)) found.push(approval);
    }
    return found;
  });
  if ("kind" in mine) return { heading: mine.why, cards: [] };
  const cards = mine.slice(0, MOST_SHOWN).map((approval) => cardOf(approval, words));
  return { heading: words.control.waiting(mine.length, cards.length), cards };
}
