/** Makes untrusted text one line that Markdown shows as it is. */
export function plain(text: string): string {
  return (
    text
      .replace(/\s+/g, " ")
      .trim()
      .replace(/[\\`*[\]<~|]|&(?=#?\w+;)/g, "\\$&")
      // An underscore inside a word is no emphasis, and escaping it would clutter names.
      .replace(/(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\_")
  );
}

/** Puts untrusted text in a code block that nothing inside it can close. */
export function fenced(text: string): string {
  const fence = fenceFor(text, 3);
  return `${fence}\n${text}\n${fence}`;
}

/** The first row holds the headings. Each cell must be Markdown on one line, with its bars escaped. */
export function markdownTable([headings, ...body]: readonly string[][]): string {
  const rows = headings ? [headings, headings.map(() => "---"), ...body] : [];
  return rows.map((row) => `| ${row.join(" | ")} |`).join("\n");
}

/** As `fenced`, for one line within a sentence. */
export function codeSpan(line: string): string {
  const fence = fenceFor(line, 1);
  return [fence, line, fence].join(fence.length > 1 ? " " : "");
}

function fenceFor(text: string, shortest: number): string {
  const runs: string[] = text.match(/`+/g) ?? [];
  return "`".repeat(runs.reduce((most, run) => Math.max(most, run.length + 1), shortest));
}
