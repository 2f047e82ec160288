import { Agent, buildConnector, type Dispatcher } from "undici";
import { causesOf } from "./errors.ts";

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

/** Connections of its own, for undici's `fetch`. It obeys the proxy variables, and leaves deadlines to the caller. */
export function openAgent(): Dispatcher {
  const connect = buildConnector({});
  return new Agent({
    headersTimeout: 0,
    bodyTimeout: 0,
    connect: (options, done) =>
      connect(options, (error, socket) => {
        if (!error) return done(null, socket);
        done(new Unreached(options.host ?? "", (error as NodeJS.ErrnoException).code ?? error.message), null);
      }),
  });
}
