import { createHash, randomBytes } from "node:crypto";
import { and, eq, gt, isNull, lt, sql } from "drizzle-orm";
import type { User } from "../../channel-api/user.ts";
import { type Db, fromNow } from "../database.ts";
import { sessions, signInLinks } from "./schema.ts";

export type StoredSession = Pick<typeof sessions.$inferSelect, "user" | "via" | "proof">;

const NOW = sql`now()`;

/** In hex, which no chat takes for emphasis. */
export function newSecret(): string {
  return randomBytes(32).toString("hex");
}

export async function saveSession(
  db: Db,
  secret: string,
  session: StoredSession,
  lifeMs: number,
): Promise<void> {
  await db.delete(sessions).where(lt(sessions.expiresAt, NOW));
  await db.insert(sessions).values({ ...session, digest: digestOf(secret), expiresAt: fromNow(lifeMs) });
}

export async function findSession(db: Db, secret: string): Promise<StoredSession | undefined> {
  const [session] = await db
    .select({ user: sessions.user, via: sessions.via, proof: sessions.proof })
    .from(sessions)
    .where(and(eq(sessions.digest, digestOf(secret)), gt(sessions.expiresAt, NOW)));
  return session;
}

export async function switchSession(db: Db, secret: string, user: User): Promise<void> {
  await db
    .update(sessions)
    .set({ user })
    .where(eq(sessions.digest, digestOf(secret)));
}

export async function endSession(db: Db, secret: string): Promise<void> {
  await db.delete(sessions).where(eq(sessions.digest, digestOf(secret)));
}

/** Returns the link's secret. */
export async function issueLink(tx: Db, user: User, runId: string, lifeMs: number): Promise<string> {
  const secret = newSecret();
  await tx.delete(signInLinks).where(lt(signInLinks.expiresAt, NOW));
  await tx.insert(signInLinks).values({ digest: digestOf(secret), user, runId, expiresAt: fromNow(lifeMs) });
  return secret;
}

/** Whose link it is. Of any number who bring it at once, one is told. */
export async function redeemLink(db: Db, secret: string): Promise<User | undefined> {
  const { digest, usedAt, expiresAt } = signInLinks;
  const [link] = await db
    .update(signInLinks)
    .set({ usedAt: NOW })
    .where(and(eq(digest, digestOf(secret)), isNull(usedAt), gt(expiresAt, NOW)))
    .returning();
  return link?.user;
}

export function digestOf(secret: string): string {
  return createHash("sha256").update(secret).digest("hex");
}
