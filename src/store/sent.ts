import { and, eq } from "drizzle-orm";
import type { Db } from "./database.ts";
import type { Wait } from "./records/wait.ts";
import { conversations, outbox, waits } from "./schema.ts";

/** A reply or a card, by the key that its channel gave when it was sent. */
export async function findSent(
  db: Db,
  channel: string,
  quotedAs: string,
): Promise<
  (Pick<typeof outbox.$inferSelect, "markdown" | "menu" | "listId"> & { wait: Wait | null }) | undefined
> {
  const [sent] = await db
    .select({ markdown: outbox.markdown, menu: outbox.menu, wait: waits, listId: outbox.listId })
    .from(outbox)
    .innerJoin(conversations, eq(conversations.id, outbox.conversationId))
    .leftJoin(waits, eq(waits.id, outbox.waitId))
    .where(and(eq(outbox.quotedAs, quotedAs), eq(conversations.channel, channel)))
    .limit(1);
  return sent;
}
