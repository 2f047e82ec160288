import { extractWWWAuthenticateParams } from "@modelcontextprotocol/client";
import { fetch as undiciFetch } from "undici";
import { openAgent } from "../../../runtime/agent.ts";
import type { RemoteServerConfig } from "../config.ts";
import { faultOf, httpFault } from "../fault.ts";

const LIST_TOOLS = JSON.stringify({ jsonrpc: "2.0", id: 0, method: "tools/list" });

export type Challenge = { lacksScope?: boolean; scope?: string; resourceMetadataUrl?: URL };

/** What a refusal says about the token. Without one, it may be about something that the tool itself called. */
export function challengeIn(response: Response): Challenge | undefined {
  if (!/\bbearer\b/i.test(response.headers.get("www-authenticate") ?? "")) return undefined;
  const { error, scope, resourceMetadataUrl } = extractWWWAuthenticateParams(response);
  const lacksScope = response.status === 403 && error === "insufficient_scope";
  return lacksScope || response.status === 401 ? { lacksScope, scope, resourceMetadataUrl } : undefined;
}

/**
 * Asks a server for its tools with no token, which shows that it is up and how it wants one.
 *
 * @throws `Fault` when it is down.
 */
export async function knock(config: RemoteServerConfig, signal: AbortSignal): Promise<Challenge | undefined> {
  const dispatcher = openAgent();
  const accept = "application/json, text/event-stream";
  const headers = { ...config.headers, accept, "content-type": "application/json" };
  const ask = async (init: { method?: string; body?: string }): Promise<Response> =>
    (await undiciFetch(config.url, { ...init, headers, signal, dispatcher, redirect: "manual" })) as never;
  try {
    let response = await ask({ method: "POST", body: LIST_TOOLS });
    // The older SSE transport takes only GET at this address.
    if ([404, 405].includes(response.status)) response = await ask({});
    const { status } = response;
    if (status === 404 || status >= 500) throw httpFault(status, "", { inSession: false });
    return challengeIn(response);
  } catch (error) {
    throw faultOf(error);
  } finally {
    await dispatcher.destroy();
  }
}
