import { MEBIBYTE } from "../runtime/body.ts";

/** `docs/files.md` gives the reasons. */
export const DOCUMENT_LIMITS = {
  pages: 300,
  cells: 500_000,
  characters: 5_000_000,
  unpackedBytes: 100 * MEBIBYTE,
  /** Word's markup is held as a tree, which takes some thirty times its size. */
  unpackedWordBytes: 10 * MEBIBYTE,
  seconds: 30,
  heapBytes: 384 * MEBIBYTE,
  memoryBytes: 640 * MEBIBYTE,
} as const;
