import type { Db } from "../../store/database.ts";
import type { Store } from "../../store/queue.ts";
import { isMidway, type Wait } from "../../store/records/wait.ts";
import { endWaits, lockWaits, withIds } from "../../store/waits.ts";
import { plain } from "../../text/markdown.ts";
import { visible } from "../../text/visible.ts";
import { CORRECTION_WORDING } from "../../text/wording/corrections.ts";
import { DIALOGUE_WORDING } from "../../text/wording/dialogue.ts";
import type { Wording } from "../../text/wording/wording.ts";
import { cardOf } from "../../waits/draw-card.ts";
import type { RunDraft } from "../draft.ts";
import { isWithdrawn, type OwnCard } from "./own-cards.ts";

export type Withdrawing = { draft: RunDraft; store: Store; words: Wording };

/**
 * Withdraws those of the asker's changes that still wait or are held, and says what came of each, in the caller's commit.
 * `cards` are brought up to date. Returns those for which it was too late.
 */
export async function withdraw(
  { draft, store, words }: Withdrawing,
  tx: Db,
  cards: [OwnCard, ...OwnCard[]],
  verdict: "recalled" | "replaced",
): Promise<OwnCard[]> {
  const say = CORRECTION_WORDING[words.language];
  const decidedBy = cards[0].requester;
  const sent = cards.filter((card) => card.sent);
  const locked = (await lockWaits(tx, cards)).filter(({ id }) => !sent.some((card) => card.id === id));
  const open = locked.filter((wait) => !wait.verdict);
  const [held, carded] = [open.filter(isHeld), open.filter((wait) => !isHeld(wait))];
  // A pause has no card. Its own run tells the chat, the approvers' copies and the audit, and gives this reason.
  const status = verdict === "replaced" ? say.card.replaced : words.card.withdrawnBy;
  const reason = status(decidedBy.name, words.time(new Date()));
  const released = await endWaits(tx, store.queue, withIds(held), { verdict, decidedBy, reason });
  const ended = await endWaits(tx, store.queue, withIds(carded), { verdict, decidedBy });
  // All that can still be kept from a write that is under way is its answer.
  const asking = sent.filter((card) => isMidway(card) && !card.queued);
  const withheld = await endWaits(tx, store.queue, withIds(asking), {
    verdict: "recalled",
    decidedBy,
  });
  for (const now of [...locked, ...released, ...ended])
    Object.assign(cards.find(({ id }) => id === now.id) ?? {}, now);
  draft.run.endedWaits.push(...[...open, ...withheld].map(({ id }) => id));

  const late = cards.filter((wait) => !isWithdrawn(wait));
  if (ended.length > 0) draft.say(say[verdict](listed(ended.map(({ summary }) => summary))));
  if (late.length > 0) draft.say(say.tooLate(listed(late.map((card) => lateLine(card, words)))));
  for (const card of late) {
    const why = `It was already ${fateOf(card)}.`;
    draft.record(null, "refusal", { action: "withdraw", approvalId: card.id, why });
  }
  return late;
}

/** Why it was too late, for a model and the audit record. */
export function fateOf({ sent, verdict }: OwnCard): string | null {
  return sent ? "under way" : verdict;
}

function lateLine(card: OwnCard, words: Wording): string {
  const { underWay, wasUnderWay } = DIALOGUE_WORDING[words.language];
  if (card.sent) return `${card.summary} (${card.verdict ? wasUnderWay : underWay})`;
  return isHeld(card) ? card.summary : `${card.summary} (${cardOf(card, words).status})`;
}

function isHeld({ kind }: Wait): boolean {
  return kind === "pause";
}

function listed(lines: readonly string[]): string {
  const shown = lines.map((line) => plain(visible(line)));
  return shown.length === 1 ? ` ${shown[0]}` : `\n\n- ${shown.join("\n- ")}`;
}
