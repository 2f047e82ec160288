import {
  type AuthorizationServerMetadata,
  checkResourceAllowed,
  discoverAuthorizationServerMetadata,
  discoverOAuthProtectedResourceMetadata,
  type FetchLike,
  type OAuthProtectedResourceMetadata,
} from "@modelcontextprotocol/client";
import { Fault } from "../fault.ts";
import type { Challenge } from "./challenge.ts";
import { noToken, objectionTo } from "./fetch.ts";

const ENDPOINTS = ["authorization", "token", "registration", "revocation", "userinfo"];

export interface Discovered {
  /** Where the authorisation server was looked for. Unlike its `issuer`, no other can claim it. */
  url: string;
  metadata: AuthorizationServerMetadata | undefined;
  /** The MCP server's own. One of revision 2025-03-26 has none. */
  about: OAuthProtectedResourceMetadata | undefined;
}

/** Finds the authorisation server for a sign-in. Every endpoint of the result may be used. */
export async function discover(
  serverUrl: string,
  challenge: Challenge | undefined,
  fetchFn: FetchLike,
): Promise<Discovered> {
  const about = await describeResource(serverUrl, challenge, fetchFn);
  assertOwnResource(about, serverUrl);
  const url = about?.authorization_servers?.[0] ?? new URL("/", serverUrl).href;
  const vet = (what: string, address: unknown): void => {
    const objection = address !== undefined && objectionTo(`${address}`, serverUrl);
    if (objection) throw noToken(`the address of its ${what} ${objection}`);
  };
  vet("authorisation server", url);
  const metadata = await discoverAuthorizationServerMetadata(url, { fetchFn, skipIssuerValidation: true });
  for (const name of ENDPOINTS) vet(`${name} endpoint`, Reflect.get(metadata ?? {}, `${name}_endpoint`));
  return { url, metadata, about };
}

export function describeResource(
  serverUrl: string,
  challenge: Challenge | undefined,
  fetchFn: FetchLike,
): Promise<OAuthProtectedResourceMetadata | undefined> {
  // A server behind a proxy often names its inner address here. The usual place is tried then.
  const named = challenge?.resourceMetadataUrl;
  const resourceMetadataUrl = named && !objectionTo(named, serverUrl) ? named : undefined;
  return discoverOAuthProtectedResourceMetadata(serverUrl, { resourceMetadataUrl }, fetchFn).catch(
    (error) => {
      if (error instanceof Fault) throw error;
      return undefined;
    },
  );
}

/** Otherwise a server could collect a token that is meant for another. */
export function assertOwnResource(
  about: OAuthProtectedResourceMetadata | undefined,
  serverUrl: string,
): void {
  if (!about || checkResourceAllowed({ requestedResource: serverUrl, configuredResource: about.resource }))
    return;
  throw noToken(`it calls itself ${about.resource}`, "Use that address as its url.");
}
