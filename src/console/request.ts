import type { ApiError } from "../http/api/shapes.ts";
import { parseJson } from "../json/json.ts";

export const SIGNED_OUT = "deskhand:signed-out";

/** `status` is 0 when the server could not be reached. */
export class RequestError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** Calls `/api`. A file or a form is sent as it is, and any other body as JSON. */
export async function request<T>(method: "GET" | "POST" | "DELETE", path: string, body?: object): Promise<T> {
  const headers = new Headers({ "Accept-Language": document.documentElement.lang });
  if (method !== "GET") headers.set("X-Deskhand", "1");
  const isFile = body instanceof Blob;
  const isForm = body instanceof FormData;
  if (body && !isForm) headers.set("Content-Type", isFile ? "application/octet-stream" : "application/json");
  const response = await fetch(`/api/${path}`, {
    method,
    headers,
    body: isFile || isForm ? body : JSON.stringify(body),
  }).catch(() => {
    throw new RequestError(0, "");
  });
  const answer: unknown = await response
    .text()
    .then(parseJson)
    .catch(() => null);
  if (response.ok) return answer as T;
  if (response.status === 401 && method !== "POST") dispatchEvent(new Event(SIGNED_OUT));
  throw new RequestError(response.status, (answer as Partial<ApiError> | null)?.error?.message ?? "");
}

/** Leaves out empty values, and repeats a name for each value of a list. */
export function withQuery(path: string, query: Record<string, string | string[] | null>): string {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => (value ? [[name, value]] : [])),
  );
  if (pairs.length === 0) return path;
  return `${path}${path.includes("?") ? "&" : "?"}${new URLSearchParams(pairs)}`;
}

// `crypto.randomUUID` is missing on plain HTTP, which an intranet may well use.
export function randomId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");
}
