import type { JsonObject } from "../../json/json.ts";
import { unlessAborted, withDeadline } from "../../runtime/abort.ts";
import { capped, MEBIBYTE } from "../../runtime/body.ts";
import { AppError, hasCode } from "../../runtime/errors.ts";
import type { Context } from "./context.ts";
import { isFault, isPassing, unreachable } from "./errors.ts";
import type { Words } from "./wording.ts";

const STORAGE_HOSTS = /(?:^|\.)(?:dingtalk\.(?:com|io)|dingtalkapps\.com|aliyuncs\.com|alicdn\.com)$/;
const MOST_REDIRECTS = 3;

type Within = { maxBytes: number; signal: AbortSignal };

/** `Channel.download`. The signed address opens the file to anyone, so no error or log line holds it. */
export async function download(context: Context, handle: JsonObject, within: Within): Promise<Uint8Array> {
  const { api, words, timings, log } = context;
  const body = { robotCode: api.robotCode, downloadCode: handle.downloadCode };
  const overdue = (): AppError => unreachable("a download took too long");
  try {
    return await withDeadline(within.signal, timings.downloadTimeoutMs, overdue, async (signal) => {
      const { downloadUrl } = await unlessAborted(signal, () => api.call("downloadFile", body));
      return fetchSigned(context, String(downloadUrl), { ...within, signal });
    });
  } catch (thrown) {
    if (hasCode(thrown, "file_too_large")) throw thrown;
    const err = thrown instanceof AppError ? thrown : unreachable(thrown);
    log.warn({ err }, "Could not download a file from DingTalk");
    throw new AppError("file_unavailable", explained(err, words), {
      retryable: isPassing(err),
      retryAfterMs: err.retryAfterMs,
    });
  }
}

/** Where to fetch `address`, or null if it is not DingTalk's. A gateway's own origin is taken as it is. */
export function storageUrl(address: string, apiUrl: string, base?: string): URL | null {
  const url = URL.canParse(address, base) ? new URL(address, base) : null;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) return null;
  if (url.origin === new URL(apiUrl).origin) return url;
  // DingTalk often names plain HTTP, and the signature holds for HTTPS too.
  url.protocol = "https:";
  return url.port === "" && STORAGE_HOSTS.test(url.hostname) ? url : null;
}

async function fetchSigned({ api, words }: Context, address: string, within: Within): Promise<Uint8Array> {
  const { maxBytes, signal } = within;
  const tooLarge = (): AppError =>
    new AppError("file_too_large", words.unread.tooLarge(Number((maxBytes / MEBIBYTE).toPrecision(3))));
  let url = storageUrl(address, api.url);
  for (let hop = 0; url && hop <= MOST_REDIRECTS; hop++) {
    const response = await fetch(url, { redirect: "manual", signal });
    const { ok, status, headers } = response;
    if (ok && Number(headers.get("content-length")) <= maxBytes)
      return new Uint8Array(await capped(response, maxBytes, tooLarge).arrayBuffer());
    await response.body?.cancel();
    if (ok) throw tooLarge();
    const next = status < 400 && headers.get("location");
    if (!next) throw status >= 500 ? unreachable(`its storage answered HTTP ${status}`) : gone(status);
    url = storageUrl(next, api.url, url.href);
  }
  throw new AppError("dingtalk_elsewhere", "A download led away from DingTalk's hosts, or round in circles.");
}

function gone(status: number): AppError {
  return new AppError("dingtalk_refused", `DingTalk's storage answered HTTP ${status}.`);
}

function explained(error: AppError, { unread }: Words): string {
  if (error.code === "dingtalk_elsewhere") return unread.elsewhere;
  if (isPassing(error)) return unread.unreachable;
  const reasons = [
    ["permission", unread.noPermission],
    ["quota", unread.noQuota],
    ["keys", unread.turnedAway],
    ["address", unread.turnedAway],
  ] as const;
  return reasons.find(([fault]) => isFault(error, fault))?.[1] ?? unread.expired;
}
