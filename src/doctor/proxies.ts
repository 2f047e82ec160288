import type { ProxySettings } from "../config/proxies.ts";
import { type Finding, ok, warning } from "../runtime/findings.ts";

/** Whether a proxy lets a request through shows in the check of each service. */
export function checkProxies({ proxies: { https, http, except }, unusable }: ProxySettings): Finding[] {
  const but = except ? `, except for ${except}` : "";
  return [
    ...Object.entries({ HTTPS: https, HTTP: http }).flatMap(([scheme, proxy]) =>
      proxy ? ok(`${scheme} requests go through the proxy ${new URL(proxy).host}${but}.`) : [],
    ),
    ...unusable.map((name) =>
      warning(`${name} names no HTTP proxy, and is ignored.`, "Write it as http://proxy.example:3128."),
    ),
  ];
}
