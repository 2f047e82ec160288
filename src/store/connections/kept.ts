import { and, asc, eq } from "drizzle-orm";
import type { Db } from "../database.ts";
import { keptSecrets } from "./schema.ts";

export type KeptRow = typeof keptSecrets.$inferSelect;

/** The oldest first. */
export function findKept(db: Db, service: string, name: string): Promise<KeptRow[]> {
  return db
    .select()
    .from(keptSecrets)
    .where(and(eq(keptSecrets.service, service), eq(keptSecrets.name, name)))
    .orderBy(asc(keptSecrets.createdAt));
}

export async function saveKept(db: Db, row: typeof keptSecrets.$inferInsert): Promise<void> {
  await db.insert(keptSecrets).values(row);
}

export async function deleteKept(db: Db, id: string): Promise<void> {
  await db.delete(keptSecrets).where(eq(keptSecrets.id, id));
}
