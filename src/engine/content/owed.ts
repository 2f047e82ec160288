import type { StoredPicture } from "../../parts/picture.ts";
import type { Owed } from "../../store/records/content.ts";
import type { Run } from "../../store/records/run.ts";

/** In a note's `until`: it lapses once a model has read the message. */
export const MODEL_READS = "model";

/** Has it go out with the run's next message, unless it is there already or has been said. */
export function owe(run: Run, owed: Owed): void {
  const isSaid = "note" in owed && run.replies.some((reply) => reply.includes(owed.note));
  if (!isSaid && !run.owed.some((other) => JSON.stringify(other) === JSON.stringify(owed)))
    run.owed.push(owed);
}

/** Drops the notes that say that this has not been read. */
export function markRead(run: Run, id: string): void {
  run.owed = run.owed.filter((owed) => !("note" in owed && owed.until?.includes(id)));
}

/** Takes the notes, pictures and files that the run owes. A stopped run gives none, since its asker no longer wants them. */
export function takeOwed(run: Run): {
  notes: string[];
  pictures: StoredPicture[];
  files: Extract<Owed, { file: string }>[];
} {
  const all = run.stopped ? [] : run.owed;
  run.owed = [];
  const notes = [...new Set(all.flatMap((owed) => ("note" in owed ? owed.note : [])))];
  run.replies.push(...notes);
  const pictures = all.flatMap((owed) => ("picture" in owed ? owed.picture : []));
  return { notes, pictures, files: all.filter((owed) => "file" in owed) };
}
