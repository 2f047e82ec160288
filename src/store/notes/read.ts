import { and, arrayContains, desc, eq, or, type SQL, sql } from "drizzle-orm";
import { readNoteId } from "../../text/note-id.ts";
import { queryTerms } from "../../text/terms.ts";
import type { Db } from "../database.ts";
import { notes } from "./schema.ts";

export type Note = Omit<typeof notes.$inferSelect, "terms" | "key" | "owner">;

const { id, seq, room, authorId, authorName, text, createdAt } = notes;
export const NOTE = { id, seq, room, authorId, authorName, text, createdAt };

export async function findNote(db: Db, typedId: string, among?: SQL): Promise<Note | undefined> {
  const wanted = readNoteId(typedId);
  if (!wanted) return undefined;
  const [note] = await db
    .select(NOTE)
    .from(notes)
    .where(and(eq(notes.id, wanted), among));
  return note;
}

export type Page = { search?: string; offset?: number; limit: number };

/** Newest first. `total` counts all that the search finds. */
export async function pageOfNotes(
  db: Db,
  among: SQL | undefined,
  { search = "", offset = 0, limit }: Page,
): Promise<{ notes: Note[]; total: number }> {
  const where = and(among, matching(search.replaceAll("\0", " ").trim()));
  const [page, total] = await Promise.all([
    db.select(NOTE).from(notes).where(where).orderBy(desc(notes.seq)).limit(limit).offset(offset),
    db.$count(notes, where),
  ]);
  return { notes: page, total };
}

/** By its id, by a piece of its text, or by all of these words in any order. */
function matching(search: string): SQL | undefined {
  if (!search) return undefined;
  const terms = queryTerms(search);
  return or(
    eq(notes.id, readNoteId(search) ?? ""),
    sql`strpos(lower(${notes.text}), lower(${search})) > 0`,
    terms.length > 0 ? arrayContains(notes.terms, terms) : undefined,
  );
}
