import { and, desc, eq, gt, inArray, isNull } from "drizzle-orm";
import type { JsonObject } from "../../json/json.ts";
import { type Db, fromNow } from "../database.ts";
import { isUnasked } from "../records/run.ts";
import { conversations, runs } from "../schema.ts";

const MOST_MESSAGES = 500;

/** The addresses at which this person has lately written to the bot themselves. */
export async function writtenAt(
  db: Db,
  channel: string,
  identities: readonly string[],
  withinMs: number,
): Promise<JsonObject[]> {
  const theirs = and(inArray(runs.userId, identities), eq(runs.channel, channel), isNull(runs.unasked));
  const rows = await db
    .select({ address: conversations.address, key: runs.key, user: runs.user })
    .from(runs)
    .innerJoin(conversations, eq(conversations.id, runs.conversationId))
    .where(and(theirs, gt(runs.createdAt, fromNow(-withinMs))))
    .orderBy(desc(runs.createdAt))
    .limit(MOST_MESSAGES);
  return rows.filter((run) => !isUnasked(run) && !run.user.delegated).map(({ address }) => address);
}
