import { lt } from "drizzle-orm";
import { type Db, fromNow } from "../database.ts";
import { removeRows } from "../retention.ts";
import { notes } from "./schema.ts";

export function removeOldNotes(db: Db, olderThanMs: number): Promise<void> {
  return removeRows(db, "notes", notes, lt(notes.createdAt, fromNow(-olderThanMs)));
}
