import type { Table } from "../../parts/part.ts";
import { idFor } from "../../store/contents.ts";
import type { Db } from "../../store/database.ts";
import type { Run } from "../../store/records/run.ts";
import { storeSpreadsheet } from "../../store/tasks.ts";
import { workbookOf } from "../../tables/workbook.ts";
import { csvOf } from "../../text/csv.ts";
import { type ToolContext, ToolError } from "../../tools/tool.ts";
import { owe } from "./owed.ts";

const MOST_SPREADSHEETS = 5;

/** Stores a masked table as a file that follows the run's answer. Returns what the model is told. */
export async function sendSpreadsheet(
  db: Db,
  run: Run,
  { name: wanted = "", rows, cut }: Table,
  context: ToolContext,
): Promise<string> {
  const given = wanted.replace(/\.(xlsx?|csv)$/i, "");
  const name =
    [...given.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-").replace(/^-|-$/g, "")].slice(0, 60).join("") || "table";
  // The file is kept as a task, whose id must be unique across all runs. Two content ids together are long enough.
  const id = [1, 2].map((half) => idFor(run.id, JSON.stringify([half, name, rows]))).join("");
  if (run.owed.filter((owed) => "file" in owed).length >= MOST_SPREADSHEETS)
    throw new ToolError(`An answer takes at most ${MOST_SPREADSHEETS} files.`, "Answer now.");

  const workbook = await workbookOf({ kind: "table", name, rows }, context.signal);
  const task = { id, runId: run.id, callId: context.callId, userId: run.user.id, skill: run.skill };
  await storeSpreadsheet(
    db,
    { ...task, tool: "send_spreadsheet", args: {} },
    { name, csv: csvOf(rows), workbook },
  );
  owe(run, { file: id, name: `${name}.xlsx`, size: workbook.length });
  const lacks = cut ? ` It lacks ${cut} rows that were cut off earlier: say so.` : "";
  return `${name}.xlsx, with ${rows.length - 1} rows, will be posted after your answer. Do not repeat its rows.${lacks}`;
}
