import type { Card } from "../channel-api/card.ts";
import type { Part } from "../parts/part.ts";
import { findSent } from "../store/sent.ts";
import { postedCardOf } from "../waits/copy.ts";
import type { DecisionNeeds } from "../waits/kind.ts";

/** What one of the bot's own messages says now, from its row. Null once that is no longer kept. */
export async function recall(
  { store, words }: Pick<DecisionNeeds, "store" | "words">,
  channel: string,
  quotedAs: string,
): Promise<Part[] | null> {
  const sent = await findSent(store.db, channel, quotedAs);
  const text = sent?.wait ? textOf(await postedCardOf(store.db, sent.wait, words)) : sent?.markdown;
  return text ? [{ kind: "text", text }] : null;
}

function textOf({ title, summary, args, facts, status }: Card): string {
  const lines = [...args, ...facts].map(({ label, value }) => `${label}: ${value}`);
  return [title, status, summary, ...lines].filter(Boolean).join("\n");
}
