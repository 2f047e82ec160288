import Papa from "papaparse";
import { type AuditRow, jsonLine } from "../store/audit/chain.ts";
import { type AuditReader, pagesOf } from "../store/audit/read.ts";
import { NOT_READ_AS_TEXT } from "../text/csv.ts";

const COLUMNS: (keyof AuditRow)[] = [
  "seq",
  "at",
  "event",
  "actor",
  "runId",
  "callId",
  "approvalId",
  "tool",
  "details",
  "prev",
  "hash",
];

/** The rows from `from` to `to` as a file, a page at a time. */
export async function* auditText(
  reader: AuditReader,
  format: "jsonl" | "csv",
  from: number,
  to: number,
): AsyncGenerator<string> {
  // Without the byte order mark, Excel does not read the file as UTF-8.
  if (format === "csv") yield `\uFEFF${COLUMNS.join(",")}\r\n`;
  for await (const rows of pagesOf(reader, from, to)) {
    yield format === "csv"
      ? `${Papa.unparse(rows, { columns: COLUMNS, header: false, escapeFormulae: NOT_READ_AS_TEXT })}\r\n`
      : `${rows.map(jsonLine).join("\n")}\n`;
  }
}
