import { capped } from "./body.ts";
import { AppError } from "./errors.ts";
import { isOutageStatus } from "./obstacle.ts";

const MOST_REDIRECTS = 5;

export interface Fetching {
  /** Asked before each request, since `headers` go with every one. A URL is fetched in place of the address. */
  allowed(address: string): boolean | URL | null;
  headers?: Record<string, string>;
  maxBytes: number;
  /** The only deadline. */
  signal: AbortSignal;
  /** Sees a successful answer before its body is read, and throws an `AppError` if it is not the file. */
  inspect?(headers: Headers, redirected: boolean): void;
}

/**
 * Downloads a file from hosts that the caller trusts. No message holds the address, which may be signed.
 *
 * @throws `file_too_large`, `file_elsewhere`, `file_gone`, `file_denied`, or the retryable `file_unreachable`.
 */
export async function fetchFile(url: string, fetching: Fetching): Promise<Uint8Array> {
  const { allowed, headers, maxBytes, signal, inspect } = fetching;
  let address = url;
  // Redirects are followed by hand, since `fetch` would go to any host and drop the credentials on the way.
  for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
    const verdict = URL.canParse(address) && allowed(address);
    if (!verdict) break;
    const target = verdict === true ? address : verdict;
    const response = await fetch(target, { headers, redirect: "manual", signal }).catch(unreachable);
    try {
      const location = response.status >= 300 && response.status < 400 && response.headers.get("location");
      if (location) {
        address = URL.canParse(location, String(target)) ? new URL(location, target).href : "";
        continue;
      }
      if (!response.ok) refuse(response.status);
      inspect?.(response.headers, hops > 0);
      if (Number(response.headers.get("content-length")) > maxBytes) throw tooLarge();
      return Buffer.from(await capped(response, maxBytes, tooLarge).arrayBuffer().catch(unreachable));
    } finally {
      if (!response.body?.locked) await response.body?.cancel().catch(() => {});
    }
  }
  throw new AppError(
    "file_elsewhere",
    "The file is at an address that I do not fetch from. Upload it itself.",
  );
}

function tooLarge(): AppError {
  return new AppError("file_too_large", "The file is too large.");
}

function refuse(status: number): never {
  if (isOutageStatus(status)) unreachable(new Error(`HTTP ${status}`));
  const code = status === 404 || status === 410 ? "file_gone" : "file_denied";
  throw new AppError(code, `The download was refused (HTTP ${status}). Send the file again.`);
}

function unreachable(cause: unknown): never {
  if (cause instanceof AppError) throw cause;
  throw new AppError("file_unreachable", "The download failed. Send the file again.", {
    retryable: true,
    cause,
  });
}
