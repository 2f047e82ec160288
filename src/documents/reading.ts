import type { Table, Text } from "../parts/part.ts";
import { withoutControls } from "../text/cells.ts";
import type { PictureType } from "./format.ts";
import { DOCUMENT_LIMITS } from "./limits.ts";
import type { Words } from "./wording.ts";

/** A `problem` gives the cause and the remedy, for people. Beside `parts`, it says what they lack. */
export type Reading =
  | { kind: "read"; parts: (Text | Table)[]; problem?: string }
  | { kind: "unread"; problem: string }
  | { kind: "picture"; mediaType: PictureType };

/** What the reader of one format found. */
export interface Contents {
  parts: (Text | Table)[];
  problems: string[];
}

/** Ends a reading. Its message is the problem. */
export class Refusal extends Error {}

/** Holds every format to the same limits, and drops the control characters that a database or terminal would mind. */
export async function readingOf(read: () => Contents | Promise<Contents>, words: Words): Promise<Reading> {
  let [characters, cells] = [0, 0];
  function kept(text: string): string {
    characters += text.length;
    if (characters > DOCUMENT_LIMITS.characters) throw new Refusal(words.tooLong);
    return withoutControls(text.replace(/\r\n?|[\v\f]/g, "\n"));
  }
  function keptRow(row: string[]): string[] {
    cells += row.length;
    if (cells > DOCUMENT_LIMITS.cells) throw new Refusal(words.tooManyCells);
    return row.map(kept);
  }
  try {
    const found = await read();
    const parts = found.parts
      .map((part) =>
        part.kind === "text" ? { ...part, text: kept(part.text) } : { ...part, rows: part.rows.map(keptRow) },
      )
      .filter((part) => part.kind === "table" || /\S/.test(part.text));
    const problem = found.problems.join(" ");
    if (parts.length === 0) return { kind: "unread", problem: problem || words.empty };
    return { kind: "read", parts, ...(problem && { problem }) };
  } catch (error) {
    return { kind: "unread", problem: error instanceof Refusal ? error.message : words.damaged };
  }
}
