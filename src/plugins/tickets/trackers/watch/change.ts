import type { JsonObject } from "../../../../json/json.ts";
import { clip } from "../../../../text/clip.ts";
import type { Ticket } from "../../schema.ts";

const DESCRIPTION_WIDTH = 2_000;

const WATCHED = [
  "title",
  "project",
  "status",
  "state",
  "priority",
  "urgency",
  "type",
  "assignee",
  "labels",
  "description",
] as const;

export type Field = (typeof WATCHED)[number];

/** Trackers list labels in any order. */
function fieldOf(ticket: Partial<Ticket>, field: Field | "number" | "url"): string | string[] {
  return field === "labels" ? (ticket.labels ?? []).toSorted() : (ticket[field] ?? "");
}

export function changedFields(before: Ticket, after: Ticket): Field[] {
  return WATCHED.filter(
    (field) => JSON.stringify(fieldOf(before, field)) !== JSON.stringify(fieldOf(after, field)),
  );
}

/** What a trigger reads. Every field is always there and never null, so that no condition needs `has`. */
export function bodyOf(before: Ticket | undefined, after: Ticket, changed: Field[]): JsonObject {
  const shown = (ticket: Partial<Ticket>): JsonObject => ({
    ...Object.fromEntries(
      (["number", "url", ...WATCHED] as const).map((field) => [field, fieldOf(ticket, field)]),
    ),
    description: clip(ticket.description ?? "", DESCRIPTION_WIDTH),
  });
  return {
    change: before ? "updated" : "created",
    ticket: shown(after),
    changed,
    before: shown(before ?? {}),
  };
}
