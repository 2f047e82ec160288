import pLimit from "p-limit";
import type { Channel } from "../../channel-api/channel.ts";
import { readDocument } from "../../documents/read.ts";
import type { JsonObject } from "../../json/json.ts";
import type { Attachment } from "../../parts/part.ts";
import { uploadIn } from "../../parts/uploads.ts";
import { pause, unlessAborted, withDeadline } from "../../runtime/abort.ts";
import { backoff } from "../../runtime/backoff.ts";
import { MEBIBYTE, sizeText } from "../../runtime/body.ts";
import { AppError, hasCode } from "../../runtime/errors.ts";
import type { Limits } from "../../runtime/limits.ts";
import type { Log } from "../../runtime/log.ts";
import { loadContent } from "../../store/contents.ts";
import type { Db } from "../../store/database.ts";
import { FILE_WORDING } from "../../text/wording/files.ts";
import { type Concealing, conceal, concealParts } from "../../tools/conceal.ts";
import type { Shelf } from "./shelf.ts";

export interface FileNeeds {
  db: Db;
  channel: Pick<Channel, "download">;
  shelf: Shelf;
  limits: Limits;
  seesPictures: boolean;
  how: Concealing;
}

type Needs = FileNeeds & { runId: string; log: Log };
type ByteNeeds = Pick<Needs, "limits" | "seesPictures" | "how" | "log"> & { shelf: Pick<Shelf, "keep"> };

/** The most that every provider takes. */
export const PICTURE_BYTES = 5 * MEBIBYTE;
const DOWNLOAD_MS = 60_000;
const ATTEMPTS = 3;
const PACE = { firstMs: 500, jitter: true };
const LONGEST_PAUSE_MS = 10_000;
const AT_ONCE = 3;

/**
 * Gives each attachment its content or its `problem`, in place, and takes its handle. Those past the limit of files
 * are the last in the list.
 *
 * @throws on `/stop`, at shutdown, and when the database fails.
 */
export async function readFiles(needs: Needs, attachments: readonly Attachment[]): Promise<void> {
  const { limits, how } = needs;
  const words = FILE_WORDING[how.language];
  const inTurn = pLimit(AT_ONCE);
  let left = limits.filesPerMessage;
  await Promise.all(
    attachments.map(async (file, at) => {
      const { handle } = file;
      delete file.handle;
      // A file that comes with parts was read by its channel.
      if (file.parts) file.parts = await concealParts(file.parts, how);
      else if (!handle) file.problem ??= words.unfetchable;
      else if (file.kind === "image" && !needs.seesPictures) file.problem = words.blind;
      else if ((file.size ?? 0) > mostBytes(file, limits))
        file.problem = tooLarge(needs, mostBytes(file, limits));
      else if (left-- <= 0) file.problem = words.tooMany(limits.filesPerMessage);
      else Object.assign(file, await inTurn(() => readOne(needs, file, handle, `picture ${at}`)));
      if (file.problem) file.problem = conceal(file.problem, how);
    }),
  );
}

async function readOne(
  needs: Needs,
  file: Attachment,
  handle: JsonObject,
  key: string,
): Promise<Partial<Attachment>> {
  const { db, runId, limits, how } = needs;
  const words = FILE_WORDING[how.language];
  const most = mostBytes(file, limits);
  const upload = uploadIn(handle);
  const got = upload ? await loadContent(db, runId, upload) : await download(needs, handle, most);
  if (!got || typeof got === "string") return { problem: got ?? words.notFetched };
  return readBytes(needs, file, got, key);
}

/** A file's masked content, the id under which a picture is now stored, or the `problem` with either. */
export async function readBytes(
  needs: ByteNeeds,
  file: Attachment,
  got: Uint8Array,
  key: string,
): Promise<Partial<Attachment>> {
  const { shelf, limits, how, log } = needs;
  const words = FILE_WORDING[how.language];
  const most = mostBytes(file, limits);
  const size = got.length;
  if (size > most) return { size, problem: tooLarge(needs, most) };

  const reading = await readDocument({ name: file.name, mediaType: file.mediaType, bytes: got }, how).catch(
    (err: unknown) => {
      how.signal.throwIfAborted();
      log.error({ err }, "the reader of documents did not start");
      return { kind: "unread", problem: words.notRead } as const;
    },
  );
  if (reading.kind === "unread") return { size, problem: reading.problem };
  if (reading.kind === "read") {
    const problem = reading.problem ?? file.problem;
    return { kind: "file", size, parts: await concealParts(reading.parts, how), problem };
  }
  if (!needs.seesPictures) return { size, problem: words.blind };
  if (size > PICTURE_BYTES) return { size, problem: tooLarge(needs, PICTURE_BYTES) };
  const stored = await shelf.keep(key, conceal(file.name ?? "", how), got);
  return { kind: "image", mediaType: reading.mediaType, size, stored };
}

/** The bytes, or why there are none. All tries share one deadline. */
async function download(needs: Needs, handle: JsonObject, maxBytes: number): Promise<Uint8Array | string> {
  const { channel, how, log } = needs;
  const words = FILE_WORDING[how.language];
  const overdue = (): Error => new AppError("file_slow", words.tooSlow);
  try {
    return await withDeadline(how.signal, DOWNLOAD_MS, overdue, async (signal) => {
      for (let failures = 0; ; failures++) {
        try {
          return await unlessAborted(
            signal,
            async () => channel.download?.(handle, { maxBytes, signal }) ?? words.unfetchable,
          );
        } catch (error) {
          if (!(error instanceof AppError && error.retryable) || failures + 1 >= ATTEMPTS) throw error;
          await pause(Math.min(error.retryAfterMs ?? backoff(failures, PACE), LONGEST_PAUSE_MS), signal);
        }
      }
    });
  } catch (error) {
    how.signal.throwIfAborted();
    if (hasCode(error, "file_too_large")) return tooLarge(needs, maxBytes);
    // Only the code, since an error's message or cause may quote the handle.
    const code = error instanceof AppError ? error.code : "unexpected";
    log.warn({ code }, "a file could not be fetched");
    return error instanceof AppError ? error.message : words.notFetched;
  }
}

function mostBytes({ kind }: Attachment, { fileSize }: Limits): number {
  return kind === "image" ? Math.min(PICTURE_BYTES, fileSize) : fileSize;
}

function tooLarge({ how }: ByteNeeds, limit: number): string {
  return FILE_WORDING[how.language].tooLarge(sizeText(limit));
}
