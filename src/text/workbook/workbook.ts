import { posix } from "node:path";
import { isDateFormat } from "numfmt";
import {
  type Archive,
  type Attributes,
  asWorkbookError,
  openArchive,
  type PartReader,
  partReader,
  unescaped,
} from "./parts.ts";
import { SharedTexts } from "./shared-texts.ts";
import { type Book, type CellStyle, type RowOptions, readRows, readStrings, type SheetRow } from "./sheet.ts";

/** A sheet's XML is several times as long as the text in its cells. */
export const MARKUP_FACTOR = 5;
const MAX_INDEX_BYTES = 20_000_000;
/** The built-in formats that change what a number means: percentages and durations. */
const BUILT_IN: Partial<Record<string, string>> = {
  9: "0%",
  10: "0.00%",
  45: "mm:ss",
  46: "[h]:mm:ss",
  47: "mm:ss.0",
};

export interface Sheet {
  name: string;
  hidden: boolean;
  /** The rows that hold anything, a few at a time. Each call starts at the top. */
  rows(options?: RowOptions): AsyncGenerator<SheetRow[]>;
}

/** How zip files (.xlsx, .ods, .numbers) and the older .xls begin. */
export function looksLikeWorkbook(start: Buffer): boolean {
  return ["504b0304", "d0cf11e0"].includes(start.toString("hex", 0, 4));
}

/**
 * Opens an .xlsx file. Only its shared texts are held in memory, and its sheets are read as they unpack.
 *
 * @param maxTextBytes The most that a sheet may hold, measured as if it were saved as CSV.
 * @throws `WorkbookError`, here or while rows are read.
 */
export async function openWorkbook(content: Buffer | Archive, maxTextBytes: number): Promise<Sheet[]> {
  try {
    const archive = Buffer.isBuffer(content) ? await openArchive(content) : content;
    return await sheetsIn(partReader(archive, maxTextBytes * MARKUP_FACTOR), maxTextBytes);
  } catch (error) {
    throw asWorkbookError(error);
  }
}

async function sheetsIn(read: PartReader, maxTextBytes: number): Promise<Sheet[]> {
  const main = (await linksOf(read, "")).find(({ type }) => type === "officeDocument")?.path ?? "";
  const links = await linksOf(read, main);
  const pathOf = (type: string): string | undefined => links.find((link) => link.type === type)?.path;
  const [strings, styles] = [pathOf("sharedStrings"), pathOf("styles")];
  const index = await elementsOf(read, main, ["workbookPr", "sheet"]);
  const book: Book = {
    strings: strings ? await readStrings(read, strings, maxTextBytes) : new SharedTexts(),
    styles: styles ? await stylesOf(read, styles) : [],
    from1904: index.some(({ date1904 }) => date1904 === "1" || date1904 === "true"),
    maxTextBytes,
  };
  return index.flatMap((sheet) => {
    const linkId = Object.entries(sheet).find(([name]) => name.endsWith(":id"))?.[1];
    const path = links.find(({ id, type }) => id === linkId && type === "worksheet")?.path;
    if (!path) return [];
    const hidden = (sheet.state ?? "visible") !== "visible";
    return {
      name: unescaped(sheet.name ?? ""),
      hidden,
      rows: (options) => readRows(read, path, book, options),
    };
  });
}

async function linksOf(read: PartReader, part: string): Promise<Record<"id" | "type" | "path", string>[]> {
  const { dir, base } = posix.parse(part);
  const links = await elementsOf(read, posix.join(dir, "_rels", `${base}.rels`), ["Relationship"]);
  return links.map(({ Id = "", Type = "", Target = "" }) => ({
    id: Id,
    type: posix.basename(Type),
    path: posix.resolve("/", dir, Target).slice(1),
  }));
}

async function stylesOf(read: PartReader, path: string): Promise<CellStyle[]> {
  const elements = await elementsOf(read, path, ["numFmt", "cellXfs", "xf"]);
  const start = elements.findIndex(({ element }) => element === "cellXfs");
  const codes = new Map(
    elements
      .slice(0, start)
      .flatMap(({ numFmtId, formatCode }) => (formatCode ? [[numFmtId, formatCode]] : [])),
  );
  return elements.slice(start + 1).map(({ numFmtId }) => {
    const format = unescaped(codes.get(numFmtId) ?? BUILT_IN[numFmtId ?? ""] ?? "");
    return { format, isDate: format ? isDateFormat(format) : isBuiltInDate(Number(numFmtId)) };
  });
}

/** From 27 on, these are the East Asian ones. */
function isBuiltInDate(format: number): boolean {
  return (format >= 14 && format <= 22) || (format >= 27 && format <= 36) || (format >= 50 && format <= 58);
}

async function elementsOf(read: PartReader, path: string, names: string[]): Promise<Attributes[]> {
  const found: Attributes[] = [];
  const open = (element: string, attributes: () => Attributes): void => {
    if (names.includes(element)) found.push({ ...attributes(), element });
  };
  for await (const _ of read(path, { open }, MAX_INDEX_BYTES));
  return found;
}
