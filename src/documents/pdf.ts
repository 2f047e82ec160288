import { fileURLToPath } from "node:url";
import type { PDFPageProxy } from "pdfjs-dist";
import { some } from "../text/cells.ts";
import { DOCUMENT_LIMITS } from "./limits.ts";
import { linesOf, type Piece } from "./pdf-lines.ts";
import { type Contents, Refusal } from "./reading.ts";
import type { Words } from "./wording.ts";

// pdf.js makes one of these as it loads, and takes the class from its optional canvas. Text needs none.
Object.assign(globalThis, { DOMMatrix: class {} });
const { getDocument, VerbosityLevel } = await import("pdfjs-dist/legacy/build/pdf.mjs");

/** Without these, Chinese in a font that is not embedded vanishes. */
const CHARACTER_MAPS = fileURLToPath(new URL("cmaps/", import.meta.resolve("pdfjs-dist/package.json")));
const FIELD_FONT_SIZE = 10;
/** A font that does not name its letters gives control and private characters. Symbols give a few too. */
const GARBLED_SHARE = 0.2;

export async function readPdf(bytes: Uint8Array, words: Words): Promise<Contents> {
  const pdf = await getDocument({
    data: new Uint8Array(bytes),
    cMapUrl: CHARACTER_MAPS,
    cMapPacked: true,
    isEvalSupported: false,
    verbosity: VerbosityLevel.ERRORS,
  }).promise.catch((error: Error) => {
    throw error.name === "PasswordException" ? new Refusal(words.password) : error;
  });
  if (pdf.numPages > DOCUMENT_LIMITS.pages) throw new Refusal(words.tooManyPages(pdf.numPages));

  const pages: string[] = [];
  const flaws = {
    damagedPages: [] as number[],
    pagesWithoutText: [] as number[],
    garbledPages: [] as number[],
  };
  for (let number = 1; number <= pdf.numPages; number++) {
    const text = await pdf
      .getPage(number)
      .then(textOf)
      .catch(() => undefined);
    if (text === undefined) flaws.damagedPages.push(number);
    else if (text === "") flaws.pagesWithoutText.push(number);
    else if (isGarbled(text)) flaws.garbledPages.push(number);
    if (text) pages.push(`${words.page(number)}\n${text}`);
  }
  if (pages.length === 0) throw new Refusal(flaws.damagedPages.length > 0 ? words.damaged : words.scan);
  const problems = (Object.keys(flaws) as (keyof typeof flaws)[])
    .filter((flaw) => flaws[flaw].length > 0)
    .map((flaw) => words[flaw](some(flaws[flaw])));
  return { parts: [{ kind: "text", text: pages.join("\n\n") }], problems };
}

async function textOf(page: PDFPageProxy): Promise<string> {
  const { items } = await page.getTextContent();
  const printed = items.flatMap((item): Piece | [] => {
    if (!("str" in item)) return [];
    const [a, b, c, d, x, y] = item.transform;
    const isVertical = item.dir === "ttb";
    const angle = Math.atan2(b, a) - (isVertical ? Math.PI / 2 : 0);
    return {
      text: item.str,
      x,
      y,
      angle,
      size: Math.hypot(c, d),
      length: isVertical ? item.height : item.width,
    };
  });
  const text = linesOf([...printed, ...(await filledIn(page))]);
  page.cleanup();
  return text;
}

/** What was typed into a form, or onto the page, is not part of the page's own text. */
async function filledIn(page: PDFPageProxy): Promise<Piece[]> {
  return (await page.getAnnotations()).flatMap((note): Piece | [] => {
    const { fieldType, fieldValue, checkBox, radioButton, exportValue, buttonValue, rect } = note;
    if (note.hidden || note.password) return [];
    let text = "";
    if (checkBox || radioButton) text = fieldValue === (exportValue ?? buttonValue) ? "[x]" : "[ ]";
    else if (fieldType === "Tx" || fieldType === "Ch") text = [fieldValue ?? []].flat().join(", ");
    else if (note.subtype === "FreeText" || note.subtype === "Text") text = note.contentsObj?.str ?? "";
    const [left, bottom, right, top] = rect;
    const y = Math.max(top - 1.5 * FIELD_FONT_SIZE, (bottom + top - FIELD_FONT_SIZE) / 2);
    return { text, x: left, y, angle: 0, size: FIELD_FONT_SIZE, length: right - left };
  });
}

function isGarbled(text: string): boolean {
  const unnamed = text.match(/[^\P{Cc}\s]|[\p{Co}\uFFFD]/gu)?.length ?? 0;
  return unnamed > text.length * GARBLED_SHARE;
}
