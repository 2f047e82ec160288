import { buffer } from "node:stream/consumers";
import type { Entry } from "yauzl";
import {
  type Archive,
  openArchive,
  partReader,
  unpackedSize,
  WorkbookError,
} from "../text/workbook/parts.ts";
import { gathering } from "../text/workbook/sheet.ts";
import { DOCUMENT_LIMITS } from "./limits.ts";
import { type Contents, Refusal } from "./reading.ts";
import type { Words } from "./wording.ts";
import { readWorkbook } from "./xlsx.ts";

const OTHER_OFFICE = /^(ppt\/|xl\/workbook\.bin$|mimetype$|index\/document\.iwa$|ofd\.xml$)/i;

/** Reads a zip file, if it is a workbook or a Word document. */
export async function readOffice(bytes: Uint8Array, words: Words): Promise<Contents> {
  try {
    return await readArchive(
      await openArchive(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)),
      words,
    );
  } catch (error) {
    const isTooLarge = error instanceof WorkbookError && error.reason === "too_large";
    throw isTooLarge ? new Refusal(words.unpacksTooFar) : error;
  }
}

async function readArchive(archive: Archive, words: Words): Promise<Contents> {
  const named = (pattern: RegExp): Entry[] =>
    archive.entries.filter(({ fileName }) => pattern.test(fileName));

  if (named(OTHER_OFFICE).length > 0) throw new Refusal(words.otherOffice);
  if (named(/^xl\/|^workbook\.xml$/i).length > 0) {
    const { parts, problems } = await readWorkbook(archive, words);
    const pictures = named(/^xl\/media\/./i).length;
    return { parts, problems: pictures > 0 ? [...problems, words.picturesLeftOut(pictures)] : problems };
  }
  if (named(/^word\//i).length === 0) throw new Refusal(words.archive);

  const markup = named(/\.(xml|rels)$/i);
  if (unpackedSize(markup) > DOCUMENT_LIMITS.unpackedWordBytes) throw new Refusal(words.unpacksTooFar);
  // Mammoth trusts the stated sizes. It gets only what was unpacked here, where no part may outgrow its own.
  const files = new Map<string, Buffer>();
  for (const entry of markup) files.set(entry.fileName, await buffer(await archive.unpack(entry)));
  const { parts, problems } = await (await import("./docx.ts")).readWord(files, words);
  const margins = await marginsOf(archive, named(/^word\/(header|footer)\d*\.xml$/i));
  return {
    parts: margins ? [...parts, { kind: "text", text: `[${words.margins}: ${margins}]` }] : parts,
    problems,
  };
}

/** Mammoth leaves out headers and footers, where a letter has its sender and its reference. */
async function marginsOf(archive: Archive, entries: readonly Entry[]): Promise<string> {
  const read = partReader(archive, DOCUMENT_LIMITS.unpackedBytes);
  const lines = new Set<string>();
  const visitor = gathering("p", (line) => lines.add(line.trim()));
  for (const { fileName } of entries) for await (const _ of read(fileName, visitor));
  return [...lines].filter((line) => /\p{L}|\d{4}/u.test(line)).join("\n");
}
