import { Duration } from "luxon";
import type { SharedServices } from "../engine/services.ts";
import type { Refusal } from "../gate/judge.ts";
import type { Db } from "../store/database.ts";
import { type Act, type NewNote, storeNote } from "../store/notes/change.ts";
import type { Note } from "../store/notes/read.ts";
import { clip } from "../text/clip.ts";
import { oneLine } from "../text/visible.ts";
import { NOTE_WORDING } from "../text/wording/notes.ts";

export type KeepNeeds = Pick<SharedServices, "words" | "limits" | "conceal" | "retention">;

/** `about` gives its id, where it is used and for how long. `notice` adds how it reads, if it was masked. Both are plain text. */
type Kept = { kind: "kept"; note: Note; about: string; notice: string };

const LONGEST_ECHOED_ID = 40;

/** The words as they would be stored, or why they cannot be. */
export function asStored(
  { words, limits, conceal }: KeepNeeds,
  given: string,
): { kind: "text"; text: string; masked: boolean } | Refusal {
  const say = NOTE_WORDING[words.language].refused;
  const typed = given.replaceAll("\0", "\uFFFD").toWellFormed().trim();
  const { length } = [...typed];
  if (length === 0) return { kind: "refuse", why: say.empty };
  if (length > limits.noteChars)
    return { kind: "refuse", why: say.tooLong(words.number(length), words.number(limits.noteChars)) };
  const text = conceal(typed);
  return { kind: "text", text, masked: text !== typed };
}

/** Masks and stores a note. Call it last in the transaction. */
export async function keepNote(needs: KeepNeeds, tx: Db, given: NewNote, act: Act): Promise<Kept | Refusal> {
  const { words, limits } = needs;
  const say = NOTE_WORDING[words.language];
  const fit = asStored(needs, given.text);
  if (fit.kind === "refuse") return fit;
  const stored = await storeNote(tx, { ...given, text: fit.text }, act, limits.notes);
  if (stored.kind === "full") return { kind: "refuse", why: say.refused.full(words.number(limits.notes)) };
  if (stored.kind === "nothingToReplace") return noSuchNote(needs, given.replaces ?? "");
  const { note, replaced, renewed } = stored;
  const about = words.join(
    renewed ? say.renewed(note.id) : say.kept(note.id),
    replaced ? say.replaced(replaced.id) : "",
    say.used[given.scope.kind],
    lifetimeOf(needs),
  );
  return {
    kind: "kept",
    note,
    about,
    notice: words.join(about, fit.masked ? say.masked(oneLine(note.text)) : ""),
  };
}

/** A sentence, or none. In days, since `words.duration` would call 90 of them 3 months and 6 days. */
export function lifetimeOf({ words, retention }: KeepNeeds): string {
  if (!retention) return "";
  const span = Duration.fromMillis(retention, { locale: words.language });
  const inDays = span.shiftTo("days", "hours", "minutes", "seconds").removeZeros();
  return NOTE_WORDING[words.language].lifetime(inDays.toHuman());
}

/** The same for a note that is someone else's, so that nobody learns which ids exist. */
export function noSuchNote({ words }: Pick<KeepNeeds, "words">, id: string): Refusal {
  return { kind: "refuse", why: NOTE_WORDING[words.language].refused.notFound(clip(id, LONGEST_ECHOED_ID)) };
}
