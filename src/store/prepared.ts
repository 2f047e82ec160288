import { createHash } from "node:crypto";
import { type Column, type SQL, sql } from "drizzle-orm";
import type { Db } from "./database.ts";

// Drizzle takes longer to write a query, and Postgres to plan it, than either takes to run it.
// So the statements that every run needs are written once, and planned once for each connection.

interface Statement<T> {
  execute(values: Record<string, unknown>): Promise<T>;
}

/** `build` leaves a placeholder for each value. The result runs on any database, or in any transaction. */
export function prepared<T>(
  name: string,
  build: (db: Db) => { prepare(name: string): Statement<T> },
): (db: Db, values: Record<string, unknown>) => Promise<T> {
  const byDriver = new Map<unknown, Statement<T>>();
  return (db, values) => {
    const { session } = db._;
    const statement = byDriver.get(session.constructor) ?? build(db).prepare(name);
    byDriver.set(session.constructor, statement);
    // Drizzle ties a statement to the connection that it was built on.
    const here: Statement<T> = Object.create(statement, {
      client: { value: Reflect.get(session, "client") },
    });
    // Drizzle refuses a value that is absent, as an optional field's may be.
    return here.execute(new Proxy(values, { has: () => true }));
  };
}

/** A placeholder for each column, under its own name. Drizzle's own would encode a null as a value. */
export function blanks<K extends string>(table: Record<NoInfer<K>, Column>, ...names: K[]): Record<K, SQL> {
  const blank = (name: K): SQL => {
    const mapToDriverValue = (value: unknown): unknown =>
      value === null || value === undefined ? null : table[name].mapToDriverValue(value);
    return sql`${sql.param(sql.placeholder(name), { mapToDriverValue })}`;
  };
  return Object.fromEntries(names.map((name) => [name, blank(name)])) as Record<K, SQL>;
}

const names = new Map<string, string>();

/** Lets pg-boss run its statements, of which there are a few for each queue, in the same way. */
export function forQueue(db: Db): {
  executeSql(text: string, values?: unknown[]): Promise<{ rows: unknown[] }>;
} {
  return {
    async executeSql(text, params = []) {
      const name = names.get(text) ?? createHash("sha1").update(text).digest("hex");
      names.set(text, name);
      const statement = db._.session.prepareQuery({ sql: text, params }, undefined, name, false);
      return (await statement.execute()) as { rows: unknown[] };
    },
  };
}
