import { sql } from "drizzle-orm";
import type { Db } from "../database.ts";

export interface Table {
  name: string;
  columns: { name: string; type: string }[];
  /** The tables that its foreign keys point to. */
  parents: string[];
}

/**
 * A restore must not bring back a sign-in that has since been used or ended, and it counts the runs afresh.
 * It watches trackers afresh too, since their changes after the backup have probably fired already.
 */
const LEFT_OUT = [
  ...["sessions", "sign_in_links", "connection_attempts", "run_totals", "run_changes"],
  ...["tracker_watches", "ticket_news", "expected_changes"],
];

/** The tables that hold data, each after those that it points to. */
export async function dataTables(db: Db): Promise<Table[]> {
  const { rows } = await db.execute<Pick<Table, keyof Table>>(sql`
    select c.relname as name,
      (select coalesce(json_agg(json_build_object('name', attname, 'type', format_type(atttypid, atttypmod))
          order by attnum), '[]')
        from pg_attribute
        where attrelid = c.oid and attnum > 0 and not attisdropped and attgenerated = '') as columns,
      (select coalesce(json_agg(p.relname), '[]')
        from pg_constraint k join pg_class p on p.oid = k.confrelid where k.conrelid = c.oid) as parents
    from pg_class c where c.relnamespace = 'public'::regnamespace and c.relkind = 'r' order by 1`);
  const unvisited = new Map(
    rows.filter(({ name }) => !LEFT_OUT.includes(name)).map((row) => [row.name, row]),
  );
  const withParents = (name: string): Table[] => {
    const table = unvisited.get(name);
    unvisited.delete(name);
    return table ? [...table.parents.flatMap(withParents), table] : [];
  };
  return rows.flatMap(({ name }) => withParents(name));
}

/** Each migration that the database has had, oldest first, by the time in Drizzle's journal. */
export async function appliedMigrations(db: Db): Promise<number[]> {
  const { rows } = await db.execute<{ at: string }>(
    sql`select created_at::text as at from drizzle.__drizzle_migrations order by created_at`,
  );
  return rows.map(({ at }) => Number(at));
}
