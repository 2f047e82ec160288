import { statSync } from "node:fs";

/** Remembers the state of the files and folders that were read, to tell when they need reading again. */
export class Stamps {
  readonly #taken = new Map<string, string>();

  /** Call this before reading the path, so that a change during the read is not missed. */
  take(path: string): void {
    this.#taken.set(path, stampOf(path));
  }

  /** The present state of whatever has changed. Empty if nothing has. */
  changes(): string[] {
    const changes: string[] = [];
    for (const [path, before] of this.#taken) {
      const now = stampOf(path);
      if (now !== before) changes.push(`${path} ${now}`);
    }
    return changes;
  }
}

/** Synchronous, because a trip through the thread pool costs several times as much as the call. */
function stampOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "absent";
  } catch {
    return "unreadable";
  }
}
