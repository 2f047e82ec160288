import { createHash } from "node:crypto";
import type { audit } from "./schema.ts";

/** `at` is ISO 8601 in UTC, and `details` is JSON text. */
export type AuditRow = typeof audit.$inferSelect;

/** A place in the chain. */
export type Link = Pick<AuditRow, "seq" | "hash">;

/** What the first row follows. */
export const ORIGIN: Link = { seq: 0, hash: "0".repeat(64) };

/** Stored chains and auditors' scripts depend on every byte of this. */
function hashedText(row: Omit<AuditRow, "hash">): string {
  const { seq, at, event, actor, runId, callId, approvalId, tool, details, prev } = row;
  const start = JSON.stringify({ seq, at, event, actor, runId, callId, approvalId, tool }).slice(0, -1);
  return `${start},"details":${details},"prev":${JSON.stringify(prev)}}`;
}

export function hashOf(row: Omit<AuditRow, "hash">): string {
  return createHash("sha256").update(hashedText(row)).digest("hex");
}

/** The hashed text with the hash as one more member, so that checking a line needs no canonical JSON. */
export function jsonLine(row: AuditRow): string {
  return `${hashedText(row).slice(0, -1)},"hash":${JSON.stringify(row.hash)}}`;
}
