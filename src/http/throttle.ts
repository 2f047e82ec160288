import express, { type Router } from "express";
import { Failures } from "./api/failures.ts";

/** These routes take the console's tokens too, so guessing is slowed there as it is at sign-in. */
export function throttleTokens(paths: string[]): Router {
  const failures = new Failures();
  return express.Router().use(paths, (request, response, next) => {
    if (!request.headers.authorization) return next();
    const address = request.socket.remoteAddress ?? "";
    const waitMs = failures.waitMs(address);
    if (waitMs > 0) return void response.set("Retry-After", String(Math.ceil(waitMs / 1000))).sendStatus(429);
    response.once("finish", () => response.statusCode === 401 && failures.add(address));
    next();
  });
}
