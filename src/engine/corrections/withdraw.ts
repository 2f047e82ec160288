import type { Db } from "../../store/database.ts";
import type { Store } from "../../store/queue.ts";
import type { Wait } from "../../store/records/wait.ts";
import { endWaits, lockWaits, withIds } from "../../store/waits.ts";
import { plain } from "../../text/markdown.ts";
import { visible } from "../../text/visible.ts";
import { CORRECTION_WORDING } from "../../text/wording/corrections.ts";
import type { Wording } from "../../text/wording/wording.ts";
import { cardOf } from "../../waits/draw-card.ts";
import type { RunDraft } from "../draft.ts";
import { isWithdrawn } from "./own-cards.ts";

export type Withdrawing = { draft: RunDraft; store: Store; words: Wording };

/**
 * Withdraws those of the asker's changes that still wait or are held, and says what came of each, in the caller's commit.
 * `cards` are brought up to date. Returns those for which it was too late.
 */
export async function withdraw(
  { draft, store, words }: Withdrawing,
  tx: Db,
  cards: [Wait, ...Wait[]],
  verdict: "recalled" | "replaced",
): Promise<Wait[]> {
  const say = CORRECTION_WORDING[words.language];
  const decidedBy = cards[0].requester;
  const locked = await lockWaits(tx, cards);
  const open = locked.filter((wait) => !wait.verdict);
  const [held, carded] = [open.filter(isHeld), open.filter((wait) => !isHeld(wait))];
  // A pause has no card. Its own run tells the chat, the approvers' copies and the audit, and gives this reason.
  const status = verdict === "replaced" ? say.card.replaced : words.card.withdrawnBy;
  const reason = status(decidedBy.name, words.time(new Date()));
  const released = await endWaits(tx, store.queue, withIds(held), { verdict, decidedBy, reason });
  const ended = await endWaits(tx, store.queue, withIds(carded), { verdict, decidedBy });
  for (const now of [...locked, ...released, ...ended])
    Object.assign(cards.find(({ id }) => id === now.id) ?? {}, now);
  draft.run.endedWaits.push(...open.map(({ id }) => id));

  const late = cards.filter((wait) => !isWithdrawn(wait));
  const lines = late.map((wait) =>
    isHeld(wait) ? wait.summary : `${wait.summary} (${cardOf(wait, words).status})`,
  );
  if (ended.length > 0) draft.say(say[verdict](listed(ended.map(({ summary }) => summary))));
  if (late.length > 0) draft.say(say.tooLate(listed(lines)));
  for (const { id, verdict: was } of late)
    draft.record(null, "refusal", { action: "withdraw", approvalId: id, why: `It was already ${was}.` });
  return late;
}

function isHeld({ kind }: Wait): boolean {
  return kind === "pause";
}

function listed(lines: readonly string[]): string {
  const shown = lines.map((line) => plain(visible(line)));
  return shown.length === 1 ? ` ${shown[0]}` : `\n\n- ${shown.join("\n- ")}`;
}
