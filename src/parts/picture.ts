import { MEBIBYTE } from "../runtime/body.ts";
import { clip } from "../text/clip.ts";
import type { Redact } from "../text/secrets.ts";
import type { Attachment } from "./part.ts";

const EXTENSIONS = { "image/png": "png", "image/jpeg": "jpg", "image/gif": "gif" } as const;
/** That follow one message. */
export const MOST_PICTURES = 5;
const MAX_BYTES = MEBIBYTE;
const CAPTION_CHARS = 200;
const ALT_CHARS = 1_000;

/** An image part with its bytes, which follows an answer. Its words are plain text, and only they can be masked. */
export type Picture = {
  mediaType: keyof typeof EXTENSIONS;
  base64: string;
  /** Shown with it. */
  caption: string;
  /** What it shows, for those who cannot see it. */
  alt: string;
};

/** A picture whose bytes are among its run's stored content. */
export type StoredPicture = Omit<Picture, "base64"> & { stored: string };

export function isPostable(mediaType: string): mediaType is Picture["mediaType"] {
  return Object.hasOwn(EXTENSIONS, mediaType);
}

export function fileNameOf({ mediaType }: Picture): string {
  return `picture.${EXTENSIONS[mediaType]}`;
}

/** Those of a result's pictures that may be posted, and a part for each that says what it shows or why it is left out. */
export function keptPictures(
  given: readonly Picture[],
  conceal: Redact,
): { pictures: Picture[]; parts: Attachment[] } {
  const pictures: Picture[] = [];
  const parts = given.map((picture): Attachment => {
    const flaw = flawOf(picture);
    if (flaw) return leftOut(flaw);
    const { mediaType, base64 } = picture;
    const caption = clip(conceal(picture.caption), CAPTION_CHARS);
    const alt = clip(conceal(picture.alt), ALT_CHARS);
    pictures.push({ mediaType, base64, caption, alt });
    return { kind: "image", name: caption, mediaType, parts: [{ kind: "text", text: alt }] };
  });
  return { pictures, parts };
}

/** Stands in the run's record for a picture that nobody gets. */
export function leftOut(why: string): Attachment {
  return { kind: "image", parts: [{ kind: "text", text: `The picture is left out: ${why}` }] };
}

/** A tool may be plain JavaScript. */
function flawOf({ mediaType, base64, caption, alt }: Picture): string | undefined {
  if (!isPostable(mediaType)) return "it must be a PNG, a JPEG or a GIF.";
  if ([caption, alt].some((words) => typeof words !== "string" || words.trim() === ""))
    return "it needs a caption and an alt text.";
  if (!base64) return "it is empty.";
  return base64.length > 4 * Math.ceil(MAX_BYTES / 3) ? "it is over 1 MiB. Draw it smaller." : undefined;
}
