import { attachmentsIn, everyPart } from "../../parts/attachments.ts";
import type { Attachment, Part } from "../../parts/part.ts";
import type { Owed } from "../../store/records/content.ts";
import type { Caveat } from "../../tables/notes.ts";
import { quoteSome, some } from "../../text/cells.ts";
import { clip } from "../../text/clip.ts";
import { plain } from "../../text/markdown.ts";
import type { FileWording } from "../../text/wording/files.ts";
import { MODEL_READS } from "./owed.ts";

// What code tells a person about what it could not read.

const MOST_NOTES = 5;
const MOST_NAMES = 3;
const NAME_CHARS = 60;

/** Files that share a problem share a line. */
export function problemNotes(parts: readonly Part[], words: FileWording): Owed[] {
  const troubled = attachmentsIn(parts).filter(({ problem }) => problem);
  const problems = [...new Set(troubled.map(({ problem = "" }) => problem))];
  const notes = problems.slice(0, MOST_NOTES).map((problem) => {
    const files = troubled.filter((file) => file.problem === problem);
    const names = namesOf(files.filter(({ name }) => name));
    return names ? words.about(names, plain(problem)) : plain(problem);
  });
  const rest = troubled.filter(({ problem = "" }) => problems.indexOf(problem) >= MOST_NOTES);
  const others = some(rest.map(({ name, label, kind }) => shown(name || label || kind)));
  return [...notes, ...(others ? [words.more(others)] : [])].map((note) => ({ note }));
}

export function caveatNotes(caveats: readonly Caveat[], words: FileWording): Owed[] {
  return caveats.map(({ kind, count, examples }) => ({
    note: words.caveat[kind](count, plain(quoteSome(examples))),
  }));
}

/** For what was cut before it could be stored. */
export function lossNotes(parts: readonly Part[], name: string, words: FileWording): Owed[] {
  const isCut = everyPart(parts).some((part) => "cut" in part && part.cut);
  return isCut ? [{ note: words.endLost(name) }] : [];
}

export function shortenedNotes(shortened: ReadonlyMap<string, string[]>, words: FileWording): Owed[] {
  return [...shortened].map(([name, until]) => ({ note: words.onlyPart(shown(name)), until }));
}

/** For a message that code answers by itself. */
export function unusedNotes(parts: readonly Part[], words: FileWording): Owed[] {
  if (parts.length === 0) return [];
  const files = attachmentsIn(parts).filter(({ name }) => name);
  const name = files.length === parts.length ? namesOf(files) : words.attached;
  return [{ note: words.unused(name), until: [MODEL_READS] }];
}

function namesOf(files: readonly Attachment[]): string {
  return some(
    files.map(({ name = "" }) => shown(name)),
    MOST_NAMES,
  );
}

function shown(name: string): string {
  return plain(clip(name, NAME_CHARS));
}
