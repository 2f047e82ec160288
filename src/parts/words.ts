import { asJson, asText, isJsonObject } from "../json/json.ts";
import type { Redact } from "../text/secrets.ts";
import type { Part } from "./part.ts";

/** Changes every text, name and cell, always in the same order. A cell comes with its column's heading. */
export function mapWords(parts: readonly Part[], change: (text: string, heading?: string) => string): Part[] {
  return parts.map((part): Part => {
    if (part.kind === "text") return { ...part, text: change(part.text) };
    if (part.kind === "table") {
      const [headings = []] = part.rows;
      const rows = part.rows.map((row, at) =>
        row.map((cell, column) => change(cell, at > 0 ? headings[column] : undefined)),
      );
      return { ...part, rows };
    }
    const names = Object.entries(part).flatMap(([key, name]) =>
      key !== "kind" && key !== "stored" && typeof name === "string" ? [[key, change(name)]] : [],
    );
    return {
      ...part,
      ...Object.fromEntries(names),
      ...(part.parts && { parts: mapWords(part.parts, change) }),
    };
  });
}

/** Masks and redacts parts with the function that does so for text. */
export function concealed(parts: readonly Part[], conceal: Redact): Part[] {
  return mapWords(parts, (text, heading) => {
    // A heading such as "phone" tells the masker what a bare number is, as a key does.
    const field = heading && asJson(conceal(JSON.stringify({ [heading]: text })));
    return isJsonObject(field) ? asText(Object.values(field)[0]) : conceal(text);
  });
}
