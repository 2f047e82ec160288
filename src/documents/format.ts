export interface DocumentFile {
  name?: string | undefined;
  mediaType?: string | undefined;
  bytes: Uint8Array;
}

const PICTURES = [
  ["image/png", /^\x89PNG\r\n/],
  ["image/jpeg", /^\xff\xd8\xff/],
  ["image/gif", /^GIF8[79]a/],
  ["image/webp", /^RIFF.{4}WEBP/s],
] as const;

export type PictureType = (typeof PICTURES)[number][0];

/** Each is also the name of the sentence that says what to send instead. */
type Unreadable =
  "oldOffice" | "otherOffice" | "password" | "archive" | "recording" | "otherPicture" | "damaged" | "unknown";

export type Readable = "pdf" | "zip" | "csv" | "text";

export type Format =
  { kind: "picture"; mediaType: PictureType } | { kind: "unreadable"; why: Unreadable } | { kind: Readable };

const SNIFFED_BYTES = 1024;
/** A database's export or a log may hold a few zero bytes. UTF-16 is full of them, but marked. */
const STRAY_ZEROS = 2;

/** For a file that is not text, by its media type and name. */
const UNREADABLE: [Unreadable, RegExp][] = [
  ["damaged", /\.(pdf|docx|xlsx|png|jpe?g|gif|webp)$/],
  ["recording", /^(audio|video)\/|\.(mp[34]|m4a|wav|ogg|amr|mov|webm)$/],
  ["otherPicture", /^image\/|\.(hei[cf]|tiff?|bmp|avif)$/],
  ["archive", /\.(rar|7z|tar|t?gz|bz2|xz|zst)$/],
];

/** The bytes decide, since names and media types are often wrong. Those only tell a table from other text. */
export function formatOf({ name = "", mediaType = "", bytes }: DocumentFile): Format {
  const content = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const start = content.toString("latin1", 0, SNIFFED_BYTES);
  const label = `${mediaType} ${name}`.toLowerCase();
  const picture = PICTURES.find(([, signature]) => signature.test(start));
  if (picture) return { kind: "picture", mediaType: picture[0] };
  if (start.startsWith("PK\x03\x04")) return { kind: "zip" };
  // Some servers put a few bytes of their own before a PDF.
  if (start.startsWith("%PDF-") || (label.endsWith("pdf") && start.includes("%PDF-"))) return { kind: "pdf" };
  if (start.startsWith("\xd0\xcf\x11\xe0")) {
    // Office wraps a protected .xlsx or .docx in its older format.
    const isProtected = content.includes("EncryptedPackage", 0, "utf16le");
    return { kind: "unreadable", why: isProtected ? "password" : "oldOffice" };
  }
  if (start.startsWith("{\\rtf")) return { kind: "unreadable", why: "otherOffice" };
  const why = UNREADABLE.find(([, pattern]) => pattern.test(label))?.[0];
  const zeros = start.split("\0").length - 1;
  const isBinary = zeros > (why ? 0 : STRAY_ZEROS) && !/^(\xff\xfe|\xfe\xff)/.test(start);
  if (isBinary || why === "damaged") return { kind: "unreadable", why: why ?? "unknown" };
  return { kind: /^text\/(csv|tab-separated-values)|\.[ct]sv$/.test(label) ? "csv" : "text" };
}
