/** What changed a query's figures, for code to tell the person. `doubtful` rows were counted, but may be totals. */
export type Caveat = { kind: "totals" | "doubtful" | "number" | "date"; count: number; examples: string[] };

const EXAMPLES = 3;

/** A query's remarks for the model, each once, and the caveats among them. */
export class Notes extends Set<string> {
  readonly caveats: Caveat[] = [];

  caveat(kind: Caveat["kind"], found: readonly string[], note: string): void {
    if (found.length === 0) return;
    this.add(note);
    this.caveats.push({ kind, count: found.length, examples: [...new Set(found)].slice(0, EXAMPLES) });
  }
}
