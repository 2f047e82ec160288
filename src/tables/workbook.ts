import type { Table } from "../parts/part.ts";
import { ownProcess } from "../runtime/own-process.ts";
import { cellCount } from "./rows.ts";

export const WORKBOOK_MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

/** Writing more would hold up the bot, so a process of its own does it. */
const SMALL_CELLS = 5_000;
const TIMEOUT_MS = 60_000;

const writer = ownProcess("tables/workbook-main.js", [], TIMEOUT_MS);

/** An .xlsx file whose cells are all text, so that no formula runs and ids keep their zeros and digits. */
export async function workbookOf(
  table: Table,
  signal: AbortSignal = new AbortController().signal,
): Promise<Buffer> {
  if (cellCount(table.rows) > SMALL_CELLS) return writer(JSON.stringify(table), signal);
  return (await import("./write-workbook.ts")).writeWorkbook(table);
}
