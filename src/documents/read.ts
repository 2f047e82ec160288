import { serialize } from "node:v8";
import { unlessAborted } from "../runtime/abort.ts";
import { MEBIBYTE } from "../runtime/body.ts";
import { ownProcess } from "../runtime/own-process.ts";
import type { Language } from "../text/language.ts";
import { type DocumentFile, formatOf, type Readable } from "./format.ts";
import { DOCUMENT_LIMITS } from "./limits.ts";
import { type Reading, readingOf } from "./reading.ts";
import { readText } from "./text.ts";
import { WORDS } from "./wording.ts";

export type { Reading };

export interface Job {
  format: Readable;
  bytes: Uint8Array;
  language: Language;
}

/** Text up to this size takes less time to read than a process takes to start. */
const SMALL_TEXT_BYTES = 100_000;

const reader = ownProcess(
  "documents/read-main.js",
  // Without add-ons, pdf.js leaves its optional canvas alone.
  [`--max-old-space-size=${DOCUMENT_LIMITS.heapBytes / MEBIBYTE}`, "--no-addons"],
  DOCUMENT_LIMITS.seconds * 1000,
);

/** Whatever is wrong with the file is a `problem`. It rejects only when `signal` fires, or no process can start. */
export async function readDocument(
  file: DocumentFile,
  { language, signal }: { language: Language; signal: AbortSignal },
): Promise<Reading> {
  const { bytes } = file;
  const words = WORDS[language];
  if (bytes.length === 0) return { kind: "unread", problem: words.empty };
  const format = formatOf(file);
  if (format.kind === "picture") return format;
  if (format.kind === "unreadable") return { kind: "unread", problem: words[format.why] };
  const { kind } = format;
  if ((kind === "text" || kind === "csv") && bytes.length <= SMALL_TEXT_BYTES) {
    return readingOf(() => readText(bytes, kind, words), words);
  }
  const job: Job = { format: kind, bytes, language };
  try {
    return JSON.parse(String(await unlessAborted(signal, () => reader(serialize(job), signal))));
  } catch (error) {
    signal.throwIfAborted();
    const ended = error as { killed?: boolean; signal?: string | null };
    if (!ended.signal) throw error;
    return { kind: "unread", problem: ended.killed ? words.tooSlow : words.tooHeavy };
  }
}
