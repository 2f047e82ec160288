import { createHash } from "node:crypto";
import { and, desc, eq, gte, inArray, lt, lte, ne, not, or, sql } from "drizzle-orm";
import type { Upload } from "../channel-api/channel.ts";
import { uploadId } from "../parts/uploads.ts";
import { type Db, fromNow } from "./database.ts";
import { ID_LENGTH, ID_LETTERS, KEEP_FILES_MS, packed, unpacked } from "./packing.ts";
import type { Stored } from "./records/content.ts";
import type { Run } from "./records/run.ts";
import { contents, runs } from "./schema.ts";

const MOST_LISTED = 500;

/** The same whenever a step is taken again, so that a crash leaves no second copy. */
export function idFor(runId: string, key: string): string {
  const digest = createHash("sha256").update(`${runId} ${key}`).digest().subarray(0, ID_LENGTH);
  return [...digest].map((byte) => ID_LETTERS[byte % ID_LETTERS.length]).join("");
}

/** What is `personal` was fetched with its asker's rights, and only their runs reach it. */
export async function storeContent(
  db: Db,
  about: Stored & { runId: string; personal?: boolean },
  body: string | Uint8Array,
): Promise<void> {
  const row = { ...about, packed: await packed(body) };
  await db
    .insert(contents)
    .values(row)
    .onConflictDoUpdate({ target: [contents.runId, contents.id], set: row });
}

/** Undefined once it has been removed. */
export async function loadContent(db: Db, runId: string, id: string): Promise<Buffer | undefined> {
  const [row] = await db
    .select({ packed: contents.packed })
    .from(contents)
    .where(and(eq(contents.runId, runId), eq(contents.id, id)));
  return row && unpacked(row.packed);
}

/** What a run may use: its conversation's content since the run numbered `since` and the last `/new`, oldest first. */
export async function contentsFor(db: Db, run: Run, since: number): Promise<(Stored & { runId: string })[]> {
  const { id, kind, name, size, runId } = contents;
  const lastReset = sql`(select coalesce(max(seq), 0) from ${runs} reset
    where reset.conversation_id = ${run.conversationId} and reset."end" = 'reset' and reset.seq < ${run.seq})`;
  const newest = await db
    .select({ id, kind, name, size, runId })
    .from(contents)
    .innerJoin(runs, eq(runs.id, runId))
    .where(
      and(
        eq(runs.conversationId, run.conversationId),
        and(gte(runs.seq, since), gte(runs.seq, lastReset), lte(runs.seq, run.seq)),
        or(not(contents.personal), run.user.trigger ? eq(runs.id, run.id) : eq(runs.userId, run.user.id)),
        ne(kind, "upload"),
      ),
    )
    .orderBy(desc(runs.seq), desc(contents.createdAt), id)
    .limit(MOST_LISTED);
  return newest.reverse();
}

export async function storeUploads(tx: Db, runId: string, uploads: readonly Upload[]): Promise<void> {
  for (const [at, { bytes }] of uploads.entries())
    await storeContent(tx, { runId, id: uploadId(at), kind: "upload", name: "", size: bytes.length }, bytes);
}

/** A picture cannot be masked, so it does not wait for `retention`, which may be off. */
export async function dropOldPictures(db: Db): Promise<void> {
  const ended = db.select({ id: runs.id }).from(runs).where(sql`${runs.end} is not null`);
  const isOld = and(eq(contents.kind, "picture"), lt(contents.createdAt, fromNow(-KEEP_FILES_MS)));
  await db.delete(contents).where(and(isOld, inArray(contents.runId, ended)));
}
