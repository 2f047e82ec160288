import { eq, gt, inArray, type SQL, sql } from "drizzle-orm";
import type { Usage } from "../model/model.ts";
import { type Db, fromNow } from "./database.ts";
import { runs, tokenUse } from "./schema.ts";

export async function recordTokens(db: Db, userId: string, tokens: number): Promise<void> {
  await db.insert(tokenUse).values({ userId, tokens });
}

export async function addOtherTokens(
  db: Db,
  runId: string,
  { input, output, cached = 0 }: Usage,
): Promise<void> {
  if (input + output === 0) return;
  await db
    .update(runs)
    .set({
      otherTokens: sql`${runs.otherTokens} + ${input + output}`,
      otherCachedTokens: sql`${runs.otherCachedTokens} + ${cached}`,
    })
    .where(eq(runs.id, runId));
}

export async function tokensUsed(
  db: Db,
  userIds: string[],
  windowMs: number,
): Promise<[own: number, all: number]> {
  const total = (where: SQL) =>
    sql`coalesce(sum(${tokenUse.tokens}) filter (where ${where}), 0)`.mapWith(Number);
  const sums = db.select({ own: total(inArray(tokenUse.userId, userIds)), all: total(sql`true`) });
  const [used] = await sums.from(tokenUse).where(gt(tokenUse.at, fromNow(-windowMs)));
  return [used?.own ?? 0, used?.all ?? 0];
}
