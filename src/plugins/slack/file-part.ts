import type { Attachment } from "../../parts/part.ts";
import { type Fields, fieldsOf, stringOf } from "./loose.ts";
import type { SlackWording } from "./wording.ts";

/** A part's `handle`. A Slack Connect file has no `url` until `files.info` gives one. */
export type FileHandle = { id?: string; url?: string; html?: boolean };

/** Slack serves a canvas as a page. */
const CANVAS = "application/vnd.slack-docs";

/** One of a message's `files`, of any shape. Its public addresses are left out, since they open it for anyone. */
export function filePart(given: unknown, words: SlackWording): Attachment {
  const file = fieldsOf(given);
  const mediaType = (file.mimetype === CANVAS ? "text/html" : stringOf(file.mimetype)) || undefined;
  const about: Attachment = {
    kind: mediaType?.startsWith("image/") ? "image" : "file",
    name: stringOf(file.name) || stringOf(file.title) || undefined,
    mediaType,
    ...(typeof file.size === "number" &&
      Number.isSafeInteger(file.size) &&
      file.size >= 0 && { size: file.size }),
  };
  const id = stringOf(file.id);
  const url = stringOf(file.url_private_download) || stringOf(file.url_private);
  const obstacle = obstacleTo(file) ?? (id || url ? undefined : "denied");
  if (obstacle) return { ...about, problem: words.file[obstacle] };
  const handle: FileHandle = {
    ...(id && { id }),
    ...(url && { url }),
    ...(mediaType === "text/html" && { html: true }),
  };
  return { ...about, handle };
}

function obstacleTo({
  mode,
  is_external,
  file_access,
}: Fields): "gone" | "hidden" | "external" | "denied" | undefined {
  if (mode === "tombstone" || file_access === "file_not_found") return "gone";
  if (mode === "hidden_by_limit") return "hidden";
  if (is_external === true || mode === "external") return "external";
  return file_access === "access_denied" ? "denied" : undefined;
}
