import { z } from "zod";
import type { Proxies } from "../runtime/proxy.ts";

export interface ProxySettings {
  proxies: Proxies;
  /** The variables that name no HTTP proxy. They may be meant for another program, so they stop nothing. */
  unusable: string[];
}

const address = z
  .string()
  .transform((value) => (value.includes("://") ? value : `http://${value}`))
  .pipe(z.url({ protocol: /^https?$/ }));

export function proxiesIn(env: Record<string, string | undefined>): ProxySettings {
  const unusable: string[] = [];
  // As for curl, the name in small letters wins.
  const read = (name: string): string | undefined =>
    env[name.toLowerCase()]?.trim() || env[name]?.trim() || undefined;
  const proxy = (name: string): string | undefined => {
    const { data } = address.safeParse(read(name));
    if (read(name) && !data) unusable.push(name);
    return data;
  };
  return {
    proxies: { https: proxy("HTTPS_PROXY"), http: proxy("HTTP_PROXY"), except: read("NO_PROXY") },
    unusable,
  };
}
