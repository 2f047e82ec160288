import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const chores: (() => unknown)[] = [];

/** The last chore runs first, also after Ctrl-C or an error. */
export function atExit(chore: () => unknown): void {
  if (chores.push(chore) > 1) return;
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));
  process.on("exit", () => {
    for (const each of chores.reverse()) {
      try {
        each();
      } catch (error) {
        console.error(`Could not clean up: ${error}`);
      }
    }
  });
}

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "deskhand-bench-"));
  atExit(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}
