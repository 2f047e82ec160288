import type { Envelope, TextFile } from "../../channel-api/channel.ts";
import { bytesOf } from "../../channel-api/file.ts";
import { fileNameOf, type Picture } from "../../parts/picture.ts";
import { AppError, messageOf } from "../../runtime/errors.ts";
import { isOutageStatus } from "../../runtime/obstacle.ts";
import type { SlackApi } from "./api.ts";
import { isRefusal } from "./errors.ts";
import { threadGone } from "./messages.ts";
import type { Address } from "./place.ts";
import { findPosted, isDeleted } from "./thread.ts";

/** Where a file goes, and how far it has come. It is both progress and ref. */
export type Upload = Address & {
  /** Slack has the bytes, and may have shared them. */
  fileId?: string;
  /** Slack would not share it a second time: it is on its way into the conversation, or has lapsed. */
  spent?: boolean;
};

export type SlackFile = {
  name: string;
  title: string;
  alt?: string;
  body: Buffer<ArrayBuffer>;
  timeoutMs: number;
};

const FILE_TIMEOUT_MS = 300_000;
/** It is small, and later messages wait while it is sent. */
const PICTURE_TIMEOUT_MS = 20_000;
/** Slack answers before a file shows in the conversation. */
const SHOWS_WITHIN_MS = 30_000;

export function textUpload(file: TextFile): SlackFile {
  const { name } = file.binary ?? file;
  return { name, title: name, body: bytesOf(file), timeoutMs: FILE_TIMEOUT_MS };
}

/** The caption is its title, which Slack shows as plain text. */
export function pictureUpload(picture: Picture): SlackFile {
  const { caption: title, alt, base64 } = picture;
  return {
    name: fileNameOf(picture),
    title,
    alt,
    body: Buffer.from(base64, "base64"),
    timeoutMs: PICTURE_TIMEOUT_MS,
  };
}

/** Slack shares an upload once at most, so after a lost answer the same upload is offered again. */
export async function shareFile(
  api: SlackApi,
  delivery: Envelope,
  file: SlackFile,
  from: Upload,
): Promise<Upload> {
  const address = { channel: from.channel, threadTs: from.threadTs } as Address;
  const find = (fileId: string): Promise<string | undefined> =>
    findPosted(api, delivery, address, ({ files = [] }) => files.some(({ id }) => id === fileId));
  if (from.fileId && (await find(from.fileId))) return from;
  const fileId = (!from.spent && from.fileId) || (await upload(api, file));
  if (await isDeleted(api, address)) throw threadGone();
  await delivery.saveProgress({ ...address, fileId });
  try {
    const files: [{ id: string; title: string }] = [{ id: fileId, title: file.title }];
    const { channel: channel_id, threadTs: thread_ts } = address;
    await api.client.files.completeUploadExternal(
      thread_ts ? { files, channel_id, thread_ts } : { files, channel_id },
    );
  } catch (cause) {
    if (
      fileId !== from.fileId ||
      !isRefusal(cause, "file_not_found", "file_update_failed", "invalid_arguments")
    ) {
      throw cause;
    }
    await delivery.saveProgress({ ...address, fileId, spent: true });
    const again = { retryable: true, retryAfterMs: SHOWS_WITHIN_MS, cause };
    throw new AppError("slack_file_pending", "Slack has not shown the file yet.", again);
  }
  // Slack's answer does not say where the file went. Looking for it takes back one that strayed.
  if (await isDeleted(api, address)) await find(fileId);
  return { ...address, fileId };
}

async function upload(api: SlackApi, { name, alt, body, timeoutMs }: SlackFile): Promise<string> {
  const { upload_url = "", file_id = "" } = await api.client.files.getUploadURLExternal({
    filename: name,
    length: body.length,
    alt_txt: alt,
  });
  const response = await fetch(upload_url, {
    method: "POST",
    headers: { "content-type": "application/octet-stream" },
    body,
    redirect: "manual",
    signal: AbortSignal.timeout(timeoutMs),
  }).catch((cause) => Promise.reject(uploadFailed(messageOf(cause), URL.canParse(upload_url))));
  await response.body?.cancel();
  if (!response.ok) throw uploadFailed(`HTTP ${response.status}`, isOutageStatus(response.status));
  return file_id;
}

function uploadFailed(why: string, retryable: boolean): AppError {
  const remedy = "Check that this machine may reach files.slack.com.";
  return new AppError("slack_upload", `The upload to Slack failed (${why}). ${remedy}`, { retryable });
}
