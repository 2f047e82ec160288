import { and, eq, gt, inArray, isNotNull, isNull, lte, or, sql } from "drizzle-orm";
import { type Db, fromNow } from "../database.ts";
import { connectionAttempts as attempts } from "./schema.ts";

export type AttemptRow = typeof attempts.$inferSelect;

const NOW = sql`now()`;
const isLink = and(isNull(attempts.triesLeft), gt(attempts.expiresAt, NOW));
const awaitsCode = and(isNotNull(attempts.triesLeft), gt(attempts.expiresAt, NOW));

/** Returns when it expires. */
export async function saveAttempt(db: Db, row: Omit<AttemptRow, "expiresAt">, lifeMs: number): Promise<Date> {
  const [saved] = await db
    .insert(attempts)
    .values({ ...row, expiresAt: fromNow(lifeMs) })
    .returning({ expiresAt: attempts.expiresAt });
  if (!saved) throw new Error("An insert returned no row.");
  return saved.expiresAt;
}

/** Uses up a link, or with `pending` a grant that waits for its code. Of any number who come at once, one gets it. */
export async function takeAttempt(
  db: Db,
  id: string,
  { pending = false } = {},
): Promise<AttemptRow | undefined> {
  const [row] = await db
    .delete(attempts)
    .where(and(eq(attempts.id, id), pending ? awaitsCode : isLink))
    .returning();
  return row;
}

export async function findLink(db: Db, id: string): Promise<AttemptRow | undefined> {
  const [row] = await db
    .select()
    .from(attempts)
    .where(and(eq(attempts.id, id), isLink));
  return row;
}

export function findPending(db: Db): Promise<AttemptRow[]> {
  return db.select().from(attempts).where(awaitsCode);
}

/** The pending grants of these identities that had a try left. It is spent first, so that guesses cannot race. */
export function spendTry(db: Db, identities: readonly string[]): Promise<AttemptRow[]> {
  return db
    .update(attempts)
    .set({ triesLeft: sql`${attempts.triesLeft} - 1` })
    .where(and(awaitsCode, gt(attempts.triesLeft, 0), inArray(attempts.userId, [...identities])))
    .returning();
}

/** Deletes the attempts that have expired, and any with these ids. */
export function removeAttempts(db: Db, ids: readonly string[] = []): Promise<AttemptRow[]> {
  return db
    .delete(attempts)
    .where(or(lte(attempts.expiresAt, NOW), inArray(attempts.id, [...ids])))
    .returning();
}
