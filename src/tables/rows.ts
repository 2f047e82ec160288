/** Records as rows, under every heading that any of them has. No rows if that would make more than `mostCells`. */
export function rowsOf(records: readonly ReadonlyMap<string, string>[], mostCells = Infinity): string[][] {
  const headings = [...new Set(records.flatMap((record) => [...record.keys()]))];
  if (headings.length === 0 || headings.length * records.length > mostCells) return [];
  return [headings, ...records.map((record) => headings.map((heading) => record.get(heading) ?? ""))];
}

export function cellCount(rows: readonly (readonly string[])[]): number {
  return rows.reduce((sum, row) => sum + row.length, 0);
}
