import { and, eq, inArray, sql } from "drizzle-orm";
import type { Db } from "../database.ts";
import type { grants, keptSecrets } from "./schema.ts";

type Table = typeof grants | typeof keptSecrets;

/** Replaces what these keys sealed, unless it changes meanwhile or `reseal` gives null. Returns how many there were. */
export async function resealRows<T extends Table>(
  db: Db,
  table: T,
  keyIds: readonly string[],
  reseal: (row: T["$inferSelect"]) => string | null,
): Promise<number> {
  const any: Table = table;
  const rows = await db
    .select()
    .from(any)
    .where(inArray(sql`split_part(sealed, '.', 1)`, [...keyIds]));
  let count = 0;
  for (const row of rows) {
    const sealed = reseal(row);
    if (!sealed) continue;
    await db
      .update(any)
      .set({ sealed })
      .where(and(eq(any.id, row.id), sql`sealed = ${row.sealed}`));
    count += 1;
  }
  return count;
}
