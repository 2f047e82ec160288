import { createHash } from "node:crypto";
import stringify from "safe-stable-stringify";

const MAX_NAME = 64;

/** A name that models accept. It gets a hash only when it is too long or would pass for another tool's. */
export function fullName(
  server: string,
  remoteName: string,
  all: readonly string[],
  { lowerCase = false } = {},
): string {
  const clean = (name: string): string => (lowerCase ? name.toLowerCase() : name).replace(/[^\w-]/g, "_");
  const own = clean(remoteName);
  const clashes = own !== remoteName && all.some((other) => other !== remoteName && clean(other) === own);
  const name = `${clean(server)}__${own}`;
  if (!clashes && name.length <= MAX_NAME) return name;
  return `${name.slice(0, MAX_NAME - 9)}_${digest([server, remoteName]).slice(0, 8)}`;
}

/** The same whatever the order of keys. */
export function digest(value: readonly unknown[]): string {
  return createHash("sha256").update(stringify(value)).digest("hex").slice(0, 32);
}
