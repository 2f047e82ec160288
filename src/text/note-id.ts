import { randomInt } from "node:crypto";

const DIGITS = "23456789";
const SYMBOLS = `${DIGITS}ABCDEFGHJKMNPQRSTVWXYZ`;

/** As a pattern that ignores case. The digit keeps any word from passing for one. */
export const NOTE_ID = "N\\d[A-Z\\d]{6}";

export function newNoteId(): string {
  const pick = (from: string): string => from.charAt(randomInt(from.length));
  return `N${pick(DIGITS)}${Array.from({ length: 6 }, () => pick(SYMBOLS)).join("")}`;
}

/** As it is stored, however it was typed. Null for what is no id. */
export function readNoteId(typed: string): string | null {
  const id = typed.normalize("NFKC").trim().replace(/^`|`$/g, "").toUpperCase();
  return new RegExp(`^${NOTE_ID}$`).test(id) ? id : null;
}
