import type { Table } from "../parts/part.ts";
import { ownProcess } from "../runtime/own-process.ts";
import { queryTable, type TableAnswer } from "./query.ts";
import type { TableQuery } from "./query-schema.ts";
import { cellCount } from "./rows.ts";

/** A query of more cells would hold up the bot's acknowledgements, so a process of its own runs it. */
const SMALL_CELLS = 20_000;
const TIMEOUT_MS = 60_000;

const querier = ownProcess("tables/query-main.js", [], TIMEOUT_MS);

export async function answerQuery(
  table: Table,
  query: TableQuery,
  signal: AbortSignal,
): Promise<TableAnswer> {
  if (cellCount(table.rows) <= SMALL_CELLS) return queryTable(table, query);
  return JSON.parse(String(await querier(JSON.stringify([table, query]), signal)));
}
