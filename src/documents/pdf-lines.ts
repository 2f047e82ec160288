import { grouped } from "../runtime/grouped.ts";

/** Some text on a page. It starts at `x` and `y`, from the bottom left, and runs for `length` at `angle`. */
export interface Piece {
  text: string;
  x: number;
  y: number;
  angle: number;
  size: number;
  length: number;
}

// In units of the font's size.
const SAME_LINE = 0.5;
const WORD_GAP = 0.15;
const CELL_GAP = 1.5;
const PROSE_LENGTH = 14;

/** How much larger a text is than its superscripts. */
const RAISED_RATIO = 1.5;
/** With this many lines of prose beside others, a page is set in columns. */
const COLUMN_LINES = 5;

/**
 * A page's text, line by line. Forms draw their labels first and their values later, so pieces are put together by
 * where they stand. Columns of prose would be shuffled by that, and keep the order in which they were drawn.
 */
export function linesOf(pieces: readonly Piece[]): string {
  const byDirection = grouped(
    pieces.filter(({ text }) => /\S/.test(text)).map(upright),
    ({ angle }) => (Math.round((angle * 18) / Math.PI) + 36) % 36,
  );
  return [...byDirection.values()]
    .sort((a, b) => b.length - a.length)
    .flatMap((drawn) => {
      const asDrawn = gathered(drawn);
      return isInColumns(asDrawn) ? asDrawn : gathered(drawn.toSorted((a, b) => b.y - a.y));
    })
    .map(textOf)
    .join("\n");
}

function upright(piece: Piece): Piece {
  const [cos, sin] = [Math.cos(piece.angle), Math.sin(piece.angle)];
  return { ...piece, x: piece.x * cos + piece.y * sin, y: piece.y * cos - piece.x * sin };
}

/** Neighbours in `pieces` that stand at the same height make a line. */
function gathered(pieces: readonly Piece[]): Piece[][] {
  const lines: Piece[][] = [];
  let largest: Piece | undefined;
  for (const piece of pieces) {
    if (!largest || !areLevel(largest, piece)) {
      lines.push([]);
      largest = piece;
    } else if (piece.size > largest.size) largest = piece;
    lines.at(-1)?.push(piece);
  }
  return lines.map((line) => line.sort((a, b) => a.x - b.x));
}

function areLevel(a: Piece, b: Piece): boolean {
  // A large title must not pull together two small lines that stand beside it.
  const size = Math.min(Math.max(a.size, b.size), RAISED_RATIO * Math.min(a.size, b.size));
  return Math.abs(a.y - b.y) <= SAME_LINE * size;
}

function isInColumns(lines: readonly Piece[][]): boolean {
  const prose = lines.flatMap((line) => {
    const [first, last] = [line[0], line.at(-1)];
    if (!first || !last || textOf(line).includes("\t")) return [];
    const length = last.x + last.length - first.x;
    return length > PROSE_LENGTH * first.size ? { ...first, length } : [];
  });
  const isBeside = (left: Piece, right: Piece): boolean =>
    left.x + left.length < right.x && Math.abs(left.y - right.y) < left.size;
  return prose.filter((right) => prose.some((left) => isBeside(left, right))).length >= COLUMN_LINES;
}

function textOf(line: readonly Piece[]): string {
  return line
    .map(({ text, x, size }, index) => {
      const before = line[index - 1];
      if (!before) return text;
      // Some programs make text bold by drawing it twice.
      if (before.text === text && x - before.x < WORD_GAP * size) return "";
      const gap = (x - before.x - before.length) / size;
      if (gap > CELL_GAP) return `\t${text}`;
      const isChinese = /\p{sc=Han}{2}/u.test(before.text.slice(-1) + text.charAt(0));
      return Math.abs(gap) > (isChinese || gap < 0 ? SAME_LINE : WORD_GAP) ? ` ${text}` : text;
    })
    .join("")
    .trim();
}
