import {
  ClientCredentialsProvider,
  checkResourceAllowed,
  discoverOAuthProtectedResourceMetadata,
  discoverOAuthServerInfo,
  extractWWWAuthenticateParams,
  type FetchLike,
  fetchToken,
  OAuthError,
  OAuthErrorCode,
  type OAuthMetadata,
  type OAuthServerInfo,
  type OAuthTokens,
} from "@modelcontextprotocol/client";
import { capped, MEBIBYTE } from "../../runtime/body.ts";
import { causesOf } from "../../runtime/errors.ts";
import type { OAuthConfig } from "./config.ts";
import { Fault } from "./fault.ts";

const TOKEN_REQUEST_MS = 10_000;
const RENEW_EARLY_MS = 60_000;
/** A slow call may fail, and quote its token, long after that was replaced. */
const TOKENS_REMEMBERED = 50;
const CHECK_SETTINGS = "Check clientId, clientSecret and scope in its oauth.";
const NAME_THE_ENDPOINT = "Check its authorisation server, or give the token endpoint as oauth.tokenUrl.";

/** The access token for one server, by the client credentials grant. It outlives sessions. */
export class Credentials {
  private readonly serverUrl: string;
  private readonly config: OAuthConfig;
  private readonly closed: AbortSignal;
  private issued: string[] = [];
  private current: { token: string; renewAt: number; expiresAt: number } | undefined;
  private challenge: ReturnType<typeof extractWWWAuthenticateParams> | undefined;
  /** Kept once it has worked, so that the server cannot later send the secret elsewhere. */
  private authority: OAuthServerInfo | undefined;
  private renewing: Promise<void> | undefined;

  constructor(serverUrl: string, config: OAuthConfig, closed: AbortSignal) {
    this.serverUrl = serverUrl;
    this.config = config;
    this.closed = closed;
  }

  get token(): string | undefined {
    return this.current?.token;
  }

  secrets(): readonly string[] {
    return this.issued;
  }

  /**
   * Gets a token unless the present one has time left. Discovery waits for the server's first 401,
   * which says where to look.
   *
   * @throws `Fault`
   */
  async renewIfDue(): Promise<void> {
    if (this.current ? Date.now() < this.current.renewAt : !this.challenge && !this.config.tokenUrl) return;
    this.renewing ??= this.renew().finally(() => {
      this.renewing = undefined;
    });
    await this.renewing;
  }

  /** Notes a 401. A token that has replaced the refused one meanwhile is kept. */
  refused(token: string | undefined, response: Response): void {
    this.challenge = extractWWWAuthenticateParams(response);
    if (token === this.token) this.current = undefined;
  }

  private async renew(): Promise<void> {
    const askedAt = Date.now();
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    const timer = setTimeout(abort, TOKEN_REQUEST_MS);
    this.closed.addEventListener("abort", abort);
    try {
      this.closed.throwIfAborted();
      const tokens = await this.requestToken(async (url, init) =>
        capped(
          await fetch(url, { ...init, signal: stop.signal }),
          MEBIBYTE,
          () => new Error("its answer is larger than 1 MiB"),
        ),
      );
      const token = tokens.access_token;
      // fetch would quote it in its complaint about the header.
      if (!/^[!-~]+$/.test(token)) throw noToken("the token is not usable in a header", NAME_THE_ENDPOINT);
      const lifeMs = (tokens.expires_in || Infinity) * 1000;
      const expiresAt = askedAt + lifeMs;
      this.issued = [token, ...this.issued].slice(0, TOKENS_REMEMBERED);
      this.current = { token, expiresAt, renewAt: expiresAt - Math.min(RENEW_EARLY_MS, lifeMs / 2) };
    } catch (error) {
      if (!this.current || Date.now() >= this.current.expiresAt) throw tokenFault(error, stop.signal.aborted);
    } finally {
      clearTimeout(timer);
      this.closed.removeEventListener("abort", abort);
    }
  }

  private async requestToken(fetchFn: FetchLike): Promise<OAuthTokens> {
    const authority = this.authority ?? (await this.discover(fetchFn));
    const metadata = authority.authorizationServerMetadata as OAuthMetadata;
    const expectedIssuer = metadata.issuer ?? authority.authorizationServerUrl;
    const resource = authority.resourceMetadata?.resource;
    // Otherwise a server could collect a token that is meant for another.
    if (
      resource &&
      !checkResourceAllowed({ requestedResource: this.serverUrl, configuredResource: resource })
    ) {
      throw noToken(`it calls itself ${resource}`, "Use that address as its url.");
    }
    const { clientId, clientSecret, scope = this.challenge?.scope } = this.config;
    const provider = new ClientCredentialsProvider({ clientId, clientSecret, scope, expectedIssuer });
    // The SDK refuses plain HTTP beyond loopback, which a private network may use. `discover` has its own rule.
    const plain = metadata.token_endpoint.startsWith("http:");
    const tokens = await fetchToken(provider, expectedIssuer, {
      metadata: { ...metadata, token_endpoint: metadata.token_endpoint.replace(/^http:/, "https:") },
      resource,
      fetchFn: (url, init) => fetchFn(plain ? `${url}`.replace(/^https:/, "http:") : url, init),
    });
    this.authority = authority;
    return tokens;
  }

  private async discover(fetchFn: FetchLike): Promise<OAuthServerInfo> {
    const { serverUrl, config } = this;
    if (config.tokenUrl) {
      return {
        authorizationServerUrl: config.tokenUrl,
        authorizationServerMetadata: { token_endpoint: config.tokenUrl } as OAuthMetadata,
        resourceMetadata: await discoverOAuthProtectedResourceMetadata(serverUrl, {}, fetchFn).catch(
          () => undefined,
        ),
      };
    }
    const { resourceMetadataUrl } = this.challenge ?? {};
    const found = await discoverOAuthServerInfo(serverUrl, {
      resourceMetadataUrl,
      fetchFn,
      skipIssuerMetadataValidation: true,
    });
    const endpoint = found.authorizationServerMetadata?.token_endpoint;
    if (!endpoint) throw noToken("no authorisation server was found", NAME_THE_ENDPOINT);
    if (![new URL(serverUrl).protocol, "https:"].includes(new URL(endpoint).protocol)) {
      throw noToken("its token endpoint does not use HTTPS", NAME_THE_ENDPOINT);
    }
    return found;
  }
}

function noToken(why: string, remedy: string): Fault {
  return new Fault(`needs an OAuth token, but ${why}`, { unseen: true, remedy });
}

/** Gives only codes, since the words of a token endpoint's answer may hold a token or the secret. */
function tokenFault(error: unknown, overdue: boolean): Fault {
  if (error instanceof Fault) return error;
  if (overdue) return noToken("its authorisation server did not answer in time", NAME_THE_ENDPOINT);
  if (error instanceof OAuthError) {
    const code = Object.values<string>(OAuthErrorCode).includes(error.code) ? error.code : "server_error";
    const remedy = code === "server_error" ? NAME_THE_ENDPOINT : CHECK_SETTINGS;
    return noToken(`its authorisation server answered ${code}`, remedy);
  }
  const code = (causesOf(error).at(-1) as NodeJS.ErrnoException | undefined)?.code;
  return noToken(
    `its authorisation server gave no usable answer${code ? ` (${code})` : ""}`,
    NAME_THE_ENDPOINT,
  );
}
