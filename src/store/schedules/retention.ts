import type { Db } from "../database.ts";

export async function removeOldSchedules(_db: Db, _olderThanMs: number): Promise<void> {}
