import type { Request, RequestHandler } from "express";
import { LOOPBACK } from "../../runtime/loopback.ts";
import { hostnameOf } from "../hosts.ts";
import { type ApiNeeds, HttpError } from "./needs.ts";
import { wordingOf } from "./request.ts";

const FORWARDING = /^(forwarded|via|x-forwarded-.*|x-real-ip|(cf-connecting|true-client|x-client)-ip)$/;

/** A page can point its own name at this server, but cannot hide that name. */
export function checkHost({ publicUrl, origins }: ApiNeeds): RequestHandler {
  const known = [publicUrl ?? [], origins].flat().map((address) => new URL(address).hostname);
  return (request, _response, next) => {
    const hostname = hostnameOf(request);
    if (LOOPBACK.test(hostname) || known.includes(hostname)) return next();
    throw new HttpError(403, "bad_host", wordingOf(request).badHost);
  };
}

/** From this machine, and not through a proxy on it. */
export function isLocal(request: Request): boolean {
  return (
    LOOPBACK.test(request.socket.remoteAddress ?? "") &&
    LOOPBACK.test(hostnameOf(request)) &&
    !Object.keys(request.headers).some((name) => FORWARDING.test(name))
  );
}

export function isSameOrigin({ headers }: Request, publicUrl: string | undefined): boolean {
  const { origin = "", host = "" } = headers;
  // A proxy may have put its own target in Host.
  if (publicUrl && origin === new URL(publicUrl).origin) return true;
  return ["http", "https"].some((scheme) => origin === `${scheme}://${host.toLowerCase()}`);
}

/** TLS ends at a proxy, so only the browser's Origin and the config can tell. */
export function isHttps(request: Request, publicUrl: string | undefined): boolean {
  const { origin } = request.headers;
  return (origin ?? (isLocal(request) ? "" : (publicUrl ?? ""))).startsWith("https:");
}
