import { randomInt } from "node:crypto";
import { and, eq, inArray, notInArray, or, type SQL, sql } from "drizzle-orm";
import { PgDialect } from "drizzle-orm/pg-core";
import type { FetchOptions } from "pg-boss";
import type { Db, KeepSession } from "./database.ts";
import type { Driver } from "./prepared.ts";
import { conversations, runs, tasks } from "./schema.ts";

// A command on a shared database has a config and tools of its own, so the conversations that it opens name it
// in their address. It holds an advisory lock for as long as it runs. The conditions here are on `conversations`.

export type Owner = { id: number; config: string };

export const OWNABLE = ["terminal", "client"];
/** The console's chat. */
export const WEB = "web";
/** The channels whose readers fetch their own messages. */
export const FETCHED = [...OWNABLE, WEB];
/** The channels whose conversations are read by their asker alone. */
export const PRIVATE = ["terminal", WEB];
/** Stands for any replica where an owner's id would. */
export const SERVERS = 1;

const LOCK_CLASS = 0x6f776e72;

// Postgres cannot look inside JSON that holds a NUL, as a platform's address might.
const owner = sql`case when ${inArray(conversations.channel, OWNABLE)} then ${conversations.address} -> 'owner' end`;
const ownerId = sql`((${owner}) ->> 'id')::int`;
const ownerConfig = sql<string | null>`(${owner}) ->> 'config'`;

export const unowned = sql`${ownerId} is null`;
export const unattended = sql`not exists (select from pg_locks
  where locktype = 'advisory' and (classid, objid, objsubid) = (${LOCK_CLASS}, ${ownerId}, 2))`;

export function ownedBy({ id }: Owner): SQL {
  return sql`${ownerId} = ${id}`;
}

/** Its owner had this config file, and has ended. */
export function leftBy(config: string): SQL {
  return sql`(${ownerConfig} = ${config} and ${unattended})`;
}

export async function becomeOwner(
  keepSession: KeepSession,
  config: string,
): Promise<{ owner: Owner; stop(): Promise<void> }> {
  const id = randomInt(SERVERS + 1, 2 ** 31);
  // Shared, so that a session which it has lost does not keep it out.
  return {
    owner: { id, config },
    stop: await keepSession(`select pg_advisory_lock_shared(${LOCK_CLASS}, ${id})`),
  };
}

/** Takes over those of these conversations that no running command has, and whose config file `fits`. */
export async function adopt(
  db: Db,
  owner: Owner,
  which: SQL | undefined,
  fits: (config: string | null) => boolean,
): Promise<void> {
  const found = await db
    .select({ id: conversations.id, config: ownerConfig, ownerId: sql<number | null>`${ownerId}` })
    .from(conversations)
    .where(and(which, unattended));
  for (const { id, ownerId: last } of found.filter(({ config }) => fits(config))) {
    await db
      .update(conversations)
      .set({ address: { owner } })
      .where(and(eq(conversations.id, id), sql`${ownerId} is not distinct from ${last}`));
  }
}

/** A platform's conversation counts too, since the cards for what `deskhand mcp` asked are there. */
export async function worthFollowing(db: Db, ids: string[], work: SQL): Promise<string[]> {
  const rows = await db
    .select({ id: conversations.id })
    .from(conversations)
    .where(and(inArray(conversations.id, ids), or(work, notInArray(conversations.channel, FETCHED))));
  return rows.map(({ id }) => id);
}

/** The options with which to fetch only this process's jobs, or null while it has none. */
export type ChooseJobs = () => Promise<FetchOptions | null>;

/**
 * pg-boss can fetch only by queue and priority, so a process first gives its own jobs its id as their priority.
 * Whoever queues a job need not know whose it is, and one conversation's jobs still never overlap.
 */
export function chooseJobs(driver: Driver, kind: string, name: string, id: number, among: SQL): ChooseJobs {
  const conversationId =
    kind === "task"
      ? sql`(select ${runs.conversationId} from ${tasks} join ${runs} on ${runs.id} = ${tasks.runId}
          where ${tasks.id} = job.singleton_key)`
      : sql`job.singleton_key::uuid`;
  const waiting = sql`job.name = ${name} and job.state < 'active'`;
  const marking = sql`
    with own as (
      select job.id, job.priority from pgboss.job left join ${conversations} on ${conversations.id} = ${conversationId}
      where ${waiting} and ${among} for update of job skip locked),
    marked as (
      update pgboss.job set priority = ${id} from own where ${waiting} and job.id = own.id and own.priority <> ${id})
    select from own limit 1`;
  const { sql: text } = new PgDialect({ casing: "snake_case" }).sqlToQuery(marking.inlineParams());
  return async () =>
    (await driver.executeSql(text)).rows.length > 0 ? { minPriority: id, maxPriority: id } : null;
}
