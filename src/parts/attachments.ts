import type { Attachment, Part } from "./part.ts";

/** Every file and picture, however deep, in order. */
export function attachmentsIn(parts: readonly Part[]): Attachment[] {
  return parts.flatMap((part) => [
    ...(part.kind === "file" || part.kind === "image" ? [part] : []),
    ...("parts" in part ? attachmentsIn(part.parts ?? []) : []),
  ]);
}

/** A handle may grant access to its file, so only the step that reads the file sees it. */
export function withoutHandles(parts: readonly Part[]): Part[] {
  return parts.map((part) => {
    if (part.kind === "text" || part.kind === "table") return part;
    if (part.kind === "quotation") return { ...part, parts: withoutHandles(part.parts) };
    const { handle: _, ...rest } = part;
    return part.parts ? { ...rest, parts: withoutHandles(part.parts) } : rest;
  });
}
