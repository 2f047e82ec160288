import type { Agent } from "node:http";
import { LOOPBACK } from "./loopback.ts";

/** What `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` say. */
export type Proxies = { https?: string; http?: string; except?: string };

// For the whole process, as the global `fetch` is.
let proxies: Proxies = {};

/** From now on, requests go by these. That includes the global `fetch`, and so those of plugins and users' tools. */
export async function useProxies(given: Proxies): Promise<void> {
  proxies = given;
  if (given.https ?? given.http) (await import("./agent.ts")).replaceGlobalAgent();
}

/** The proxy on the way to an address, if there is one. */
export function proxyFor(address: string | URL): string | undefined {
  const { protocol, hostname, port } = new URL(address);
  const secure = protocol === "https:" || protocol === "wss:";
  // A proxy would read the key of a local model, and then look for that model on its own machine.
  if (!secure && LOOPBACK.test(hostname)) return undefined;
  const names = [hostname, hostname.replace(/[[\]]/g, ""), `${hostname}:${port || (secure ? 443 : 80)}`];
  const isExcepted = (proxies.except?.toLowerCase().match(/[^\s,]+/g) ?? []).some(
    (entry) => entry === "*" || names.some((name) => `.${name}`.endsWith(entry.replace(/^\*?\.?/, "."))),
  );
  return isExcepted ? undefined : secure ? proxies.https : proxies.http;
}

/** For a library that is built on `node:http`. Undefined where there is no proxy on the way. */
export async function nodeAgentFor(address: string | URL): Promise<Agent | undefined> {
  const proxy = URL.canParse(`${address}`) && proxyFor(address);
  if (!proxy) return undefined;
  return new URL(address).protocol === "http:"
    ? new (await import("http-proxy-agent")).HttpProxyAgent(proxy)
    : new (await import("https-proxy-agent")).HttpsProxyAgent(proxy);
}

/** For a child process. Programs differ in the letter case that they read. */
export function proxyVariables(): Record<string, string> {
  const { https, http, except } = proxies;
  const set = Object.entries({ HTTPS_PROXY: https, HTTP_PROXY: http, NO_PROXY: except });
  return Object.fromEntries(
    set.flatMap(([name, value]) => (value ? [name, name.toLowerCase()].map((each) => [each, value]) : [])),
  );
}
