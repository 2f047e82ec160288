import { clip } from "../text/clip.ts";

const CELL_CHARACTERS = 60;

/** Ends a query that has no right answer. Its message tells the model the cause and what to do. */
export class QueryProblem extends Error {}

export function quote(cell: string): string {
  return `"${clip(cell.slice(0, CELL_CHARACTERS * 2), CELL_CHARACTERS)}"`;
}

export function quoteSome(cells: readonly string[], most = 5): string {
  const more = cells.length > most ? ` and ${cells.length - most} more` : "";
  return cells.slice(0, most).map(quote).join(", ") + more;
}
