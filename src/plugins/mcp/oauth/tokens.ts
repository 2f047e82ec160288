import {
  createPrivateKeyJwtAuth,
  type FetchLike,
  type OAuthMetadata,
  type OAuthTokens,
  selectClientAuthMethod,
} from "@modelcontextprotocol/client";
import { OAuthTokensSchema } from "@modelcontextprotocol/core";
import { Fault } from "../fault.ts";
import { noToken, oauthFault } from "./fetch.ts";

const RENEW_EARLY_MS = 60_000;
const CHECK_SETTINGS = "Check clientId, clientSecret and scope in its oauth.";
const PASSING = ["server_error", "temporarily_unavailable", "slow_down"];
const UNKNOWN_CLIENT = ["invalid_client", "unauthorized_client", "incorrect_client_credentials"];
/** The second is GitHub's. */
const DEAD_GRANT = ["invalid_grant", "bad_refresh_token"];

/** What is kept of an authorisation server's metadata, so that secrets go on going where they first went. */
export type Authority = {
  issuer: string;
  token_endpoint: string;
  token_endpoint_auth_methods_supported?: string[];
  revocation_endpoint?: string;
  userinfo_endpoint?: string;
  authorization_response_iss_parameter_supported?: boolean;
};

export type OAuthClient = {
  client_id: string;
  client_secret?: string;
  token_endpoint_auth_method?: string;
  signing?: { privateKey: string; alg: string };
};

/** Who asks whom for tokens, and for which server. */
export type Parties = { authority: Authority; client: OAuthClient; resource?: string };

/** An access token. Without the times, it serves until it is refused. */
export type Access = { token: string; renewAt?: number; expiresAt?: number };

/** The authorisation server's own no, as against an outage. Only its code is told, since its words may hold a secret. */
export class Denied extends Fault {
  readonly unknownClient: boolean;
  readonly deadGrant: boolean;

  constructor(code: string) {
    const shown = /^[a-z_]{1,40}$/.test(code) ? code : "an error";
    const { message, facts } = noToken(`its authorisation server answered ${shown}`, CHECK_SETTINGS);
    super(message, facts);
    this.unknownClient = UNKNOWN_CLIENT.includes(code);
    this.deadGrant = DEAD_GRANT.includes(code);
  }
}

/**
 * Every kind of grant goes through here. The SDK's own request refuses plain HTTP, which a server on a private
 * network may use, and cannot revoke.
 *
 * @throws `Denied`, or else a `Fault`.
 */
export async function requestTokens(
  parties: Parties,
  grant: Record<string, string>,
  fetchFn: FetchLike,
): Promise<OAuthTokens & { access: Access }> {
  const askedAt = Date.now();
  const { authority, resource } = parties;
  try {
    const form = { ...grant, ...(resource && { resource }) };
    const answer = (await (
      await postAsClient(parties, authority.token_endpoint, form, fetchFn)
    ).json()) as object;
    // GitHub refuses with status 200.
    const code = "error" in answer && answer.error ? `${answer.error}` : undefined;
    if (code && PASSING.includes(code)) throw noToken(`its authorisation server answered ${code}`);
    if (code) throw new Denied(code);
    const given = Object.entries(answer).filter(([, value]) => value !== null);
    const tokens = OAuthTokensSchema.parse(Object.fromEntries(given));
    return { ...tokens, access: accessOf(tokens, askedAt) };
  } catch (error) {
    throw oauthFault(error);
  }
}

function accessOf({ access_token: token, expires_in: seconds }: OAuthTokens, askedAt: number): Access {
  // fetch would quote it in its complaint about the header.
  if (!/^[!-~]+$/.test(token)) throw noToken("the token is not usable in a header");
  if (!seconds) return { token };
  const expiresAt = askedAt + seconds * 1000;
  return { token, expiresAt, renewAt: expiresAt - Math.min(RENEW_EARLY_MS, seconds * 500) };
}

export async function postAsClient(
  { authority, client }: Parties,
  endpoint: string,
  form: Record<string, string>,
  fetchFn: FetchLike,
): Promise<Response> {
  const { client_id: id, client_secret: secret, signing } = client;
  const headers = new Headers({ accept: "application/json" });
  const body = new URLSearchParams(form);
  const method =
    secret && selectClientAuthMethod(client, authority.token_endpoint_auth_methods_supported ?? []);
  if (method === "client_secret_basic") headers.set("authorization", `Basic ${btoa(`${id}:${secret}`)}`);
  else body.set("client_id", id);
  if (secret && method === "client_secret_post") body.set("client_secret", secret);
  if (signing) {
    const sign = createPrivateKeyJwtAuth({ issuer: id, subject: id, ...signing });
    try {
      await sign(headers, body, endpoint, authority as OAuthMetadata);
    } catch {
      throw noToken(`its privateKey cannot sign with ${signing.alg}`, "Check the key, and oauth.algorithm.");
    }
  }
  return fetchFn(endpoint, { method: "POST", headers, body });
}
