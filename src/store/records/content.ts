import type { Call } from "./run.ts";

/** An `upload` is a file as it came, which is kept only until it has been read. */
export type ContentKind = "upload" | "text" | "table" | "picture";

/** What is known of stored content without loading it. */
export interface Stored {
  id: string;
  kind: ContentKind;
  name: string;
  /** The characters of a text, the rows under a table's headings, or else bytes. */
  size: number;
}

/** What a run still owes its asker. It goes out with the run's next message. */
export type Owed =
  /** Markdown on what was not read. It lapses once anything that `until` names has been read after all. */
  | { note: string; until?: string[] }
  /** The task that holds a spreadsheet. */
  | { file: string; name: string; size: number };

export function usesContent({ plan }: Pick<Call, "plan">): boolean {
  return plan?.usesContent ?? false;
}
