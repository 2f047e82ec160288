import { BlockList, isIP } from "node:net";
import type { FetchLike } from "@modelcontextprotocol/client";
import { withDeadline } from "../../../runtime/abort.ts";
import { capped, MEBIBYTE, withBody } from "../../../runtime/body.ts";
import { causesOf } from "../../../runtime/errors.ts";
import { isOutageStatus } from "../../../runtime/obstacle.ts";
import { Fault } from "../fault.ts";

const REQUEST_MS = 10_000;
const MOST_REDIRECTS = 5;

const LOOPBACK = subnets("127.0.0.0/8", "0.0.0.0/8", "::/127");
const LINK_LOCAL = subnets("169.254.0.0/16", "fe80::/10");

export function noToken(why: string, remedy = "Check its authorisation server."): Fault {
  return new Fault(`needs an OAuth token, but ${why}`, { unseen: true, remedy });
}

/** Why an address that a server has named is not to be used, if there is a reason. */
export function objectionTo(address: string | URL, serverUrl: string): string | undefined {
  if (!URL.canParse(`${address}`)) return "is malformed";
  const [named, server] = [new URL(address), new URL(serverUrl)];
  if (![server.protocol, "https:"].includes(named.protocol)) return "does not use HTTPS";
  if (named.username || named.password) return "holds a password";
  if (named.hostname === server.hostname) return undefined;
  const inward = isIn(LINK_LOCAL, named) || (isLoopback(named) && !isLoopback(server));
  return inward ? "is local to the machine that Deskhand runs on" : undefined;
}

/**
 * For an authorisation server and for metadata: quick, small, and redirected only within its origin or up to https.
 * It throws only a `Fault`, and never one with the answer's words, which may hold a secret.
 */
export function boundedFetch(signal: AbortSignal): FetchLike {
  const overdue = (): Fault => noToken("its authorisation server did not answer in time");
  return (url, init) =>
    withDeadline(signal, REQUEST_MS, overdue, async (signal) => {
      const response = await withinOrigin(new URL(url), { ...init, signal, redirect: "manual" });
      const body = await capped(response, MEBIBYTE, () => noToken("an answer was larger than 1 MiB")).text();
      return response.body ? withBody(response, body) : response;
    }).catch((error) => Promise.reject(oauthFault(error)));
}

/** The same, but an outage throws, so that it is never taken for a refusal or for missing metadata. */
export function strictFetch(signal: AbortSignal): FetchLike {
  return async (url, init) => {
    const response = await boundedFetch(signal)(url, init);
    if (!isOutageStatus(response.status)) return response;
    throw noToken(`its authorisation server answered server_error (HTTP ${response.status})`);
  };
}

export function oauthFault(error: unknown): Fault {
  if (error instanceof Fault) return error;
  const code = (causesOf(error).at(-1) as NodeJS.ErrnoException | undefined)?.code;
  return noToken(`its authorisation server gave no usable answer${code ? ` (${code})` : ""}`);
}

async function withinOrigin(url: URL, init: RequestInit, hops = 0): Promise<Response> {
  const response = await fetch(url, init);
  const location = [307, 308].includes(response.status) && response.headers.get("location");
  const next = location && new URL(location, url);
  const allowed = [url.origin, ...(url.port ? [] : [`https://${url.hostname}`])];
  if (!next || !allowed.includes(next.origin) || hops === MOST_REDIRECTS) return response;
  await response.body?.cancel();
  return withinOrigin(next, init, hops + 1);
}

function subnets(...ranges: string[]): BlockList {
  const list = new BlockList();
  for (const [address = "", prefix] of ranges.map((range) => range.split("/"))) {
    list.addSubnet(address, Number(prefix), isIP(address) === 6 ? "ipv6" : "ipv4");
  }
  return list;
}

function isIn(list: BlockList, { hostname }: URL): boolean {
  return hostname.startsWith("[") ? list.check(hostname.slice(1, -1), "ipv6") : list.check(hostname);
}

function isLoopback(url: URL): boolean {
  return /(^|\.)localhost\.?$/.test(url.hostname) || isIn(LOOPBACK, url);
}
