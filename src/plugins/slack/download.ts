import type { Attachment } from "../../parts/part.ts";
import { unlessAborted, withDeadline } from "../../runtime/abort.ts";
import { capped, MEBIBYTE } from "../../runtime/body.ts";
import { AppError } from "../../runtime/errors.ts";
import type { Log } from "../../runtime/log.ts";
import { isOutageStatus } from "../../runtime/obstacle.ts";
import type { SlackApi } from "./api.ts";
import { explain, forPeople, isRefusal } from "./errors.ts";
import { type FileHandle, filePart } from "./file-part.ts";
import { REINSTALL } from "./scopes.ts";
import type { SlackWording } from "./wording.ts";

const SLACK_HOST = /(?:^|\.)(?:slack|slack-edge|slack-files)\.com$/;
const MAX_REDIRECTS = 5;

export interface Downloading {
  api: SlackApi;
  botToken: string;
  apiUrl: string | undefined;
  timeoutMs: number;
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
  const { words, log } = needs;
  const overdue = (): Error => new AppError("slack_unreachable", words.unreachable, { retryable: true });
  try {
    return await withDeadline(within.signal, needs.timeoutMs, overdue, async (signal) => {
      const { url = "", html } = handle.url
        ? handle
        : await unlessAborted(signal, () => locate(handle, needs));
      const { response, redirected } = await follow(url, signal, needs);
      const refusal = refusalIn(response, !!html && !redirected, words);
      if (!refusal) return bytesOf(response, within.maxBytes, words);
      await response.body?.cancel();
      throw refusal;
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

/** By hand, since `fetch` drops the token between Slack's hosts, and would go on to any other. */
async function follow(
  first: string,
  signal: AbortSignal,
  { botToken, apiUrl, words }: Downloading,
): Promise<{ response: Response; redirected: boolean }> {
  let url = first;
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    if (!mayCarryToken(url, apiUrl)) throw unavailable(words.file.elsewhere);
    const response = await fetch(url, {
      headers: { authorization: `Bearer ${botToken}` },
      redirect: "manual",
      signal,
    });
    const location = response.status >= 300 && response.status < 400 && response.headers.get("location");
    if (!location) return { response, redirected: hops > 0 };
    await response.body?.cancel();
    url = URL.canParse(location, url) ? new URL(location, url).href : "";
  }
  throw unavailable(words.file.denied);
}

function refusalIn(
  { ok, status, headers }: Response,
  mayBePage: boolean,
  words: SlackWording,
): AppError | null {
  if (isOutageStatus(status))
    return new AppError("slack_unreachable", words.unreachable, { retryable: true });
  if (!ok) return unavailable(status === 404 || status === 410 ? words.file.gone : words.file.denied);
  const isPage =
    /^text\/html/i.test(headers.get("content-type") ?? "") &&
    !/^attachment/i.test(headers.get("content-disposition") ?? "");
  // Without the scope, Slack sends its sign-in page and calls that a success.
  return isPage && !mayBePage ? new AppError("slack_scope", words.lacks("files:read")) : null;
}

async function bytesOf(response: Response, maxBytes: number, words: SlackWording): Promise<Uint8Array> {
  const limit = `${Number((maxBytes / MEBIBYTE).toPrecision(3))} MiB`;
  const tooLarge = (): Error => new AppError("file_too_large", words.file.tooLarge(limit));
  return Buffer.from(await capped(response, maxBytes, tooLarge).arrayBuffer());
}

function failureOf(error: unknown, words: SlackWording): AppError {
  if (error instanceof AppError) return error;
  if (isRefusal(error, "file_deleted")) return unavailable(words.file.gone);
  if (isRefusal(error, "file_not_found", "not_visible", "access_denied"))
    return unavailable(words.file.denied);
  const { code, retryable, retryAfterMs } = explain(error);
  // What the SDK does not know is a download that broke off.
  return new AppError(code, forPeople(error, words), {
    retryable: retryable || code === "slack_failed",
    retryAfterMs,
    cause: error,
  });
}

function unavailable(why: string): AppError {
  return new AppError("file_unavailable", why);
}
