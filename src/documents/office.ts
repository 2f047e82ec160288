import { buffer } from "node:stream/consumers";
import { type Entry, fromBufferPromise } from "yauzl";
import { openParts } from "../text/workbook/parts.ts";
import { gathering } from "../text/workbook/sheet.ts";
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
  if (named(/^xl\/|^workbook\.xml$/i).length > 0) {
    const { parts, problems } = await readWorkbook(content, words);
    const pictures = named(/^xl\/media\/./i).length;
    return { parts, problems: pictures > 0 ? [...problems, words.picturesLeftOut(pictures)] : problems };
  }
  if (named(/^word\//i).length === 0) throw new Refusal(words.archive);

  const markup = named(/\.(xml|rels)$/i);
  if (sizeOf(markup) > DOCUMENT_LIMITS.unpackedWordBytes) throw new Refusal(words.unpacksTooFar);
  // Mammoth trusts the stated sizes. It gets only what was unpacked here, where no part may outgrow its own.
  const files = new Map<string, Buffer>();
  for (const entry of markup) files.set(entry.fileName, await buffer(await zip.openReadStreamPromise(entry)));
  const { parts, problems } = await (await import("./docx.ts")).readWord(files, words);
  const margins = await marginsOf(content, named(/^word\/(header|footer)\d*\.xml$/i));
  return {
    parts: margins ? [...parts, { kind: "text", text: `[${words.margins}: ${margins}]` }] : parts,
    problems,
  };
}

/** Mammoth leaves out headers and footers, where a letter has its sender and its reference. */
async function marginsOf(content: Buffer, entries: readonly Entry[]): Promise<string> {
  const read = await openParts(content, DOCUMENT_LIMITS.unpackedBytes);
  const lines = new Set<string>();
  const visitor = gathering("p", (line) => lines.add(line.trim()));
  for (const { fileName } of entries) for await (const _ of read(fileName, visitor));
  return [...lines].filter((line) => /\p{L}|\d{4}/u.test(line)).join("\n");
}

function sizeOf(entries: readonly Entry[]): number {
  return entries.reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0);
}
