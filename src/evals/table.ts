/** Rows of cells, in columns. */
export function tableText(rows: readonly (readonly string[])[]): string {
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0)) + 3;
  const lines = rows.map((row) => row.map((cell, column) => cell.padEnd(width(column))).join(""));
  return lines.map((line) => line.trimEnd()).join("\n");
}
