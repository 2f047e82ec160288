import { sql } from "drizzle-orm";
import type { Db } from "../database.ts";
import { dataTables, type Table } from "./catalogue.ts";
import { readBackup } from "./file.ts";

export interface Loaded {
  rows: number;
  /** Tables that Deskhand did not make, and so cannot make again. */
  skipped: string[];
}

const BATCH_CHARS = 1_000_000;

/** Fills tables that are empty, and as they were defined when the backup was made. */
export async function loadRows(tx: Db, file: string): Promise<Loaded> {
  const tables = await dataTables(tx);
  const loaded: Loaded = { rows: 0, skipped: [] };
  let into: { table: Table; columns: string[] } | undefined;
  let batch: string[] = [];
  let chars = 0;
  const flush = async (): Promise<void> => {
    if (into && batch.length > 0) {
      await insert(tx, into.table, into.columns, batch);
      loaded.rows += batch.length;
    }
    [batch, chars] = [[], 0];
  };

  for await (const entry of readBackup(file)) {
    if ("row" in entry) {
      batch.push(entry.row);
      chars += entry.row.length;
      if (chars >= BATCH_CHARS) await flush();
    } else if ("table" in entry) {
      await flush();
      const table = tables.find(({ name }) => name === entry.table);
      into = table && { table, columns: entry.columns };
      if (!table) loaded.skipped.push(entry.table);
    } else if ("sequence" in entry) {
      await tx.execute(
        sql`select setval(to_regclass('public.' || quote_ident(${entry.sequence})), ${entry.value}::bigint)`,
      );
    }
  }
  await flush();
  return loaded;
}

async function insert(tx: Db, table: Table, saved: string[], rows: string[]): Promise<void> {
  const names = table.columns.map(({ name }) => sql.identifier(name));
  const values = table.columns.map(({ name, type }) => {
    if (!saved.includes(name)) throw new Error(`The backup lacks the column ${table.name}.${name}`);
    return sql.raw(`(value ->> ${saved.indexOf(name)})::${type}`);
  });
  await tx.execute(sql`
    insert into public.${sql.identifier(table.name)} (${sql.join(names, sql`, `)}) overriding system value
    select ${sql.join(values, sql`, `)} from json_array_elements(${`[${rows.join(",")}]`}::text::json)`);
}
