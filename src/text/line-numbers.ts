const RANGE = /\s*(?:[-–—~至到]|\bto\b)\s*/gi;
const BETWEEN = /(?:[\s,、;&和及与]|\band\b)+/i;
const ITEM = /^[#第]?(\d+)[项条个]?(?:-[#第]?(\d+)[项条个]?)?$/;

/** Reads "3, 7 and 9-12". Null unless it names a line, and every number in it is one of `lines`. */
export function readLineNumbers(text: string, lines: readonly number[]): Set<number> | null {
  const tidy = text
    .normalize("NFKC")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/[.!。]$/, "");
  const named = new Set<number>();
  for (const item of tidy
    .replace(/第 /g, "第")
    .replace(/ ([项条个])/g, "$1")
    .replace(RANGE, "-")
    .split(BETWEEN)) {
    if (item === "") continue;
    const [, first, last = first] = ITEM.exec(item) ?? [];
    const [from, to] = [Number(first), Number(last)];
    if (!lines.includes(from) || !lines.includes(to) || from > to) return null;
    for (const line of lines) if (line >= from && line <= to) named.add(line);
  }
  return named.size > 0 ? named : null;
}

/** Ascending numbers as "1-4, 7, 8". */
export function writeLineNumbers(lines: readonly number[], comma = ", "): string {
  const runs: number[][] = [];
  for (const line of lines) {
    const run = runs.at(-1);
    if (run?.at(-1) === line - 1) run.push(line);
    else runs.push([line]);
  }
  return runs.map((run) => (run.length > 2 ? `${run[0]}-${run.at(-1)}` : run.join(comma))).join(comma);
}
