import { and, eq, sql } from "drizzle-orm";
import type { User } from "../../channel-api/user.ts";
import { newNoteId } from "../../text/note-id.ts";
import { indexTerms } from "../../text/terms.ts";
import { appendAudit } from "../audit/append.ts";
import type { AuditEvent } from "../audit/event.ts";
import type { Db } from "../database.ts";
import { takeLock } from "../locks.ts";
import { findNote, NOTE, type Note } from "./read.ts";
import { notes } from "./schema.ts";
import { inScope, ownerOf, ownersOf, type Scope } from "./scope.ts";

// Each of these ends with the audit, so call it last in its transaction.

/** Who changes a note, and in which run or call. */
export type Act = Pick<AuditEvent, "runId" | "callId"> & { user: User };

export type NewNote = {
  scope: Scope;
  text: string;
  /** The id of a note of the same scope, which goes. */
  replaces?: string;
  /** A second attempt under the same key changes nothing. */
  key?: string;
};

export type Stored =
  /** `renewed`: the scope had these very words, which now count as its newest. */
  | { kind: "kept"; note: Note; replaced?: Note; renewed?: boolean }
  | { kind: "full" }
  | { kind: "nothingToReplace" };

export async function storeNote(tx: Db, given: NewNote, act: Act, most: number): Promise<Stored> {
  const { scope, text, replaces, key } = given;
  await takeLock(tx, `notes ${ownersOf(scope).sort()[0]}`);
  const [already] = key ? await tx.select(NOTE).from(notes).where(eq(notes.key, key)) : [];
  if (already) return { kind: "kept", note: already };

  const old = replaces === undefined ? undefined : await findNote(tx, replaces, inScope(scope));
  const [replaced] = old ? await tx.delete(notes).where(eq(notes.id, old.id)).returning(NOTE) : [];
  if (replaces !== undefined && !replaced) return { kind: "nothingToReplace" };
  const [same] = await tx
    .delete(notes)
    .where(and(sql`md5(${notes.text}) = md5(${text})`, eq(notes.text, text), inScope(scope)))
    .returning({ id: notes.id });
  if (!replaced && !same && (await tx.$count(notes, inScope(scope))) >= most) return { kind: "full" };

  const row = rowOf(given, act.user);
  let note: Note | undefined;
  // An id that is taken is drawn again.
  while (!note) {
    [note] = await tx
      .insert(notes)
      .values({ ...row, id: same?.id ?? newNoteId() })
      .onConflictDoNothing({ target: notes.id })
      .returning(NOTE);
  }
  const details = replaced
    ? { action: "replace", replaces: replaced.id }
    : { action: same ? "renew" : "add" };
  await appendAudit(tx, [eventOf(note, act, details)]);
  return { kind: "kept", note, replaced, renewed: same !== undefined };
}

export function rowOf({ scope, text, key }: NewNote, author: User): Omit<typeof notes.$inferInsert, "id"> {
  const room = scope.kind === "room" ? scope.id : null;
  const owner = ownerOf(scope.kind, room ?? author.id);
  const authorName = author.name.replaceAll("\0", "");
  return {
    owner,
    room,
    authorId: author.id,
    authorName,
    text,
    terms: [owner, ...new Set(indexTerms(text))],
    key,
  };
}

/** False if it was gone already. */
export async function deleteNote(tx: Db, id: string, act: Act): Promise<boolean> {
  const [note] = await tx.delete(notes).where(eq(notes.id, id)).returning(NOTE);
  if (note) await appendAudit(tx, [eventOf(note, act, { action: "forget" })]);
  return note !== undefined;
}

/** Never with the text, since nothing can be taken out of the audit. */
function eventOf({ id, room, authorId }: Note, { user, ...act }: Act, details: object): AuditEvent {
  const whose = { scope: room ? "room" : "person", owner: room ?? authorId };
  return { event: "note", actor: user.id, ...act, details: { ...details, id, ...whose } };
}
