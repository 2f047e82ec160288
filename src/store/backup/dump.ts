import { not, sql } from "drizzle-orm";
import { allowPauses, type Db } from "../database.ts";
import { mayHoldLink } from "../outbox.ts";
import { appliedMigrations, dataTables, type Table } from "./catalogue.ts";
import { FORMAT, type Header, writeBackup } from "./file.ts";

export interface Backups {
  /** The process that holds the database writes the file, so give an absolute path. */
  write(file: string): Promise<{ rows: number; bytes: number }>;
}

/** Few, because one task's row may hold a file of megabytes. */
const PAGE_ROWS = 200;
/** Fewer still, because every row of stored content may hold megabytes. */
const PAGE_ROWS_OF_CONTENTS = 5;

export function createBackups(db: Db): Backups {
  return {
    async write(file) {
      const counted = { rows: 0 };
      const { bytes } = await writeBackup(file, (write) =>
        db.transaction((tx) => write(snapshot(tx, counted)), {
          isolationLevel: "repeatable read",
          accessMode: "read only",
        }),
      );
      return { ...counted, bytes };
    },
  };
}

async function* snapshot(tx: Db, counted: { rows: number }): AsyncGenerator<string> {
  await allowPauses(tx);
  // Spelt so that a server with any settings reads the same values back.
  for (const setting of ["timezone = 'UTC'", "datestyle = 'ISO'", "extra_float_digits = 3"]) {
    await tx.execute(sql.raw(`set local ${setting}`));
  }
  const channels = await tx.execute<{ channel: string }>(sql`select distinct channel from conversations`);
  yield JSON.stringify({
    deskhandBackup: FORMAT,
    madeAt: new Date().toISOString(),
    migrations: await appliedMigrations(tx),
    channels: channels.rows.map(({ channel }) => channel),
  } satisfies Header);

  for (const table of await dataTables(tx)) {
    yield JSON.stringify({ table: table.name, columns: table.columns.map(({ name }) => name) });
    for await (const page of pagesOf(tx, table)) {
      counted.rows += page.length;
      yield page.join("\n");
    }
  }
  const sequences = await tx.execute(sql`
    select sequencename as sequence, last_value::text as value from pg_sequences
    where schemaname = 'public' and last_value is not null order by 1`);
  for (const sequence of sequences.rows) yield JSON.stringify(sequence);
}

/** Values travel as text, since a driver would round times and reorder JSON. */
async function* pagesOf(tx: Db, { name, columns }: Table): AsyncGenerator<string[]> {
  const values = columns.map((column) => sql`${sql.identifier(column.name)}::text`);
  await tx.execute(sql`declare backup no scroll cursor for
    select to_json(array[${sql.join(values, sql`, `)}]::text[])::text as line from public.${sql.identifier(name)}
    where ${name === "outbox" ? not(mayHoldLink) : sql`true`}`);
  const count = name === "contents" ? PAGE_ROWS_OF_CONTENTS : PAGE_ROWS;
  for (;;) {
    const { rows } = await tx.execute<{ line: string }>(sql.raw(`fetch ${count} from backup`));
    if (rows.length === 0) break;
    yield rows.map(({ line }) => line);
  }
  await tx.execute(sql`close backup`);
}
