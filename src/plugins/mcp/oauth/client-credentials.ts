import { discoverOAuthServerInfo } from "@modelcontextprotocol/client";
import type { OAuthConfig } from "../config.ts";
import { configuredClient } from "./client.ts";
import { Credentials } from "./credentials.ts";
import { assertOwnResource, describeResource } from "./discovery.ts";
import { boundedFetch, noToken, oauthFault, strictFetch } from "./fetch.ts";
import { type Parties, requestTokens } from "./tokens.ts";

const NAME_THE_ENDPOINT = "Check its authorisation server, or give the token endpoint as oauth.tokenUrl.";

/** Deskhand's own account, by the client credentials grant. Its tokens stay in memory. */
export class ClientCredentials extends Credentials {
  private readonly serverUrl: string;
  private readonly config: OAuthConfig;
  private readonly closed: AbortSignal;
  /** Kept once they have worked, so that the server cannot later send the secret elsewhere. */
  private parties: Parties | undefined;

  constructor(serverUrl: string, config: OAuthConfig, closed: AbortSignal) {
    super();
    this.serverUrl = serverUrl;
    this.config = config;
    this.closed = closed;
  }

  /** Discovery waits for the server's first 401, which says where to look. */
  override async renewIfDue(): Promise<void> {
    if (this.challenge || this.config.tokenUrl) await super.renewIfDue();
  }

  protected async renew(): Promise<void> {
    const parties: Parties =
      this.parties ?? (await this.findParties().catch((error) => Promise.reject(oauthFault(error))));
    const { scope = this.challenge?.scope } = this.config;
    const grant = { grant_type: "client_credentials", ...(scope && { scope }) };
    this.hold((await requestTokens(parties, grant, strictFetch(this.closed))).access);
    this.parties = parties;
  }

  /** More lenient than a sign-in's discovery: the server's own metadata is optional, and only one endpoint is used. */
  private async findParties(): Promise<Parties> {
    const { serverUrl, config, challenge } = this;
    const fetchFn = boundedFetch(this.closed);
    const client = configuredClient(config);
    if (config.tokenUrl) {
      const about = await describeResource(serverUrl, undefined, fetchFn).catch(() => undefined);
      assertOwnResource(about, serverUrl);
      const authority = { issuer: config.tokenUrl, token_endpoint: config.tokenUrl };
      return { authority, client, resource: about?.resource };
    }
    const { authorizationServerMetadata: authority, resourceMetadata: about } = await discoverOAuthServerInfo(
      serverUrl,
      { resourceMetadataUrl: challenge?.resourceMetadataUrl, fetchFn, skipIssuerMetadataValidation: true },
    );
    assertOwnResource(about, serverUrl);
    if (!authority) throw noToken("no authorisation server was found", NAME_THE_ENDPOINT);
    if (![new URL(serverUrl).protocol, "https:"].includes(new URL(authority.token_endpoint).protocol))
      throw noToken("its token endpoint does not use HTTPS", NAME_THE_ENDPOINT);
    return { authority, client, resource: about?.resource };
  }
}
