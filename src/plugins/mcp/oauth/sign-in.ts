import {
  computeScopeUnion,
  type FetchLike,
  startAuthorization,
  validateAuthorizationResponseIssuer,
} from "@modelcontextprotocol/client";
import { AppError } from "../../../runtime/errors.ts";
import { digest } from "../../../tools/remote/names.ts";
import type { SignIn } from "../../../tools/sign-in.ts";
import type { SignInServerConfig } from "../config.ts";
import { within } from "../deadline.ts";
import { Fault } from "../fault.ts";
import { describeFault } from "../secrets.ts";
import { accountOf } from "./account.ts";
import { knock } from "./challenge.ts";
import {
  forgetIfUnknown,
  givenClientId,
  registeredClient,
  type Service,
  type StoredClient,
  withSecret,
} from "./client.ts";
import { type Discovered, discover } from "./discovery.ts";
import { noToken, oauthFault, strictFetch } from "./fetch.ts";
import { type Access, type Authority, Denied, postAsClient, requestTokens } from "./tokens.ts";

const KNOCK_MS = 10_000;
/** Who signed in, and a refresh token. */
const EXTRA_SCOPES = ["openid", "email", "offline_access"];

/** What a sign-in was for. The attempt holds it, and then the grant. */
type Terms = {
  /** Of the server's address, which is the only one that may get its tokens. */
  server: string;
  authority: Authority;
  client: StoredClient;
  resource?: string;
  /** As asked for, without `EXTRA_SCOPES`. */
  scope?: string;
};

/** `again` is set when the grant before this one was refused. */
export type Wanted = { scope?: string; again?: boolean };
type Attempt = { terms: Terms; wanted: Wanted; redirectUrl: string; verifier: string };
export type GrantSecret = Terms & {
  access: Access;
  refreshToken?: string;
  /** The scopes that were granted, or denied although a call needed them. Asking for one again would not help. */
  decided?: string;
  signedInAgainAt?: number;
};

export function serverOf({ url }: SignInServerConfig): string {
  const { origin, pathname } = new URL(url);
  return digest([origin, pathname]);
}

/** The authorisation code grant, with PKCE. */
export function createSignIn(service: Service): SignIn {
  const { name, config } = service;
  const explained = async <T>(work: Promise<T>): Promise<T> => {
    try {
      return await work;
    } catch (error) {
      throw error instanceof AppError ? error : signInError(name, config, oauthFault(error));
    }
  };
  return {
    mode: config.signIn,
    server: serverOf(config),
    begin: (request, signal) => explained(begin(service, request, signal)),
    finish: (attempt, query, signal) =>
      explained(finish(service, attempt as Attempt, query, strictFetch(signal))),
    revoke: (secret, signal) => explained(revoke(config, secret as GrantSecret, strictFetch(signal))),
  };
}

export function signInError(name: string, config: SignInServerConfig, fault: Fault): AppError {
  return new AppError(
    "sign_in_failed",
    `${describeFault(name, fault, config)} ${fault.facts.remedy ?? ""}`.trim(),
  );
}

/** Finds out how to sign in, and changes nothing. `scope` is what the server asks for at first. @throws `Fault` */
export async function survey(
  config: SignInServerConfig,
  signal: AbortSignal,
): Promise<{ found: Discovered; clientId: string | undefined; scope: string | undefined }> {
  const challenge = await within(KNOCK_MS, signal, (signal) => knock(config, signal));
  const found = await discover(config.url, challenge, strictFetch(signal));
  const { url, metadata, about } = found;
  // With revision 2025-03-26, a challenge alone means that the endpoints are in their usual places.
  if (!metadata && (about || !challenge)) {
    throw noToken(
      "no authorisation server was found",
      "If it takes a fixed token, put that in its headers and remove signIn.",
    );
  }
  // Servers of that revision often publish the metadata of an issuer elsewhere.
  if (about && metadata && metadata.issuer.replace(/\/$/, "") !== url.replace(/\/$/, "")) {
    throw noToken(`its authorisation server at ${url} calls itself ${metadata.issuer}`);
  }
  const scope = config.oauth?.scope || challenge?.scope || about?.scopes_supported?.join(" ");
  return { found, clientId: givenClientId(config, metadata), scope };
}

async function begin(
  service: Service,
  { state, redirectUrl, wanted }: Parameters<SignIn["begin"]>[0],
  signal: AbortSignal,
): ReturnType<SignIn["begin"]> {
  const { config } = service;
  const { found, clientId, scope: first } = await survey(config, signal);
  const { metadata, about } = found;
  const own = computeScopeUnion(first, (wanted as Wanted).scope);
  const areChosen = EXTRA_SCOPES.some((each) => config.oauth?.scope?.split(" ").includes(each));
  const extras = areChosen ? [] : EXTRA_SCOPES.filter((each) => metadata?.scopes_supported?.includes(each));
  // Naming only the extras would lose what the server grants when no scope is named.
  const scope = own && computeScopeUnion(own, ...extras);
  const authority = authorityOf(found);
  const client = clientId
    ? { client_id: clientId }
    : await registeredClient(service, { found, authority, redirectUrl, scope }, strictFetch(signal));
  const resource = about?.resource;
  const request = { metadata, clientInformation: client, redirectUrl, scope, state, resource };
  const { authorizationUrl, codeVerifier: verifier } = await startAuthorization(found.url, request).catch(
    () => {
      throw noToken("its authorisation server does not offer the code grant with PKCE (S256)");
    },
  );
  const terms = { server: serverOf(config), authority, client, resource, scope: own };
  return { url: authorizationUrl.href, attempt: { terms, wanted, redirectUrl, verifier } };
}

function authorityOf({ url, metadata }: Discovered): Authority {
  if (!metadata) return { issuer: new URL(url).origin, token_endpoint: new URL("/token", url).href };
  const all = metadata as Authority;
  return {
    issuer: all.issuer,
    token_endpoint: all.token_endpoint,
    token_endpoint_auth_methods_supported: all.token_endpoint_auth_methods_supported,
    revocation_endpoint: all.revocation_endpoint,
    userinfo_endpoint: all.userinfo_endpoint,
    authorization_response_iss_parameter_supported: all.authorization_response_iss_parameter_supported,
  };
}

async function finish(
  service: Service,
  { terms, wanted, redirectUrl, verifier }: Attempt,
  query: URLSearchParams,
  fetchFn: FetchLike,
): ReturnType<SignIn["finish"]> {
  const { config } = service;
  const { authority, client } = terms;
  if (terms.server !== serverOf(config)) throw noToken("its url has changed meanwhile", "Sign in again.");
  assertIssuer(query.get("iss") ?? undefined, authority);
  const code = query.get("code");
  if (!code) throw new Denied(query.get("error") ?? "no_code");
  const parties = { ...terms, client: withSecret(client, config) };
  const grant = {
    grant_type: "authorization_code",
    code,
    code_verifier: verifier,
    redirect_uri: redirectUrl,
  };
  const tokens = await requestTokens(parties, grant, fetchFn).catch(async (error) => {
    await forgetIfUnknown(service, client, error);
    throw error;
  });
  const { access, refresh_token: refreshToken, scope = terms.scope } = tokens;
  const secret: GrantSecret = {
    ...terms,
    access,
    refreshToken,
    decided: computeScopeUnion(scope, wanted.scope),
    ...(wanted.again && { signedInAgainAt: Date.now() }),
  };
  const realm = { issuer: authority.issuer, server: terms.server };
  return { secret, account: { ...(await accountOf(tokens, parties, fetchFn)), realm }, scope };
}

/** Otherwise one authorisation server could have the code of another sent to it. */
function assertIssuer(iss: string | undefined, authority: Authority): void {
  const issParameterSupported = authority.authorization_response_iss_parameter_supported === true;
  try {
    validateAuthorizationResponseIssuer({ iss, expectedIssuer: authority.issuer, issParameterSupported });
  } catch {
    throw noToken("the answer did not come from its authorisation server", "Sign in again.");
  }
}

async function revoke(config: SignInServerConfig, secret: GrantSecret, fetchFn: FetchLike): Promise<void> {
  const endpoint = secret.authority?.revocation_endpoint;
  if (!endpoint) throw new Fault("offers no way to revoke a token");
  const parties = { ...secret, client: withSecret(secret.client, config) };
  const token = secret.refreshToken ?? secret.access.token;
  const { ok, status } = await postAsClient(parties, endpoint, { token }, fetchFn);
  if (!ok) throw new Fault(`did not revoke a token (HTTP ${status})`);
}
