import type { Readable } from "node:stream";
import { decode, Parser } from "saxen";
import { type Entry, fromBufferPromise } from "yauzl";

/** Real sheets shrink to between a fifth and a fiftieth. */
const MAX_RATIO = 100;
const ANY_RATIO_BELOW_BYTES = 10_000_000;
const MAX_PARTS = 10_000;
/** Excel's longest cell has 32,767 characters. */
const MAX_CHARACTERS_BETWEEN_TAGS = 2_000_000;

export class WorkbookError extends Error {
  constructor(
    readonly reason: "unreadable" | "too_large",
    cause?: unknown,
  ) {
    super(reason === "too_large" ? "The workbook unpacks to too much." : "This is no .xlsx workbook.", {
      cause,
    });
  }
}

export type Attributes = Partial<Record<string, string>>;

/** Names come without their namespace. */
export interface Visitor {
  open?(name: string, attributes: () => Attributes): void;
  text?(text: string): void;
  close?(name: string): void;
}

/** Visits one XML part of the archive, and pauses after each piece of it. */
export type PartReader = (path: string, visitor: Visitor, maxBytes?: number) => AsyncGenerator<void>;

/** A zip file of which only the index has been read. */
export interface Archive {
  entries: Entry[];
  packedBytes: number;
  /** Fails if the part outgrows its stated size. */
  unpack(entry: Entry): Promise<Readable>;
}

/** @throws `WorkbookError` */
export async function openArchive(content: Buffer): Promise<Archive> {
  try {
    const zip = await fromBufferPromise(content, { lazyEntries: true, validateEntrySizes: true });
    if (zip.entryCount > MAX_PARTS) throw new WorkbookError("too_large");
    const entries: Entry[] = [];
    for await (const entry of zip.eachEntry()) entries.push(entry);
    return { entries, packedBytes: content.length, unpack: (entry) => zip.openReadStreamPromise(entry) };
  } catch (error) {
    throw asWorkbookError(error);
  }
}

export function unpackedSize(entries: readonly Entry[]): number {
  return entries.reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0);
}

/** The archive's stated sizes are checked before anything is unpacked. */
export function partReader(archive: Archive, maxUnpackedBytes: number): PartReader {
  const believable = Math.max(ANY_RATIO_BELOW_BYTES, archive.packedBytes * MAX_RATIO);
  if (unpackedSize(archive.entries) > Math.min(maxUnpackedBytes, believable))
    throw new WorkbookError("too_large");
  const entries = new Map(archive.entries.map((entry) => [entry.fileName.toLowerCase(), entry]));

  return async function* (path, visitor, maxBytes = maxUnpackedBytes) {
    const entry = entries.get(path.toLowerCase());
    if (!entry) throw new WorkbookError("unreadable");
    if (entry.uncompressedSize > maxBytes) throw new WorkbookError("too_large");
    let sinceTag = 0;
    const parser = new Parser()
      .on("openTag", (name, attributes) => {
        sinceTag = 0;
        visitor.open?.(localName(name), attributes);
      })
      .on("closeTag", (name) => visitor.close?.(localName(name)))
      .on("text", (text) => visitor.text?.(unescaped(text)))
      .on("cdata", (text) => visitor.text?.(text));
    try {
      for await (const chunk of (await archive.unpack(entry)).setEncoding("utf8")) {
        sinceTag += chunk.length;
        if (sinceTag > MAX_CHARACTERS_BETWEEN_TAGS) throw new WorkbookError("too_large");
        parser.write(chunk);
        yield;
      }
      parser.end();
    } catch (error) {
      throw asWorkbookError(error);
    }
  };
}

export function asWorkbookError(error: unknown): WorkbookError {
  return error instanceof WorkbookError ? error : new WorkbookError("unreadable", error);
}

export function unescaped(text: string): string {
  // The parser cuts a numbered character to 16 bits, which would spoil an emoji.
  const whole = text.replace(/&#(x[\da-f]{5}|\d{5,6});/gi, (entity, code) =>
    Number(`0${code}`) > 0xffff ? String.fromCodePoint(Number(`0${code}`)) : entity,
  );
  return decode(whole);
}

function localName(name: string): string {
  return name.slice(name.indexOf(":") + 1);
}
