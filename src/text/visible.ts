// An emoji's own selector, a line break, a tab and the two ordinary spaces hide nothing.
const HIDDEN =
  /(?![\n\t \u3000]|(?<=\p{Extended_Pictographic})\uFE0F)[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

/** A line break, or spaces enough to wrap, would let a name or a fetched value pass for another line of a card. */
export function oneLine(text: string): string {
  return visible(text.replace(/[\t\n\r\p{Zs}]+/gu, " "));
}

/** Spells out characters that are invisible or change the direction of text. */
export function visible(text: string): string {
  return text.replace(
    HIDDEN,
    (hidden) => `⟨U+${hidden.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}⟩`,
  );
}
