import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** A temporary folder with these files, removed when the test ends. */
export async function folderWith(files: Record<string, string | Uint8Array>) {
  const root = await mkdtemp(join(tmpdir(), "deskhand-skills-"));
  onTestFinished(() => rm(root, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), content);
  }
  return root;
}

/** A sound `SKILL.md`. The first of `more` is on line 3. */
export const skillFile = (...more: string[]) =>
  ["---", "description: Does a job.", ...more, "---", "Do it."].join("\n");
