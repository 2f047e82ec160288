import { stripVTControlCharacters } from "node:util";

// Text from people's files, as it is stored and as messages quote it.

/** Postgres refuses NUL, and a terminal obeys the other control characters. Tabs and line feeds stay. */
export function withoutControls(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|\p{Cs}/gu, "");
}

export function paragraphs(cell: string): string {
  return withoutControls(stripVTControlCharacters(cell)).normalize("NFC").trim();
}

export function oneLine(cell: string): string {
  return cell && paragraphs(cell).replace(/\s+/g, " ");
}

/** A cell as a message shows it. */
export function quote(cell: string): string {
  return `"${oneLine(cell.slice(0, 60))}${cell.length > 60 ? "…" : ""}"`;
}

/** The first few of a list. */
export function some(items: readonly (string | number)[], most = 10): string {
  return items.slice(0, most).join(", ") + (items.length > most ? `, … (+${items.length - most})` : "");
}

export function quoteSome(cells: readonly string[], most = 10): string {
  return some(
    cells.map((cell, at) => (at < most ? quote(cell) : "")),
    most,
  );
}
