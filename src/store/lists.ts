import { createHash, randomInt } from "node:crypto";
import { and, asc, eq, inArray, sql } from "drizzle-orm";
import { z } from "zod";
import type { Db } from "./database.ts";
import { isListCode, newListCode, type Wait } from "./records/wait.ts";
import { calls, lists, waits, writes } from "./schema.ts";

/** What one card shows: a wait under its own id and code, or several under their list's. */
export type ShownWaits = { id: string; code: string; waits: [Wait, ...Wait[]] };

/** What became of an approved write, without anything that its tool said. */
export type WriteOutcome = "done" | "failed" | "unknown" | "notRun";

const CODE_TRIES = 50;

export function alone(wait: Wait): ShownWaits {
  return { id: wait.id, code: wait.code, waits: [wait] };
}

/** The same for the same waits, so that everyone who is shown them shares one id and one code. */
export function listIdOf(shown: readonly Pick<Wait, "id">[]): string {
  const hex = createHash("sha256")
    .update(shown.map(({ id }) => id).join())
    .digest("hex");
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-8$3-8$4-$5");
}

/** The card for just these waits of one run, in the order of their lines. Several are stored as a list, once. */
export async function showing(db: Db, shown: ShownWaits["waits"]): Promise<ShownWaits> {
  const [first, second] = shown;
  if (!second) return alone(first);
  const list = { id: listIdOf(shown), runId: first.runId, waitIds: shown.map(({ id }) => id) };
  for (let tries = 0; tries < CODE_TRIES; tries++) {
    const [stored] = await db.select({ code: lists.code }).from(lists).where(eq(lists.id, list.id));
    if (stored) return { id: list.id, code: stored.code, waits: shown };
    const code = newListCode((limit) => randomInt(limit));
    await db
      .insert(lists)
      .values({ ...list, code })
      .onConflictDoNothing();
  }
  throw new Error("No code is free for a list. Set a shorter retention.");
}

export async function findList(
  db: Db,
  key: { id: string } | { code: string },
): Promise<ShownWaits | undefined> {
  if ("id" in key ? !z.guid().safeParse(key.id).success : !isListCode(key.code)) return undefined;
  const [list] = await db
    .select()
    .from(lists)
    .where("id" in key ? eq(lists.id, key.id) : eq(lists.code, key.code));
  if (!list) return undefined;
  const [first, ...more] = await db
    .select()
    .from(waits)
    .where(inArray(waits.id, list.waitIds))
    .orderBy(asc(waits.line));
  return first && { id: list.id, code: list.code, waits: [first, ...more] };
}

/** The list, if there is one, and otherwise the wait alone. By default, the wait's card in its own conversation. */
export async function shownWith(db: Db, wait: Wait, listId = wait.listId): Promise<ShownWaits> {
  return (listId && (await findList(db, { id: listId }))) || alone(wait);
}

/** By the wait's id, for those that were approved and whose write has come to something. */
export async function outcomesOf(db: Db, shown: readonly Wait[]): Promise<Map<string, WriteOutcome>> {
  const ids = shown.filter(({ verdict }) => verdict === "approved").map(({ id }) => id);
  if (ids.length === 0) return new Map();
  const rows = await db
    .select({
      id: waits.id,
      sent: writes.state,
      ended: sql<boolean>`${calls.state} = 'settled'`,
      plan: calls.plan,
      // Its votes lapsed or an answer outdated it, and whatever ran did so on another card's.
      askedAgain: sql<boolean>`exists (select from waits later where later.call_id = ${waits.callId}
        and later.kind = 'approval' and later.created_at > ${waits.createdAt}
        and (later.verdict = 'approved' or ${writes.state} is null))`,
    })
    .from(waits)
    .innerJoin(calls, eq(calls.id, waits.callId))
    .leftJoin(writes, eq(writes.callId, calls.id))
    .where(and(inArray(waits.id, ids), eq(waits.kind, "approval")));
  const outcomes = new Map<string, WriteOutcome>();
  for (const { id, sent, ended, plan, askedAgain } of rows) {
    if (plan?.effect !== "write") continue;
    if (askedAgain || sent === "not_happened" || (ended && !sent)) outcomes.set(id, "notRun");
    else if (sent && sent !== "started") outcomes.set(id, sent);
  }
  return outcomes;
}
