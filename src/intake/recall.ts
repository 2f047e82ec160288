import type { Card } from "../channel-api/card.ts";
import type { Part } from "../parts/part.ts";
import { shownWith } from "../store/lists.ts";
import { findSent } from "../store/sent.ts";
import { drawCard } from "../waits/draw-list.ts";
import type { DecisionNeeds } from "../waits/kind.ts";

/** What one of the bot's own messages says now, from its row. Null once that is no longer kept. */
export async function recall(
  { store, words }: Pick<DecisionNeeds, "store" | "words">,
  channel: string,
  quotedAs: string,
): Promise<Part[] | null> {
  const sent = await findSent(store.db, channel, quotedAs);
  // An approver's copy may have shown only some lines of a list.
  const shown = sent?.wait && (await shownWith(store.db, sent.wait, sent.listId));
  const card = shown ? drawCard(shown, words) : sent?.menu;
  const text = card ? textOf(card) : sent?.markdown;
  return text ? [{ kind: "text", text }] : null;
}

function textOf({ title, summary, args, facts, status }: Card): string {
  const lines = [...args, ...facts].map(({ label, value }) => `${label}: ${value}`);
  return [title, status, summary, ...lines].filter(Boolean).join("\n");
}
