import type { JsonObject } from "../json/json.ts";
import type { Attachment } from "./part.ts";

const UPLOAD = "deskhand:upload";

type Upload = Pick<Attachment, "name" | "mediaType"> & { bytes: Uint8Array };

/** What the bytes of a message's upload are stored as, by its place in the message. */
export function uploadId(at: number): string {
  return `upload ${at}`;
}

export function partsOfUploads(uploads: readonly Upload[]): Attachment[] {
  return uploads.map(({ name, mediaType, bytes }, at) => ({
    kind: mediaType?.startsWith("image/") ? "image" : "file",
    ...{ name, mediaType, size: bytes.length, handle: { [UPLOAD]: uploadId(at) } },
  }));
}

/** The id of the content that a handle names, unless the handle is a channel's. */
export function uploadIn(handle: JsonObject): string | undefined {
  const id = handle[UPLOAD];
  return typeof id === "string" ? id : undefined;
}
