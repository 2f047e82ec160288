import {
  type AuthorizationServerMetadata,
  type FetchLike,
  RegistrationRejectedError,
  registerClient,
  resolveClientMetadata,
  selectClientAuthMethod,
} from "@modelcontextprotocol/client";
import type { JsonObject } from "../../../json/json.ts";
import { digest } from "../../../tools/remote/names.ts";
import type { Vault } from "../../vault.ts";
import type { OAuthConfig, SignInServerConfig } from "../config.ts";
import type { Discovered } from "./discovery.ts";
import { noToken } from "./fetch.ts";
import { type Authority, Denied, type OAuthClient, requestTokens } from "./tokens.ts";

const REGISTER_BY_HAND =
  "Register an OAuth app there with the redirect address that doctor prints, and give its id and secret as oauth.clientId and oauth.clientSecret.";

/** A server that people sign in to. */
export interface Service {
  name: string;
  config: SignInServerConfig;
  vault: Vault;
}

/** As it is stored with an attempt or a grant. Only one that Deskhand registered has its secret, and a key in the vault. */
export type StoredClient = OAuthClient & { keptAs?: string };

export function configuredClient({
  clientId = "",
  clientSecret,
  privateKey,
  algorithm,
}: OAuthConfig): OAuthClient {
  const signing = privateKey ? { privateKey, alg: algorithm ?? "RS256" } : undefined;
  return { client_id: clientId, client_secret: clientSecret, signing };
}

/** A configured client's secret is read from the config each time, so that it can be changed. */
export function withSecret(client: StoredClient, { oauth }: SignInServerConfig): OAuthClient {
  return oauth?.clientId === client.client_id ? configuredClient(oauth) : client;
}

/** The id by which the authorisation server knows Deskhand, or undefined where it must register. @throws `Fault` */
export function givenClientId(
  { oauth }: SignInServerConfig,
  metadata: AuthorizationServerMetadata | undefined,
): string | undefined {
  const id = oauth?.clientId ?? (metadata?.client_id_metadata_document_supported && oauth?.clientMetadataUrl);
  if (id) return id;
  if (!metadata || metadata.registration_endpoint) return undefined;
  throw noToken("its authorisation server does not let clients register themselves", REGISTER_BY_HAND);
}

interface Registration {
  found: Discovered;
  authority: Authority;
  redirectUrl: string;
  scope: string | undefined;
}

/** A registered client may be held to its scopes, so each set has its own. A grant keeps the client that got it. */
export async function registeredClient(
  { name, config, vault }: Service,
  registration: Registration,
  fetchFn: FetchLike,
): Promise<StoredClient> {
  const { found, authority, redirectUrl, scope } = registration;
  const scopes = scope?.split(" ").sort();
  const keptAs = `client ${digest([config.url, found.url, authority.token_endpoint, redirectUrl, scopes])}`;
  let isNew = false;
  const keep = (): Promise<JsonObject> =>
    vault.secret(name, keptAs, () => {
      isNew = true;
      return register(registration, fetchFn);
    });
  let kept = (await keep()) as Registered;
  if (!isNew && (await isForgotten(kept, registration, fetchFn).catch(() => false))) {
    await vault.deleteSecret(name, keptAs);
    kept = (await keep()) as Registered;
  }
  return { ...kept.client, keptAs };
}

/** The next sign-in then registers again. */
export async function forgetIfUnknown(
  { name, vault }: Service,
  { keptAs }: StoredClient,
  error: unknown,
): Promise<void> {
  if (keptAs && error instanceof Denied && error.unknownClient) await vault.deleteSecret(name, keptAs);
}

type Registered = { client: OAuthClient; record?: { url: string; token: string } };

async function register(
  { found, redirectUrl, scope }: Registration,
  fetchFn: FetchLike,
): Promise<Registered> {
  const { url, metadata } = found;
  const methods = metadata?.token_endpoint_auth_methods_supported ?? [];
  const clientMetadata = resolveClientMetadata({
    redirectUrl,
    clientMetadata: {
      client_name: "Deskhand",
      redirect_uris: [redirectUrl],
      response_types: ["code"],
      token_endpoint_auth_method: selectClientAuthMethod({ client_id: "", client_secret: "" }, methods),
    },
  });
  // The SDK leaves out where the registration can be read again.
  let answer: Record<string, unknown> = {};
  const noting: FetchLike = async (address, init) => {
    const response = await fetchFn(address, init);
    if (response.ok) answer = (await response.clone().json()) as typeof answer;
    return response;
  };
  const { client_id, client_secret, token_endpoint_auth_method } = await registerClient(url, {
    metadata,
    clientMetadata,
    scope,
    fetchFn: noting,
  }).catch((error) => {
    if (!(error instanceof RegistrationRejectedError)) throw error;
    const code = /"error"\s*:\s*"([a-z_]{1,40})"/.exec(error.body)?.[1] ?? `HTTP ${error.status}`;
    throw noToken(`its authorisation server would not register ${redirectUrl} (${code})`, REGISTER_BY_HAND);
  });
  const { registration_client_uri: at, registration_access_token: token } = answer;
  const isReadable = typeof token === "string" && `${at}`.startsWith(`${metadata?.registration_endpoint}/`);
  const client = { client_id, client_secret, token_endpoint_auth_method };
  return { client, ...(isReadable && { record: { url: `${at}`, token } }) };
}

/** A link for a client that the server has dropped would end on its error page, and Deskhand would never hear. */
async function isForgotten(
  { client, record }: Registered,
  { authority, redirectUrl }: Registration,
  fetchFn: FetchLike,
): Promise<boolean> {
  if (record) {
    return (
      (await fetchFn(record.url, { headers: { authorization: `Bearer ${record.token}` } })).status === 401
    );
  }
  // A token endpoint looks at the client before it looks at the code.
  const noCode = { grant_type: "authorization_code", code: "none", redirect_uri: redirectUrl };
  const answer = await requestTokens({ authority, client }, noCode, fetchFn).catch((error) => error);
  return answer instanceof Denied && answer.unknownClient;
}
