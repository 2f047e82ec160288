import { attachmentsIn, everyPart } from "../../parts/attachments.ts";
import { isUnread, type Part, type Post, partsOf } from "../../parts/part.ts";
import type { Run } from "../../store/records/run.ts";
import { tableIn } from "../../tables/find.ts";
import { FILE_WORDING } from "../../text/wording/files.ts";
import { conceal, concealRows } from "../../tools/conceal.ts";
import type { RunDraft } from "../draft.ts";
import { Abridger } from "./abridge.ts";
import { lossNotes, problemNotes, shortenedNotes } from "./notes.ts";
import { type FileNeeds, readFiles } from "./read-files.ts";

const MOST_TYPED_TABLES = 10;

/** Reads what came with a run's message and its thread, stores it, and notes what the asker must be told. */
export async function takeIn(needs: FileNeeds, draft: RunDraft, thread: readonly Post[]): Promise<void> {
  const { shelf, limits, how } = needs;
  const { run, log } = draft;
  const words = FILE_WORDING[how.language];
  // Copies, so that a run that is stopped meanwhile saves nothing that is half read.
  const own = structuredClone(run.parts);
  const posts = thread.map((post) => ({ ...post, parts: structuredClone(partsOf(post)) }));
  const newestFirst = [...own, ...posts.toReversed().flatMap(({ parts }) => parts)];
  const losses = [
    ...lossNotes(own, words.attached, words),
    ...lossNotes(posts.flatMap(partsOf), words.thread, words),
  ];
  await readFiles({ ...needs, runId: run.id, log }, attachmentsIn(newestFirst));

  const abridger = new Abridger(shelf, how, limits.historyChars / 2);
  const parts = await abridger.stored(own, words.attached);
  const earlier: Post[] = [];
  for (const post of posts) earlier.push({ ...post, parts: await abridger.stored(post.parts, words.thread) });
  await keepTypedTables(needs, run.text, [...parts, ...earlier.toReversed().flatMap(partsOf)]);
  Object.assign(run, {
    parts: await abridger.fitted(parts, words.attached),
    earlier: await abridger.thread(earlier, words.thread, limits.historyChars),
  });

  run.owed.push(...problemNotes(newestFirst, words), ...losses);
  if (!run.workflow) run.owed.push(...shortenedNotes(abridger.shortened, words));
  const read = attachmentsIn(newestFirst)
    .filter((file) => !isUnread(file))
    .map(({ name = "", size }) => ({ name: conceal(name, how), size }));
  if (read.length > 0) draft.record(null, "file", { read });
}

/** Whether a run ended before it came to its thread's files, as one does that `/help` answers. */
export function leftFilesUnread({ earlier, end }: Run): boolean {
  const files = attachmentsIn(earlier.flatMap(partsOf));
  return end !== "reset" && files.some((file) => isUnread(file) && !file.problem);
}

async function keepTypedTables({ shelf, how }: FileNeeds, typed: string, parts: Part[]): Promise<void> {
  const words = FILE_WORDING[how.language];
  const quoted = everyPart(parts).flatMap((part) => (part.kind === "text" && !part.stored ? part.text : []));
  let count = 0;
  for (const text of [typed, ...quoted]) {
    const table = count < MOST_TYPED_TABLES && tableIn(text);
    if (!table) continue;
    const rows = await concealRows(table.rows, how);
    await shelf.keep(`typed ${count++}`, words.typedTable(rows[0]?.join(", ") ?? ""), { rows });
  }
}
