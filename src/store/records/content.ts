import type { StoredPicture } from "../../parts/picture.ts";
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

/** What became of the files and pictures in a tool's result. */
export type Attached = {
  /** Follows the result's text. */
  forModel: string;
  /** The pictures for the model, and those for the person. */
  seen: { stored: string; mediaType: string }[];
  posted: StoredPicture[];
  /** For the audit. */
  read: { name: string; size: number }[];
};

/** What a run still owes its asker. It goes out with the run's next message. */
export type Owed =
  /** Markdown on what was not read. It lapses once anything that `until` names has been read after all. */
  | { note: string; until?: string[] }
  | { picture: StoredPicture }
  /** The task that holds a spreadsheet. */
  | { file: string; name: string; size: number };

export function usesContent({ plan }: Pick<Call, "plan">): boolean {
  return plan?.usesContent ?? false;
}
