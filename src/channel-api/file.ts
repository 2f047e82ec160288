import type { TextFile } from "./channel.ts";

/** What to post where a platform takes bytes. Its name is `(file.binary ?? file).name`. */
export function bytesOf({ binary, content }: TextFile): Buffer<ArrayBuffer> {
  return binary ? Buffer.from(binary.base64, "base64") : Buffer.from(content);
}
