import { cardOf } from "../core/approval.ts";
import type { CardAction } from "../core/card.ts";
import type { ClickAnswer } from "../core/channel.ts";
import type { Log } from "../core/log.ts";
import type { User } from "../core/user.ts";
import type { Wording } from "../core/wording/wording.ts";
import { type ApprovalKey, decideApproval, findApproval } from "../store/approvals.ts";
import type { Db } from "../store/database.ts";
import type { Store } from "../store/queue.ts";

export interface Decision {
  key: ApprovalKey;
  action: CardAction;
  user: User;
}

/** Every button and every typed code, on every channel, is decided here. */
export async function decide(
  tx: Db,
  { store, words, log }: { store: Store; words: Wording; log: Log },
  { key, action, user }: Decision,
): Promise<ClickAnswer> {
  const approval = await findApproval(tx, key);
  if (!approval) return { counted: false, notice: words.click.notFound, card: null };
  const { id, requester, summary } = approval;
  const verdict = action === "approve" ? "approved" : "denied";
  const by = user.id === requester.id ? requester : user;
  const decided = await decideApproval(tx, store.queue, { id, verdict, by });
  log.info({ approvalId: id, user: user.id, action, counted: decided !== null }, "decision");
  if (decided) return { counted: true, notice: words.click[verdict](summary), card: cardOf(decided, words) };
  if (requester.id !== user.id)
    return { counted: false, notice: words.click.notYours(requester.name), card: null };

  // Another click won, or the time ran out before the sweep came by.
  const latest = (await findApproval(tx, { id })) ?? approval;
  const card = cardOf({ ...latest, verdict: latest.verdict ?? "expired" }, words);
  return { counted: false, notice: words.click.closed(card.status), card };
}
