import type { Request } from "express";

export function hostnameOf({ headers }: Request): string {
  return (headers.host ?? "").toLowerCase().replace(/:\d+$/, "");
}
