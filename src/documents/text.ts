import { isUtf8 } from "node:buffer";
import { stripVTControlCharacters } from "node:util";
import { readCsv } from "./csv.ts";
import { DOCUMENT_LIMITS } from "./limits.ts";
import { type Contents, Refusal } from "./reading.ts";
import type { Words } from "./wording.ts";

export function readText(bytes: Uint8Array, format: "text" | "csv", words: Words): Contents {
  const encoding = encodingOf(bytes);
  const text = new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, "\n");
  if (text.length > DOCUMENT_LIMITS.characters) throw new Refusal(words.tooLong);
  const { parts, problems }: Contents =
    format === "csv"
      ? readCsv(text, words)
      : { parts: [{ kind: "text", text: stripVTControlCharacters(text) }], problems: [] };
  const isSpoilt = !isUtf8(bytes) && text.includes("\uFFFD");
  return { parts, problems: isSpoilt ? [words.badCharacters, ...problems] : problems };
}

/** Nobody can name an encoding in a chat. Windows marks UTF-16, and saves Chinese as GB18030 with no mark. */
function encodingOf(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  if (isUtf8(bytes)) return "utf-8";
  // Western accents can pass for GB18030 too, but only as lone characters.
  const chinese = new TextDecoder("gb18030").decode(bytes);
  return /\p{sc=Han}{2}/u.test(chinese) && !chinese.includes("\uFFFD") ? "gb18030" : "utf-8";
}
