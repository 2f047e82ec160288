// What a question's field may be called, and may ask of a text.

export const FIELD_NAME = /^\p{L}[\p{L}\p{N}_]{0,39}$/u;
export const FORMATS = ["email", "uri", "date", "date-time"] as const;

export function isPattern(source: string): boolean {
  try {
    return Boolean(new RegExp(source, "u"));
  } catch {
    return false;
  }
}
