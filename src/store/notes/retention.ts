import type { Db } from "../database.ts";

export async function removeOldNotes(_db: Db, _olderThanMs: number): Promise<void> {}
