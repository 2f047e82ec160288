import { setTimeout as sleep } from "node:timers/promises";
import type { z } from "zod";
import { withDeadline } from "../../../runtime/abort.ts";
import { backoff } from "../../../runtime/backoff.ts";
import { capped, MEBIBYTE } from "../../../runtime/body.ts";
import { AppError, reasonOf } from "../../../runtime/errors.ts";
import { wasNeverSent } from "../../../runtime/unreached.ts";
import { clip } from "../../../text/clip.ts";

/** Only after `lost` may a write have happened. */
export type Trouble = "token" | "refused" | "limited" | "down" | "lost";

export class TrackerError extends AppError {
  constructor(
    readonly trouble: Trouble,
    message: string,
    retryAfterMs?: number,
  ) {
    super(`tracker_${trouble}`, message, { retryAfterMs });
  }
}

export interface Reply<Body = unknown> {
  status: number;
  headers: Headers;
  /** Undefined unless it is JSON. */
  body: Body;
}

/** How one make of tracker is spoken to. */
export interface Api {
  /** What paths are added to. No request leaves its origin. */
  base: string;
  headers: Record<string, string>;
  /** The tracker's own words for what went wrong. */
  reasonIn(body: unknown): string | undefined;
  /** Trouble that the status does not show, such as an error inside a 200. */
  troubleIn?(reply: Reply): { trouble: Trouble; pauseMs?: number } | undefined;
}

export interface Request<Body> {
  method?: "GET" | "POST" | "PUT" | "PATCH";
  /** From `base`, or a whole address that the tracker gave. */
  path: string;
  query?: Record<string, string | number | undefined>;
  json?: unknown;
  /** What a successful answer must look like. */
  shape?: z.ZodType<Body>;
}

/** Requests to one tracker, with deadlines, and with the pauses that it asks for. */
export interface Dial {
  /** Repeated while the tracker is down. */
  read<Body>(request: Request<Body>): Promise<Reply<Body>>;
  /** As `read`, with null for these statuses. */
  find<Body>(request: Request<Body>, absent: readonly number[]): Promise<Reply<Body> | null>;
  /** Sent again only when a rate limit turned it away. */
  write<Body>(request: Request<Body>): Promise<Reply<Body>>;
}

export interface Line {
  /** Names the tracker in errors. */
  label: string;
  signal: AbortSignal;
  /** The longest pause that is waited out. A longer one is thrown as `limited`. */
  patienceMs: number;
  /** Blanks the token, which an error may repeat. */
  redact(text: string): string;
  /** Awaited before a write leaves. */
  beforeSend?(): Promise<void>;
  /** Told of each pause that the tracker asks for. */
  onPause?(ms: number): Promise<void>;
}

const REQUEST_MS = 25_000;
const MOST_ATTEMPTS = 4;
const MOST_REDIRECTS = 3;
const MOST_BYTES = 32 * MEBIBYTE;
const DEFAULT_PAUSE_MS = 60_000;
const LONGEST_PAUSE_MS = 2 * 3_600_000;

const overdue = (): Error => new Error(`it took over ${REQUEST_MS / 1000} s`);

export function dial(api: Api, line: Line): Dial {
  const { label, signal, patienceMs, redact } = line;
  const fail = (trouble: Trouble, what: string): TrackerError =>
    new TrackerError(trouble, `${label} ${what}`);
  const said = (text: string): string => clip(redact(text).replace(/\s+/g, " "), 400).replace(/\.$/, "");

  function within(address: string, from = api.base): URL {
    const url = new URL(address, from);
    if (url.origin === new URL(api.base).origin) return url;
    throw fail("refused", `points to ${url.origin}, where its token is not sent. Correct its url.`);
  }

  async function exchange(request: Request<unknown>, isWrite: boolean): Promise<Reply> {
    const { method = "GET", path, query = {}, json } = request;
    let url = within(path.startsWith("/") ? api.base + path : path);
    for (const [key, value] of Object.entries(query))
      if (value !== undefined) url.searchParams.set(key, String(value));
    for (let redirects = 0; ; redirects++) {
      const sending = withDeadline(signal, REQUEST_MS, overdue, (limit) => send(url, method, json, limit));
      const reply = await sending.catch((error: unknown) => {
        if (!isWrite) signal.throwIfAborted();
        const reason = reasonOf(error);
        const why = /wrong version number/.test(reason) ? "it does not speak https" : said(reason);
        const what = `did not answer: ${why}. Check its url, and that it is running.`;
        throw fail(isWrite && !wasNeverSent(error) ? "lost" : "down", what);
      });
      const location = reply.status >= 300 && reply.status < 400 && reply.headers.get("location");
      if (!location || isWrite || redirects === MOST_REDIRECTS) return reply;
      url = within(location, url.href);
    }
  }

  async function send(url: URL, method: string, json: unknown, limit: AbortSignal): Promise<Reply> {
    const response = await fetch(url, {
      method,
      headers: {
        accept: "application/json",
        "user-agent": "Deskhand",
        ...(json !== undefined && { "content-type": "application/json" }),
        ...api.headers,
      },
      body: json === undefined ? undefined : JSON.stringify(json),
      redirect: "manual",
      signal: limit,
    });
    const text = await capped(response, MOST_BYTES, () => new Error("its answer is over 32 MB")).text();
    return { status: response.status, headers: response.headers, body: jsonIn(text) };
  }

  function errorIn(reply: Reply, isWrite: boolean): TrackerError | undefined {
    const { trouble, pauseMs = pauseIn(reply) } = api.troubleIn?.(reply) ?? { trouble: troubleOf(reply) };
    if (!trouble) return undefined;
    const reason = api.reasonIn(reply.body);
    const detail = reason ? said(reason) : `HTTP ${reply.status}`;
    switch (trouble) {
      case "token":
        return fail(trouble, `did not accept the token (${detail}). The operator must replace it.`);
      case "limited":
        return limited(label, Math.min(Math.max(pauseMs, 1000), LONGEST_PAUSE_MS));
      case "refused": {
        const remedy =
          reply.status === 404
            ? "Check its kind, its projects, and that its url is the site's root."
            : "Check the account's rights.";
        return fail(trouble, `refused: ${detail}.${reason && reply.status !== 403 ? "" : ` ${remedy}`}`);
      }
      default:
        return fail(isWrite ? "lost" : "down", `failed (${detail}). Try again later.`);
    }
  }

  async function attempt<Body>(
    request: Request<Body>,
    isWrite: boolean,
    absent: readonly number[],
  ): Promise<Reply<Body> | null> {
    const reply = await exchange(request, isWrite);
    const error = errorIn(reply, isWrite);
    if (error?.trouble === "refused" && absent.includes(reply.status)) return null;
    if (error) throw error;
    const parsed = request.shape?.safeParse(reply.body);
    if (!parsed?.error) return { ...reply, body: parsed?.data as Body };
    const what = reply.body === undefined ? "no JSON" : said(reasonOf(parsed.error));
    throw fail(isWrite ? "lost" : "refused", `gave an unexpected answer (${what}). Check its kind and url.`);
  }

  async function persist<Body>(
    request: Request<Body>,
    isWrite: boolean,
    absent: readonly number[] = [],
  ): Promise<Reply<Body> | null> {
    for (let failures = 0; ; failures++) {
      if (isWrite) await line.beforeSend?.();
      try {
        return await attempt(request, isWrite, absent);
      } catch (error) {
        if (!(error instanceof TrackerError)) throw error;
        if (error.retryAfterMs) await line.onPause?.(error.retryAfterMs);
        const pauseMs = error.retryAfterMs ?? backoff(failures, { firstMs: 250, jitter: true });
        const mayPass = error.trouble === "limited" || (error.trouble === "down" && !isWrite);
        if (!mayPass || failures + 1 === MOST_ATTEMPTS || pauseMs > patienceMs) throw error;
        await sleep(pauseMs, undefined, { signal }).catch(() => Promise.reject(error));
      }
    }
  }

  return {
    read: async <Body>(request: Request<Body>) => (await persist(request, false)) as Reply<Body>,
    find: (request, absent) => persist(request, false, absent),
    write: async <Body>(request: Request<Body>) => (await persist(request, true)) as Reply<Body>,
  };
}

export function limited(label: string, ms: number): TrackerError {
  return new TrackerError(
    "limited",
    `${label} asked for a pause of ${Math.ceil(ms / 1000)} s. Try again after it.`,
    ms,
  );
}

/** The time on the tracker's clock. Ours stands in where a proxy has dropped the header. */
export function timeOf({ headers }: Reply): Date {
  return new Date(Date.parse(headers.get("date") ?? "") || Date.now());
}

function troubleOf({ status, headers }: Reply): Trouble | undefined {
  if (status < 300) return undefined;
  const isSpent = Number(headers.get("retry-after")) > 0 || headers.get("x-ratelimit-remaining") === "0";
  if (status === 429 || (status === 403 && isSpent)) return "limited";
  if (status === 401) return "token";
  return status >= 500 || status === 408 ? "down" : "refused";
}

function pauseIn(reply: Reply): number {
  const { headers } = reply;
  const after = headers.get("retry-after");
  const reset = headers.get("x-ratelimit-remaining") === "0" && Number(headers.get("x-ratelimit-reset"));
  if (after && /^[\d.]+$/.test(after)) return Number(after) * 1000;
  const until = Date.parse(after ?? "") || (reset && reset * 1000);
  return until ? until - timeOf(reply).getTime() : DEFAULT_PAUSE_MS;
}

/** An error's body may be empty, or a proxy's page. */
function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
