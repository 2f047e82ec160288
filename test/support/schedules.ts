import { randomUUID } from "node:crypto";
import { eq, sql } from "drizzle-orm";
import { expect } from "vitest";
import type { Db } from "../../src/store/database.ts";
import { schedules } from "../../src/store/schedules/schema.ts";
import { eventually } from "./bot.ts";
import { type ChatRequest, calls, says } from "./model-stand-in.ts";

/** Makes the call that a message spells out, as in `set_reminder {"text":"x"}`, and then repeats its result. */
export function schedulingModel({ messages, tools = [] }: ChatRequest) {
  const at = messages.findLastIndex(({ role }) => role === "user");
  const [, name, args] = /(\w+_\w+) (\{.*\})/s.exec(messages[at].content) ?? [];
  if (!name) return says("All is well.");
  if (!tools.some((tool) => tool.function.name === name)) return calls("use_skill", { name: "reminders" });
  const { role, content } = messages.at(-1);
  return role === "tool" && !content.includes("is now active")
    ? says(`Told: ${content}`)
    : calls(name, JSON.parse(args!));
}

export const asking = (tool: string, args: object = {}) => `${tool} ${JSON.stringify(args)}`;

export const rowOf = async (db: Db, id: string) =>
  (await db.select().from(schedules).where(eq(schedules.id, id)))[0]!;

/** Has every timer ring now, the stale and the early ones too. */
export async function ringAll(db: Db) {
  await db.execute(
    sql`update pgboss.job set start_after = now() where name = 'timer-all' and state < 'active'`,
  );
  await db.execute(sql`select pg_notify('deskhand_wake', 'timer-all')`);
}

/** Rings until the row is as expected. */
export const ringUntil = (db: Db, id: string, expected: object) =>
  eventually(async () => {
    await ringAll(db);
    expect(await rowOf(db, id)).toMatchObject(expected);
  });

export async function makeDue(db: Db, id: string, agoMs = 0) {
  await db
    .update(schedules)
    .set({ dueAt: new Date(Date.now() - agoMs) })
    .where(eq(schedules.id, id));
}

/** Lets its time come, and waits for what became of that. */
export async function comeDue(db: Db, id: string, agoMs = 0) {
  const before = await rowOf(db, id);
  await makeDue(db, id, agoMs);
  return eventually(async () => {
    await ringAll(db);
    const row = await rowOf(db, id);
    expect(row.state === "stopped" || (row.lastRunId !== before.lastRunId && row.lastStatus !== null)).toBe(
      true,
    );
    return row;
  });
}

/** Stores one with its timer, as an approved card would. By default U1's daily reminder. */
export async function plant(db: Db, id: string, fields: Partial<typeof schedules.$inferInsert> = {}) {
  const owner = fields.owner ?? { id: "slack:U1", name: "Mei" };
  await db.insert(schedules).values({
    ...{ id, key: randomUUID(), owner, ownerId: owner.id, kind: "reminder", text: `about ${id}` },
    ...{
      posting: { kind: "direct" },
      cron: "0 9 * * *",
      timezone: "UTC",
      dueAt: new Date(Date.now() + 86_400_000),
    },
    ...fields,
  });
  await db.execute(sql`insert into pgboss.job (name, singleton_key, policy, priority, start_after, retry_limit)
    values ('timer-all', ${`schedule ${id}/0`}, 'key_strict_fifo', -1, now() + interval '1 day', 1000)`);
}
