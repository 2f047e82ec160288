import { type Finding, warning } from "../runtime/findings.ts";
import type { Limits } from "../runtime/limits.ts";

/** A note's line also holds its id, its author and its date. */
const BESIDE_THE_TEXT = 200;

export function checkNotes({ noteChars, memoryChars }: Pick<Limits, "noteChars" | "memoryChars">): Finding[] {
  const needed = noteChars + BESIDE_THE_TEXT;
  if (memoryChars >= needed) return [];
  return [
    warning(
      `A note may have ${noteChars} characters and a prompt has ${memoryChars} for all notes, so a long one would never be used.`,
      `Raise limits.memoryChars to ${needed} or more, or lower limits.noteChars.`,
    ),
  ];
}
