import { and, inArray, isNotNull, or, type SQL } from "drizzle-orm";
import { notes } from "./schema.ts";

/** Whose notes: a person's, under all their identities, or a room's. */
export type Scope = { kind: "person"; identities: readonly string[] } | { kind: "room"; id: string };

export function ownerOf(kind: Scope["kind"], id: string): string {
  return `${kind} ${id}`;
}

export function ownersOf(scope: Scope): string[] {
  return (scope.kind === "room" ? [scope.id] : scope.identities).map((id) => ownerOf(scope.kind, id));
}

export function inScope(scope: Scope): SQL {
  return inArray(notes.owner, ownersOf(scope));
}

/** What a person sees wherever they are: their own notes and those that they gave a room, or as an admin any room's. */
export function managedBy(identities: readonly string[], admin: boolean): SQL | undefined {
  const ofRooms = and(isNotNull(notes.room), admin ? undefined : inArray(notes.authorId, identities));
  return or(inScope({ kind: "person", identities }), ofRooms);
}
