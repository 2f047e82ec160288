/** Enough text past the cut to see where its last grapheme ends. */
const LOOKAHEAD = 8;
const GRAPHEMES = new Intl.Segmenter();

/**
 * Text on one line, ending in "…" if it was cut. It takes at most `width` characters even as a JSON string,
 * so a page of clipped fields has a known size.
 */
export function clip(text: string, width: number): string {
  const line = text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim()
    .toWellFormed();
  if (jsonLength(line) <= width) return line;

  let end = Math.max(width - 1, 0);
  // A quote or a backslash takes two.
  for (let at = 0; at < end; at++) if (line[at] === '"' || line[at] === "\\") end = Math.max(end - 1, at);
  const kept = line.slice(0, GRAPHEMES.segment(line.slice(0, width + LOOKAHEAD)).containing(end)?.index);
  const wordEnd = kept.lastIndexOf(" ");
  const splitsWord = line[kept.length] !== " " && wordEnd > width * 0.6;
  return `${(splitsWord ? kept.slice(0, wordEnd) : kept).trimEnd()}…`;
}

function jsonLength(text: string): number {
  return JSON.stringify(text).length - 2;
}
