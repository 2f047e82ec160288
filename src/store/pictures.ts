import { and, eq, sql } from "drizzle-orm";
import type { Picture } from "../parts/picture.ts";
import type { Db } from "./database.ts";
import { outbox, runs } from "./schema.ts";

export type PictureWords = Pick<Picture, "caption" | "alt">;

/** Of an outbox row that is a picture, without the bytes. */
export const pictureWords = sql<PictureWords | null>`case when outbox.kind = 'picture'
  then json_build_object('caption', outbox.preview->'caption', 'alt', outbox.preview->'alt') end`;

/** The picture in an outbox row, and who asked for it. */
export async function loadPicture(
  db: Db,
  id: string,
): Promise<{ picture: Picture; runId: string; userId: string } | undefined> {
  const [row] = await db
    .select({ picture: outbox.preview, runId: runs.id, userId: runs.userId })
    .from(outbox)
    .innerJoin(runs, eq(runs.id, outbox.runId))
    .where(and(eq(outbox.id, id), eq(outbox.kind, "picture")));
  return row && { ...row, picture: row.picture as Picture };
}
