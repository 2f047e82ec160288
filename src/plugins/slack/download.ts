import type { Attachment } from "../../parts/part.ts";
import { unlessAborted } from "../../runtime/abort.ts";
import { AppError } from "../../runtime/errors.ts";
import { fetchFile } from "../../runtime/fetch-file.ts";
import type { Log } from "../../runtime/log.ts";
import type { SlackApi } from "./api.ts";
import { explain, forPeople, isRefusal } from "./errors.ts";
import { type FileHandle, filePart } from "./file-part.ts";
import { REINSTALL } from "./scopes.ts";
import type { SlackWording } from "./wording.ts";

const SLACK_HOST = /(?:^|\.)(?:slack|slack-edge|slack-files)\.com$/;

export interface Downloading {
  api: SlackApi;
  botToken: string;
  apiUrl: string | undefined;
  words: SlackWording;
  log: Log;
}

/** Slack's own hosts, or the operator's gateway. Never the Web API, where a made-up file could call a method. */
export function mayCarryToken(address: string, apiUrl: string | undefined): boolean {
  if (!URL.canParse(address)) return false;
  const { protocol, host, origin, pathname, username, password } = new URL(address);
  if (username || password || (/\/api\/[\w.%]+\/?$/i.test(pathname) && !pathname.startsWith("/files-")))
    return false;
  return (protocol === "https:" && SLACK_HOST.test(host)) || (!!apiUrl && origin === new URL(apiUrl).origin);
}

export async function describeFile(
  id: string,
  { api, words }: Pick<Downloading, "api" | "words">,
): Promise<Attachment> {
  return filePart((await api.client.files.info({ file: id })).file, words);
}

export async function download(
  handle: FileHandle,
  within: { maxBytes: number; signal: AbortSignal },
  needs: Downloading,
): Promise<Uint8Array> {
  const { botToken, apiUrl, words, log } = needs;
  try {
    const { url = "", html } = handle.url
      ? handle
      : await unlessAborted(within.signal, () => locate(handle, needs));
    return await fetchFile(url, {
      ...within,
      allowed: (address) => mayCarryToken(address, apiUrl),
      headers: { authorization: `Bearer ${botToken}` },
      inspect(headers, redirected) {
        // Without the scope, Slack sends its sign-in page and calls that a success.
        if (isPage(headers) && (!html || redirected))
          throw new AppError("slack_scope", words.lacks("files:read"));
      },
    });
  } catch (error) {
    const failure = failureOf(error, words);
    if (failure.code === "slack_scope")
      log.warn({}, `The Slack app lacks the scope files:read. ${REINSTALL}`);
    throw failure;
  }
}

async function locate({ id = "" }: FileHandle, needs: Downloading): Promise<FileHandle> {
  const { handle, problem } = await describeFile(id, needs);
  if (!handle?.url) throw unavailable(problem ?? needs.words.file.denied);
  return handle as FileHandle;
}

function isPage(headers: Headers): boolean {
  return (
    /^text\/html/i.test(headers.get("content-type") ?? "") &&
    !/^attachment/i.test(headers.get("content-disposition") ?? "")
  );
}

function failureOf(error: unknown, words: SlackWording): AppError {
  if (error instanceof AppError) {
    const { code, message, retryable } = error;
    const worded: Partial<Record<string, string>> = {
      file_elsewhere: words.file.elsewhere,
      file_gone: words.file.gone,
      file_denied: words.file.denied,
      file_unreachable: words.unreachable,
    };
    return new AppError(code, worded[code] ?? message, { retryable });
  }
  if (isRefusal(error, "file_deleted")) return unavailable(words.file.gone);
  if (isRefusal(error, "file_not_found", "not_visible", "access_denied"))
    return unavailable(words.file.denied);
  const { code, retryable, retryAfterMs } = explain(error);
  return new AppError(code, forPeople(error, words), { retryable, retryAfterMs, cause: error });
}

function unavailable(why: string): AppError {
  return new AppError("file_unavailable", why);
}
