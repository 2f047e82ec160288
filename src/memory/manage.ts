import type { SQL } from "drizzle-orm";
import type { User } from "../channel-api/user.ts";
import type { SharedServices } from "../engine/services.ts";
import { type Authority, failingClosed, type Refusal } from "../gate/judge.ts";
import { deleteNote } from "../store/notes/change.ts";
import { findNote, type Note, type Page, pageOfNotes } from "../store/notes/read.ts";
import { managedBy } from "../store/notes/scope.ts";
import { type KeepNeeds, keepNote, noSuchNote } from "./keep.ts";
import { admit, barToKeeping } from "./rights.ts";

// What the console does with notes. A person has their own and those that they gave a room. An admin also has every
// room's, and never another person's. Each refusal is plain text in the bot's language.

export type ManageNeeds = Authority & KeepNeeds & Pick<SharedServices, "store" | "skills">;

export type ListedNote = {
  id: string;
  text: string;
  author: { id: string; name: string };
  /** As the config names it. Null for the person's own note. */
  room: string | null;
  /** In ISO 8601. */
  createdAt: string;
};

/** Newest first. `total` counts all that the search finds. */
export async function listNotes(
  needs: ManageNeeds,
  user: User,
  page: Page,
): Promise<{ kind: "listed"; notes: ListedNote[]; total: number } | Refusal> {
  const reach = await reachOf(needs, user);
  if (reach.kind === "refuse") return reach;
  const { notes, total } = await pageOfNotes(needs.store.db, reach.among, page);
  return { kind: "listed", notes: notes.map((note) => listed(needs, note)), total };
}

/** `notFound` is also the answer for a note that this user may not see. */
export async function forgetNote(
  needs: ManageNeeds,
  user: User,
  id: string,
): Promise<{ kind: "forgotten" } | { kind: "notFound"; why: string } | Refusal> {
  const { db } = needs.store;
  const reach = await reachOf(needs, user);
  if (reach.kind === "refuse") return reach;
  const note = await findNote(db, id, reach.among);
  const gone = note && (await db.transaction((tx) => deleteNote(tx, note.id, { user })));
  return gone ? { kind: "forgotten" } : { ...noSuchNote(needs, id), kind: "notFound" };
}

/** Show them the `notice`: it says where the note is used, for how long, and whether any of it was masked. */
export async function addOwnNote(
  needs: ManageNeeds,
  claimed: User,
  { text }: { text: string },
): Promise<{ kind: "kept"; note: ListedNote; notice: string } | Refusal> {
  const admission = await admit(needs, claimed);
  if (admission.kind === "refuse") return admission;
  const { user } = admission;
  const bar = await barToKeeping(needs, user);
  if (bar) return bar;
  const scope = { kind: "person" as const, identities: needs.people.identitiesOf(user.id) };
  const kept = await needs.store.db.transaction((tx) => keepNote(needs, tx, { scope, text }, { user }));
  return kept.kind === "refuse"
    ? kept
    : { kind: "kept", note: listed(needs, kept.note), notice: kept.notice };
}

async function reachOf(
  needs: ManageNeeds,
  user: User,
): Promise<{ kind: "reach"; among: SQL | undefined } | Refusal> {
  const { people } = needs;
  const admission = await admit(needs, user);
  if (admission.kind === "refuse") return admission;
  return failingClosed(needs, async () => ({
    kind: "reach" as const,
    among: managedBy(people.identitiesOf(user.id), await people.isAdmin(user.id)),
  }));
}

/** Masked again, since the rules may have changed. */
function listed(
  { conceal }: KeepNeeds,
  { id, text, authorId, authorName, room, createdAt }: Note,
): ListedNote {
  const author = { id: authorId, name: authorName };
  return { id, text: conceal(text), author, room, createdAt: createdAt.toISOString() };
}
