import type { Card } from "../channel-api/card.ts";
import type { User } from "../channel-api/user.ts";
import { type Authority, failingClosed } from "../gate/judge.ts";
import { requestersOf, votersOf, type Wait } from "../store/records/wait.ts";
import { findWaiting, oldestWaiting } from "../store/waiting.ts";
import { type CopyNeeds, cardFor } from "./copy.ts";

const MOST_SHOWN = 10;

/** The cards that this person could decide and has not voted on. See `cardFor` on `quoting`. */
export async function waitingFor(
  needs: Authority & CopyNeeds,
  user: User,
  { quoting = true } = {},
): Promise<{ heading: string; cards: Card[] }> {
  const { people, words } = needs;
  const { db } = needs.store;
  const isTheirs = async (wait: Wait): Promise<boolean> => {
    return (
      !people.isAmong(user.id, votersOf(wait)) &&
      people.mayApprove(user, wait.terms, requestersOf(wait), false)
    );
  };
  const mine = await failingClosed(needs, async () =>
    (await people.admit(user)).barred ? null : findWaiting(db, people.identitiesOf(user.id), isTheirs),
  );
  if (mine && "kind" in mine) return { heading: mine.why, cards: [] };
  const shown = mine ? await oldestWaiting(db, mine, MOST_SHOWN) : [];
  const cards = await Promise.all(shown.map((wait) => cardFor(needs, wait, user, { quoting })));
  return { heading: words.control.waiting(mine?.count ?? 0, cards.length), cards };
}
