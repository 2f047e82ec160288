import { gt, inArray, sql } from "drizzle-orm";
import { type Db, fromNow } from "./database.ts";
import { tokenUse } from "./schema.ts";

export async function recordTokens(db: Db, userId: string, tokens: number): Promise<void> {
  await db.insert(tokenUse).values({ userId, tokens });
}

export async function tokensUsed(
  db: Db,
  userIds: string[],
  windowMs: number,
): Promise<{ person: number; everyone: number }> {
  const [used] = await db
    .select({
      person: sql`sum(${tokenUse.tokens}) filter (where ${inArray(tokenUse.userId, userIds)})`.mapWith(
        Number,
      ),
      everyone: sql`sum(${tokenUse.tokens})`.mapWith(Number),
    })
    .from(tokenUse)
    .where(gt(tokenUse.at, fromNow(-windowMs)));
  return { person: used?.person ?? 0, everyone: used?.everyone ?? 0 };
}
