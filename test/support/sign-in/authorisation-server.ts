import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer, STATUS_CODES } from "node:http";
import { text } from "node:stream/consumers";
import Provider, { errors } from "oidc-provider";

export const SCOPES = ["issues.read", "issues.write", "issues.delete"];
const KEY = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ format: "jwk" });
const DAY = 86_400;
const USUAL = {
  tokenSeconds: 3600,
  /** Answers every request with this status, as a gateway in front of it would. */
  gateway: 0,
  withheld: "",
};

export interface AuthorisationOptions {
  /** Verified addresses by login. Anyone else has one that is not verified. */
  emails?: Record<string, string>;
  /** Clients that are registered beforehand. With any, no other can register. */
  clients?: object[];
}

export type AuthorisationServer = Awaited<ReturnType<typeof startAuthorisationServer>>;

/** A real `oidc-provider` on loopback, with one page of our own, since its own pages load a web font. */
export async function startAuthorisationServer({ emails, clients }: AuthorisationOptions) {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as any).port}`;
  const settings = { ...USUAL };
  const resources = new Set<string>();
  /** Every token that it has given out, to be looked for where none may be. */
  const tokens: string[] = [];
  const refreshes: string[] = [];
  const registered: any[] = [];
  const grants: { id: string; login: string }[] = [];

  const provider = new Provider(url, {
    clients,
    clientDefaults: { id_token_signed_response_alg: "ES256" },
    jwks: { keys: [KEY] },
    // Each server has its own names, since cookies ignore ports.
    cookies: { keys: ["sample-cookie-key"], names: { session: `session${new URL(url).port}` } },
    scopes: ["openid", "offline_access", ...SCOPES],
    claims: { email: ["email", "email_verified"] },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, email: emails?.[sub] ?? `${sub}@mail.example`, email_verified: !!emails?.[sub] }),
    }),
    rotateRefreshToken: true,
    clientBasedCORS: () => false,
    renderError: (context, { error }) => {
      context.body = `Refused: ${error}`;
    },
    ttl: {
      AccessToken: () => settings.tokenSeconds,
      ...{ Grant: DAY, IdToken: DAY, Interaction: DAY, RefreshToken: DAY, Session: DAY },
    },
    features: {
      devInteractions: { enabled: false },
      rpInitiatedLogout: { enabled: false },
      registration: { enabled: !clients },
      revocation: { enabled: true, allowedPolicy: (_, client, token) => token.clientId === client.clientId },
      resourceIndicators: {
        enabled: true,
        useGrantedResource: () => true,
        getResourceServerInfo(_, asked) {
          if (!resources.has(asked)) throw new errors.InvalidTarget();
          return { scope: SCOPES.join(" "), accessTokenFormat: "opaque" };
        },
      },
    },
  });
  provider.on("registration_create.success", (_, client) => registered.push(client.metadata()));
  provider.on("grant.success", ({ body, oidc }) => {
    tokens.push(...[body.access_token, body.refresh_token, body.id_token].filter(Boolean));
    if (oidc.params.grant_type === "refresh_token") refreshes.push(oidc.account.accountId);
  });

  async function interact(request, response) {
    const { params } = await provider.interactionDetails(request, response);
    if (request.method === "GET") {
      return response.writeHead(200, { "content-type": "text/html" }).end(`<!doctype html>
        <title>Sign in</title><link rel="icon" href="data:,">
        <form method="post"><label>Login <input name="login"></label>
        <button>Allow</button> <button name="deny" value="1">Deny</button></form>`);
    }
    const form = new URLSearchParams(await text(request));
    if (form.has("deny")) return provider.interactionFinished(request, response, { error: "access_denied" });
    const login = form.get("login")!;
    const grant = new provider.Grant({ accountId: login, clientId: params.client_id });
    grant.addOIDCScope(params.scope);
    grant.addResourceScope(params.resource, params.scope);
    if (settings.withheld) grant.rejectResourceScope(params.resource, settings.withheld);
    const id = await grant.save();
    grants.push({ id, login });
    const result = { login: { accountId: login }, consent: { grantId: id } };
    return provider.interactionFinished(request, response, result);
  }

  const serve = provider.callback();
  server.on("request", (request, response) => {
    const { gateway: status } = settings;
    if (status) response.writeHead(status).end(JSON.stringify({ status, error: STATUS_CODES[status] }));
    else if (!request.url!.startsWith("/interaction/")) serve(request, response);
    else interact(request, response).catch((error) => response.writeHead(400).end(String(error)));
  });

  const grantsOf = (login: string) => grants.filter((grant) => grant.login === login).map(({ id }) => id);
  /** Ends someone's access tokens. A refresh gives a new one. */
  async function expire(login: string) {
    for (const token of tokens) {
      const found = await provider.AccessToken.find(token);
      if (found?.accountId === login) await found.destroy();
    }
  }
  return {
    url,
    settings,
    tokens,
    /** The login of each refresh that worked. */
    refreshes,
    registered,
    resources,
    /** For the next test that shares it. */
    reset() {
      Object.assign(settings, USUAL);
      for (const list of [tokens, refreshes, registered, grants]) list.length = 0;
    },
    expire,
    /** As when someone removes the app in the service's settings. */
    async revoke(login: string) {
      await expire(login);
      for (const id of grantsOf(login)) await provider.Grant.adapter.destroy(id);
    },
    async forgetClients() {
      for (const { client_id } of registered) await provider.Client.adapter.destroy(client_id);
    },
    async holderOf(
      token: string,
      resource: string,
    ): Promise<{ login: string; scopes: string[] } | undefined> {
      const found = await provider.AccessToken.find(token);
      return found?.aud === resource ? { login: found.accountId, scopes: found.scope.split(" ") } : undefined;
    },
    close: () => void server.close().closeAllConnections(),
  };
}

/**
 * Does what a browser would with a link, and gives the address that the authorisation server sends it back to,
 * unvisited. A null login presses Deny.
 */
export async function authorise(issuer: string, link: string, login: string | null): Promise<URL> {
  const cookies = new Map<string, string>();
  let address = new URL(link);
  let body: URLSearchParams | undefined;
  let arrived = false;
  for (let hop = 0; hop < 10; hop++) {
    if (arrived && address.origin !== issuer) return address;
    if (!["127.0.0.1", "localhost"].includes(address.hostname))
      throw new Error(`${address} is not on loopback`);
    arrived = address.origin === issuer;
    const headers = { cookie: [...cookies.values()].join("; ") };
    const response = await fetch(address, {
      method: body ? "POST" : "GET",
      body,
      headers,
      redirect: "manual",
    });
    for (const line of response.headers.getSetCookie()) cookies.set(line.split("=")[0]!, line.split(";")[0]!);
    const [page, location] = [await response.text(), response.headers.get("location")];
    if (!location && !page.includes('name="login"')) throw new Error(`HTTP ${response.status}: ${page}`);
    body = location ? undefined : new URLSearchParams(login === null ? { deny: "1" } : { login });
    address = new URL(location ?? address, address);
  }
  throw new Error("Too many redirects");
}
