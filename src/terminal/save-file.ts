import { writeFile } from "node:fs/promises";
import { join, parse } from "node:path";
import type { TextFile } from "../channel-api/channel.ts";
import { bytesOf } from "../channel-api/file.ts";

/** Saves a file under its name, or a numbered one if that is taken. Returns the path. */
export async function saveFile(folder: string, file: TextFile): Promise<string> {
  const { name, ext } = parse((file.binary ?? file).name);
  const content = bytesOf(file);
  for (let copy = 1; ; copy++) {
    const path = join(folder, copy === 1 ? name + ext : `${name}-${copy}${ext}`);
    try {
      await writeFile(path, content, { flag: "wx" });
      return path;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    }
  }
}
