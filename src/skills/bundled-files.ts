import { readdir, realpath, stat } from "node:fs/promises";
import { isAbsolute, join, relative, sep } from "node:path";
import type { Stamps } from "./stamps.ts";

const MOST_FILES = 100;
const MOST_FOLDERS = 50;
const OWN_FILE = /^(skill\.md|(workflow|evals|call-examples)\.ya?ml)$/i;
const HIDDEN = /^(\.|node_modules$|__pycache__$|__MACOSX$)/;
/** Kubernetes mounts each file as a link into a folder such as `..2026_01_05`. */
const MOUNT_FOLDER = /^\.\.\d{4}_[\d_.]+\//;

/** Whether a path inside a skill's folder, written with `/`, is one that the model may read. */
export function isBundled(path: string): boolean {
  return !OWN_FILE.test(path) && !path.split("/").some((part) => HIDDEN.test(part));
}

/**
 * The real path of a bundled file or folder. Null if links lead out of the skill's folder or to a hidden file.
 *
 * @throws if there is nothing at the path.
 */
export async function realBundledPath(folder: string, path: string): Promise<string | null> {
  const [root, real] = await Promise.all([realpath(folder), realpath(join(folder, path))]);
  const inside = relative(root, real);
  return !isAbsolute(inside) && isBundled(inside.split(sep).join("/").replace(MOUNT_FOLDER, ""))
    ? real
    : null;
}

/** The files beside a `SKILL.md`, nearest first. What cannot be read is left out. */
export async function listBundledFiles(folder: string, stamps: Stamps): Promise<string[]> {
  const files: string[] = [];
  const queue = [""];
  const seen = new Set([await realpath(folder).catch(() => folder)]);
  for (const prefix of queue) {
    const here = join(folder, prefix, ".");
    stamps.take(here);
    const entries = await readdir(here, { withFileTypes: true }).catch(() => []);
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = prefix + entry.name;
      if (!isBundled(path) || /\p{Cc}/u.test(path)) continue;
      if (entry.isFile()) files.push(path);
      else {
        const real = await realBundledPath(folder, path).catch(() => null);
        const target = real && (await stat(real).catch(() => null));
        if (!target || seen.has(real)) continue;
        if (target.isFile()) files.push(path);
        else if (target.isDirectory() && seen.add(real).size <= MOST_FOLDERS) queue.push(`${path}/`);
      }
      if (files.length === MOST_FILES) return files;
    }
  }
  return files;
}
