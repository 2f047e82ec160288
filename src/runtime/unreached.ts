import { causesOf } from "./errors.ts";

const NO_CONNECTION = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT/;

/** No connection was made, which alone proves that nothing was sent. */
export class Unreached extends Error {
  constructor(
    readonly host: string,
    readonly reason: string,
  ) {
    super(`${host} cannot be reached (${reason})`);
  }
}

export function unreachedIn(error: unknown): Unreached | undefined {
  return causesOf(error).find((cause) => cause instanceof Unreached);
}

/** For a failure of the global `fetch`, which goes through Node's own agent unless there is a proxy. */
export function wasNeverSent(error: unknown): boolean {
  return causesOf(error).some(
    (cause) => cause instanceof Unreached || NO_CONNECTION.test(`${(cause as NodeJS.ErrnoException)?.code}`),
  );
}
