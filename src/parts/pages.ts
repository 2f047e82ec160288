import { literally } from "../text/pattern.ts";

// Stored content as a model reads it. Every line begins with its number, so none can pass for a heading of ours.

/** `from` counts lines from 1, and `skip` the characters of that line that come before. */
export type Position = { from: number; skip: number };

/** `next` is absent at the end. */
export type Page = { lines: string[]; next?: Position };

const LINE_BREAK = /\r\n|[\n\r\v\f\u0085\u2028\u2029]/;
/** Shown on each side of a match in a long line. */
const AROUND = 150;
const WHOLE_LINE = 500;
/** Enough for a line's number, and where in it the text begins. */
const PREFIX_CHARS = 24;

export function linesOf(text: string): string[] {
  const lines = text.split(LINE_BREAK);
  return lines.length > 1 && lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

/** Where a text goes on after this beginning of it. */
export function positionAfter(beginning: string): Position {
  const lines = beginning.split(LINE_BREAK);
  return { from: lines.length, skip: lines.at(-1)?.length ?? 0 };
}

/** Whole lines within `chars`. Only a line that is longer than a page is split. */
export function pageOf(all: readonly string[], start: Position, chars: number): Page {
  const lines: string[] = [];
  let room = chars;
  for (let { from, skip } = start; from <= all.length; from++, skip = 0) {
    const rest = all[from - 1]?.slice(skip) ?? "";
    const line = numbered({ from, skip }, rest);
    if (line.length < room) {
      lines.push(line);
      room -= line.length + 1;
    } else if (lines.length > 0) return { lines, next: { from, skip } };
    else {
      const piece = rest.slice(0, chars - PREFIX_CHARS).replace(/[\uD800-\uDBFF]$/, "");
      return { lines: [numbered({ from, skip }, piece)], next: { from, skip: skip + piece.length } };
    }
  }
  return { lines };
}

/** The places from `start` on that hold the phrase, in any case. `matches` counts all, wherever they are. */
export function searchOf(
  all: readonly string[],
  phrase: string,
  start: Position,
  chars: number,
): Page & { matches: number; matchingLines: number } {
  const words = phrase.trim().split(/\s+/);
  const pattern = new RegExp(words.map(literally).join("\\s+"), "gi");
  const found: ReturnType<typeof searchOf> = { lines: [], matches: 0, matchingLines: 0 };
  let room = chars;
  for (const [index, text] of all.entries()) {
    const from = index + 1;
    const before = found.matches;
    let shownTo = from < start.from ? Infinity : from === start.from ? start.skip : 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      found.matches += 1;
      if (found.next || match.index < shownTo) continue;
      const isShort = text.length <= WHOLE_LINE;
      const skip = isShort ? 0 : Math.max(0, match.index - AROUND);
      shownTo = isShort ? Infinity : match.index + phrase.length + AROUND;
      const line = numbered({ from, skip }, text.slice(skip, shownTo).toWellFormed());
      room -= line.length + 1;
      if (room < 0 && found.lines.length > 0) found.next = { from, skip: isShort ? 0 : match.index };
      else found.lines.push(line);
    }
    if (found.matches > before) found.matchingLines += 1;
  }
  return found;
}

function numbered({ from, skip }: Position, text: string): string {
  return `${from}${skip > 0 ? `+${skip}` : ""}: ${text}`;
}
