import { isUtf8 } from "node:buffer";
import { stripVTControlCharacters } from "node:util";
import { readCsv } from "./csv.ts";
import { DOCUMENT_LIMITS } from "./limits.ts";
import { type Contents, Refusal } from "./reading.ts";
import type { Words } from "./wording.ts";

/** How each byte order mark begins. */
const MARKS: Partial<Record<string, string>> = {
  "255,254": "utf-16le",
  "254,255": "utf-16be",
  "239,187": "utf-8",
};

export function readText(bytes: Uint8Array, format: "text" | "csv", words: Words): Contents {
  const encoding = encodingOf(bytes);
  const text = stripVTControlCharacters(new TextDecoder(encoding).decode(bytes)).replace(/\r\n?/g, "\n");
  if (text.length > DOCUMENT_LIMITS.characters) throw new Refusal(words.tooLong);
  const { parts, problems }: Contents =
    format === "csv" ? readCsv(text, words) : { parts: [{ kind: "text", text }], problems: [] };
  const isSpoilt = !isUtf8(bytes) && text.includes("\uFFFD");
  const doubt = isSpoilt ? words.badCharacters : encoding === "gb18030" && words.readAsChinese;
  return { parts, problems: doubt ? [doubt, ...problems] : problems };
}

/** Nobody can name an encoding in a chat. Windows marks Unicode, and saves Chinese as GB18030 with no mark. */
function encodingOf(bytes: Uint8Array): string {
  return MARKS[bytes.subarray(0, 2).join()] ?? (isUtf8(bytes) ? "utf-8" : "gb18030");
}
