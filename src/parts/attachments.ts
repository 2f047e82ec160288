import type { Attachment, Part } from "./part.ts";

/** The parts and all that they hold, in order. */
export function everyPart(parts: readonly Part[]): Part[] {
  return parts.flatMap((part) => [part, ...("parts" in part ? everyPart(part.parts ?? []) : [])]);
}

export function attachmentsIn(parts: readonly Part[]): Attachment[] {
  return everyPart(parts).filter((part): part is Attachment => part.kind === "file" || part.kind === "image");
}

/** A handle may grant access to its file, so only the step that reads the file sees it. */
export function withoutHandles(parts: readonly Part[]): Part[] {
  return without("handle", parts);
}

/** For a copy that leaves its conversation, outside which an id reaches nothing. */
export function withoutIds(parts: readonly Part[]): Part[] {
  return without("stored", parts);
}

function without(field: "handle" | "stored", parts: readonly Part[]): Part[] {
  return parts.map((part) => {
    const copy = { ...part, ...("parts" in part && part.parts && { parts: without(field, part.parts) }) };
    Reflect.deleteProperty(copy, field);
    return copy;
  });
}
