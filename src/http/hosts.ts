import type { Request } from "express";

/** Matches both a host's name and a socket's address. */
export const LOOPBACK = /^(localhost|(::ffff:)?127(\.\d{1,3}){3}|::1|\[::1\])$/;

export function hostnameOf({ headers }: Request): string {
  return (headers.host ?? "").toLowerCase().replace(/:\d+$/, "");
}
