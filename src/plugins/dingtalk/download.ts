import type { JsonObject } from "../../json/json.ts";
import { unlessAborted } from "../../runtime/abort.ts";
import { AppError, hasCode } from "../../runtime/errors.ts";
import { fetchFile } from "../../runtime/fetch-file.ts";
import type { Context } from "./context.ts";
import { isFault, isPassing, unreachable } from "./errors.ts";
import type { Words } from "./wording.ts";

const STORAGE_HOSTS = /(?:^|\.)(?:dingtalk\.(?:com|io)|dingtalkapps\.com|aliyuncs\.com|alicdn\.com)$/;

type Within = { maxBytes: number; signal: AbortSignal };

/** `Channel.download`. The signed address opens the file to anyone, so no error or log line holds it. */
export async function download(context: Context, handle: JsonObject, within: Within): Promise<Uint8Array> {
  const { api, words, log } = context;
  const body = { robotCode: api.robotCode, downloadCode: handle.downloadCode };
  try {
    const { downloadUrl } = await unlessAborted(within.signal, () => api.call("downloadFile", body));
    return await fetchFile(String(downloadUrl), {
      ...within,
      allowed: (address) => storageUrl(address, api.url),
    });
  } catch (thrown) {
    if (hasCode(thrown, "file_too_large")) throw thrown;
    const err =
      thrown instanceof AppError && thrown.code !== "file_unreachable" ? thrown : unreachable(thrown);
    log.warn({ err }, "Could not download a file from DingTalk");
    throw new AppError("file_unavailable", explained(err, words), {
      retryable: isPassing(err),
      retryAfterMs: err.retryAfterMs,
    });
  }
}

/** Where to fetch `address`, or null if it is not DingTalk's. A gateway's own origin is taken as it is. */
export function storageUrl(address: string, apiUrl: string): URL | null {
  const url = URL.canParse(address) ? new URL(address) : null;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) return null;
  if (url.origin === new URL(apiUrl).origin) return url;
  // DingTalk often names plain HTTP, and the signature holds for HTTPS too.
  url.protocol = "https:";
  return url.port === "" && STORAGE_HOSTS.test(url.hostname) ? url : null;
}

function explained(error: AppError, { unread }: Words): string {
  if (error.code === "file_elsewhere") return unread.elsewhere;
  if (isPassing(error)) return unread.unreachable;
  const reasons = [
    ["permission", unread.noPermission],
    ["quota", unread.noQuota],
    ["keys", unread.turnedAway],
    ["address", unread.turnedAway],
  ] as const;
  return reasons.find(([fault]) => isFault(error, fault))?.[1] ?? unread.expired;
}
