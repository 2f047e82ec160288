import { and, eq, inArray } from "drizzle-orm";
import { appendAudit } from "../audit/append.ts";
import type { Db } from "../database.ts";
import { triggerConsents } from "./schema.ts";

/** The triggers that may use the accounts of the person with these identities. */
export async function consentsOf(db: Db, identities: string[]): Promise<string[]> {
  const rows = await db.select().from(triggerConsents).where(inArray(triggerConsents.userId, identities));
  return rows.map(({ trigger }) => trigger);
}

export async function setConsent(
  tx: Db,
  trigger: string,
  { userId, identities }: { userId: string; identities: string[] },
  allowed: boolean,
): Promise<void> {
  if (allowed) await tx.insert(triggerConsents).values({ trigger, userId }).onConflictDoNothing();
  else
    await tx
      .delete(triggerConsents)
      .where(and(eq(triggerConsents.trigger, trigger), inArray(triggerConsents.userId, identities)));
  await appendAudit(tx, [{ event: "trigger", actor: userId, details: { trigger, ownAccounts: allowed } }]);
}
