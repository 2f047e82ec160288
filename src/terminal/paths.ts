import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { fileURLToPath } from "node:url";

// On Windows a backslash separates folders, and escapes nothing.
const PIECE = process.platform === "win32" ? /'([^']*)'|"([^"]*)"/g : /'([^']*)'|"([^"]*)"|\\(.)/gs;
const WORD = new RegExp(`(?:${PIECE.source}|[^ \\t])+`, "gs");

/** Paths as a terminal writes them when files are dragged in, or one path as it was copied. */
export function pathsIn(typed: string): string[] {
  const whole = expanded(typed);
  if (existsSync(whole)) return [whole];
  return (typed.match(WORD) ?? []).map((word) =>
    expanded(word.replace(PIECE, (...piece) => unquoted(piece))),
  );
}

function unquoted([, single, double, escaped]: string[]): string {
  return single ?? double ?? escaped ?? "";
}

export function expanded(path: string): string {
  if (!/^file:\/\/\/\S+$/.test(path)) return path.replace(/^~(?=$|[/\\])/, homedir);
  try {
    return fileURLToPath(path);
  } catch {
    return path;
  }
}
