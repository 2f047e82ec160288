import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";

// What tasks' files and stored content share.

/** Without digits, which masking might hide, and without vowels, which might spell something. */
export const ID_LETTERS = "BCDFGHJKLMNPQRSTVWXZ";
export const ID_LENGTH = 8;
export const KEEP_FILES_MS = 7 * 86_400_000;

/** Gzipped, in base64: the embedded database is slow to take bytes. */
export async function packed(body: string | Uint8Array): Promise<string> {
  return (await promisify(gzip)(body)).toString("base64");
}

export function unpacked(text: string): Promise<Buffer> {
  return promisify(gunzip)(Buffer.from(text, "base64"));
}
