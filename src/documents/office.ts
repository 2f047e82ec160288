import { finished } from "node:stream/promises";
import { type Entry, fromBufferPromise } from "yauzl";
import { DOCUMENT_LIMITS } from "./limits.ts";
import { type Contents, Refusal } from "./reading.ts";
import type { Words } from "./wording.ts";
import { readWorkbook } from "./xlsx.ts";

const MAX_ENTRIES = 10_000;
const OTHER_OFFICE = /^(ppt\/|xl\/workbook\.bin$|mimetype$|index\/document\.iwa$|ofd\.xml$)/i;

/** Reads a zip file, if it is a workbook or a Word document. */
export async function readOffice(bytes: Uint8Array, words: Words): Promise<Contents> {
  const content = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const zip = await fromBufferPromise(content, { lazyEntries: true, validateEntrySizes: true });
  if (zip.entryCount > MAX_ENTRIES) throw new Refusal(words.unpacksTooFar);
  const entries: Entry[] = [];
  for await (const entry of zip.eachEntry()) entries.push(entry);
  const named = (pattern: RegExp): Entry[] => entries.filter(({ fileName }) => pattern.test(fileName));

  if (named(OTHER_OFFICE).length > 0) throw new Refusal(words.otherOffice);
  if (named(/^xl\//i).length > 0) return readWorkbook(content, words);
  if (named(/^word\//i).length === 0) throw new Refusal(words.archive);

  const markup = named(/\.(xml|rels)$/i);
  if (sizeOf(entries) > DOCUMENT_LIMITS.unpackedBytes || sizeOf(markup) > DOCUMENT_LIMITS.unpackedWordBytes) {
    throw new Refusal(words.unpacksTooFar);
  }
  // Mammoth trusts the stated sizes. Unpacking here fails as soon as a part outgrows its own.
  for (const entry of entries) await finished((await zip.openReadStreamPromise(entry)).resume());
  return (await import("./docx.ts")).readWord(content, words);
}

function sizeOf(entries: readonly Entry[]): number {
  return entries.reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0);
}
