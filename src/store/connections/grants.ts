import { and, asc, desc, eq, inArray, isNotNull, isNull, lt, or, type SQL, sql } from "drizzle-orm";
import { type Db, fromNow } from "../database.ts";
import { takeLock } from "../locks.ts";
import { grants } from "./schema.ts";

export type GrantRow = typeof grants.$inferSelect;

type Version = Pick<GrantRow, "id" | "revision">;

/** The owner of a shared account. Every identity has a colon, so none is this. */
export const EVERYONE = "*";

/** Leave out either to get them all. Within a service, the newest comes first. */
export function findGrants(
  db: Db,
  { service, owners }: { service?: string; owners?: readonly string[] },
): Promise<GrantRow[]> {
  const inService = service === undefined ? undefined : eq(grants.service, service);
  return db
    .select()
    .from(grants)
    .where(and(inService, owners && inArray(grants.owner, [...owners])))
    .orderBy(asc(grants.service), desc(grants.createdAt));
}

/** This grant, or the one that took its place. */
export async function findSuccessor(db: Db, id: string): Promise<GrantRow | undefined> {
  const [row] = await db
    .select()
    .from(grants)
    .where(or(eq(grants.id, id), eq(grants.replaced, id)));
  return row;
}

/** Stores a grant in place of those of `owners`, and returns those. */
export async function replaceGrants(
  tx: Db,
  owners: readonly string[],
  row: typeof grants.$inferInsert,
): Promise<GrantRow[]> {
  await takeLock(tx, "grants");
  const replaced = await deleteGrants(tx, row.service, owners);
  await tx.insert(grants).values({ ...row, replaced: replaced[0]?.id });
  return replaced;
}

export function deleteGrants(db: Db, service: string, owners: readonly string[]): Promise<GrantRow[]> {
  return db
    .delete(grants)
    .where(and(eq(grants.service, service), inArray(grants.owner, [...owners])))
    .returning();
}

/** Takes the lock on this version of a grant, unless someone holds it. */
export async function claimRenewal(db: Db, grant: Version, renewer: string, ms: number): Promise<boolean> {
  const isFree = or(isNull(grants.renewingUntil), lt(grants.renewingUntil, sql`now()`));
  const claimed = await db
    .update(grants)
    .set({ renewer, renewingUntil: fromNow(ms) })
    .where(and(isStill(grant), isNotNull(grants.sealed), isFree))
    .returning({ id: grants.id });
  return claimed.length > 0;
}

export async function releaseRenewal(db: Db, grant: Version, renewer: string): Promise<void> {
  await db
    .update(grants)
    .set({ renewer: null, renewingUntil: null })
    .where(and(isStill(grant), eq(grants.renewer, renewer)));
}

/**
 * False if the grant has gone or changed. Whoever brings new tokens first is believed, even after their lock has run
 * out. A refusal counts only from the lock's holder, since a late one may be for a token that its successor used up.
 */
export async function saveRenewal(
  db: Db,
  grant: Version,
  renewer: string,
  sealed: string | null,
): Promise<boolean> {
  const saved = await db
    .update(grants)
    .set({ sealed, revision: grant.revision + 1, renewer: null, renewingUntil: null })
    .where(and(isStill(grant), sealed === null ? eq(grants.renewer, renewer) : undefined))
    .returning({ id: grants.id });
  return saved.length > 0;
}

function isStill({ id, revision }: Version): SQL | undefined {
  return and(eq(grants.id, id), eq(grants.revision, revision));
}
