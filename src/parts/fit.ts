import type { Part, Table, Text } from "./part.ts";

/** However they nest. */
const MOST_PARTS = 2_000;
const DEEPEST = 20;
/** A longer name or address is left out whole, since half a secret in it could not be redacted. */
const LONGEST_NAME = 500;

/**
 * Keeps the first `chars` characters of text and cells. What is left out is counted in `cut`, which adds up when
 * parts are fitted again.
 */
export function fitted(parts: readonly Part[], chars: number): Part[] {
  let room = chars;
  let count = 0;

  function fitAll(list: readonly Part[], depth: number): Part[] {
    const kept: Part[] = [];
    for (const [at, part] of list.entries()) {
      if (++count > MOST_PARTS || depth > DEEPEST)
        return [...kept, { kind: "text", text: "", cut: sizeOf(list.slice(at), { withCut: true }) }];
      kept.push(fit(part, depth));
    }
    return kept;
  }

  function fit(part: Part, depth: number): Part {
    if (part.kind === "text") return fitText(part);
    if (part.kind === "table") return fitTable(part);
    const content = part.parts && { parts: fitAll(part.parts, depth + 1) };
    const overlong = Object.entries(part).filter(
      ([, name]) => typeof name === "string" && name.length > LONGEST_NAME,
    );
    return { ...part, ...Object.fromEntries(overlong.map(([key]) => [key, "…"])), ...content };
  }

  function fitText(part: Text): Text {
    const text = part.text.slice(0, room);
    room -= text.length;
    const lost = part.text.length - text.length;
    return lost === 0 ? part : { ...part, text: text.toWellFormed(), cut: (part.cut ?? 0) + lost };
  }

  function fitTable(part: Table): Table {
    const end = part.rows.findIndex((row) => {
      if (widthOf(row) > room) return true;
      room -= widthOf(row);
      return false;
    });
    if (end < 0) return part;
    return { ...part, rows: part.rows.slice(0, end), cut: (part.cut ?? 0) + part.rows.length - end };
  }

  return fitAll(parts, 0);
}

/** An empty cell or row takes room too. */
function widthOf(row: readonly string[]): number {
  return row.reduce((sum, cell) => sum + cell.length + 1, 1);
}

export function sizeOf(parts: readonly Part[], { withCut = false } = {}): number {
  const sizes = parts.map((part) => {
    if (part.kind === "text") return part.text.length + (withCut ? (part.cut ?? 0) : 0);
    if (part.kind === "table") return part.rows.reduce((sum, row) => sum + widthOf(row), 0);
    return part.parts ? sizeOf(part.parts, { withCut }) : (part.source ?? part.kind).length;
  });
  return sizes.reduce((sum, size) => sum + size, 0);
}
