import { createHash } from "node:crypto";
import { eq, inArray } from "drizzle-orm";
import type { Db } from "../../../../store/database.ts";
import type { Ticket } from "../../schema.ts";
import { type Change, isAlready } from "../../writes/keeper.ts";
import { TrackerError } from "../http.ts";
import { expectedChanges, trackerWatches } from "../schema.ts";
import type { Field } from "./change.ts";

// Tells what the bot did from what people did, whoever sees it first and whatever became of the write's answer.

const FIELDS: Record<Change["kind"], Field[]> = {
  assign: ["assignee"],
  move: ["status", "state"],
  comment: [],
};

/** Goes into the text of each ticket and comment that the bot writes. */
export function markerOf(idempotencyKey: string): string {
  return `dh-${createHash("sha256").update(idempotencyKey).digest("hex").slice(0, 12)}`;
}

/** By this Deskhand or another. */
export function isMadeByBot({ description }: Ticket): boolean {
  return /Deskhand.*\bdh-[\da-f]{12}\b/.test(description ?? "");
}

/** Notes a change in a watched tracker, and then sends it. */
export async function sendExpected(
  db: Db,
  expected: { tracker: string; ticketId: string; change: Change },
  send: () => Promise<void>,
): Promise<void> {
  const isWatched = (await db.$count(trackerWatches, eq(trackerWatches.tracker, expected.tracker))) > 0;
  const [noted] = isWatched ? await db.insert(expectedChanges).values(expected).returning() : [];
  try {
    await send();
  } catch (error) {
    const isRefused = error instanceof TrackerError && error.trouble !== "lost";
    if (noted && isRefused) await db.delete(expectedChanges).where(eq(expectedChanges.id, noted.id));
    throw error;
  }
}

/** The changed fields that the bot did not change itself. Each change of its own counts once. */
export async function changedByOthers(tx: Db, after: Ticket, changed: Field[]): Promise<Field[]> {
  const expected = await tx.select().from(expectedChanges).where(eq(expectedChanges.ticketId, after.id));
  const shown = expected.filter(({ change }) => isAlready(after, change));
  if (shown.length === 0) return changed;
  await tx.delete(expectedChanges).where(
    inArray(
      expectedChanges.id,
      shown.map(({ id }) => id),
    ),
  );
  const own = shown.flatMap(({ change }) => FIELDS[change.kind]);
  return changed.filter((field) => !own.includes(field));
}
