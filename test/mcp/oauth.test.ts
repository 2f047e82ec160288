import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { ClientCredentials } from "../../src/plugins/mcp/oauth/client-credentials.ts";
import { CLIENT, startAuthority } from "../support/mcp/authority.ts";
import type { ShopKind } from "../support/mcp/index.ts";
import { outcome, shopFor, sourceFor } from "./fixture.ts";

async function guarded(kind: ShopKind = "http", oauth = (_url: string) => ({})) {
  const shop = await shopFor(kind);
  const authority = await startAuthority((token) => shop.set({ token }));
  onTestFinished(authority.close);
  shop.set({ token: "none yet", issuer: authority.url });
  const client = sourceFor({ ...shop.config, oauth: { ...CLIENT, ...oauth(authority.url) } });
  return { shop, authority, ...client };
}

function skipAhead(seconds: number) {
  vi.setSystemTime(Date.now() + seconds * 1000);
  onTestFinished(() => void vi.useRealTimers());
}

test.each([
  ["http", "client_secret_basic"],
  ["stateless", "client_secret_post"],
  ["sse", "client_secret_basic"],
] as const)("over %s, a token is discovered with %s and reused", async (kind, method) => {
  const { shop, authority, source, run } = await guarded(kind, () => ({ scope: ["read", "refund"] }));
  authority.settings.method = method;
  await source.connect();
  await run("refund");
  await run("get_order");
  expect(authority.grants).toMatchObject([{ scope: "read refund", resource: (shop.config as any).url }]);
  expect(shop.calls()).toHaveLength(2);
});

test("tokenUrl needs no discovery", async () => {
  const { shop, source, run } = await guarded("http", (url) => ({ tokenUrl: `${url}/grant` }));
  shop.set({ issuer: undefined });
  await source.connect();
  expect(await outcome(run("refund"))).toBe("ok");
});

test("a token is renewed once before it expires, and serves on while renewal fails", async () => {
  const { authority, source, run } = await guarded();
  await source.connect();
  skipAhead(3570);
  await Promise.all([run("get_order"), run("get_order"), run("refund")]);
  expect(authority.grants).toHaveLength(2);

  authority.settings.answer = { status: 503, body: "" };
  skipAhead(3570);
  expect(await outcome(run("refund"))).toBe("ok");
  skipAhead(60);
  expect(await outcome(run("refund"))).toMatch(/^ToolError.*needs an OAuth token/);
});

test.each(["http", "sse"] as const)("over %s, a write whose token is refused acts once", async (kind) => {
  const { shop, authority, source, run } = await guarded(kind);
  await source.connect();
  shop.set({ token: "rotated" });
  await run("refund");
  shop.failNext("revokeToken");
  await run("refund");
  expect(shop.calls()).toHaveLength(2);
  expect(authority.grants).toHaveLength(3);
});

test.each([
  ["http401", /^ToolError/, 0],
  ["http502", /^UnknownOutcome/, 0],
  ["crash", /^UnknownOutcome/, 1],
] as const)("a write is not resent after %s", async (fault, expected, calls) => {
  const { shop, source, run } = await guarded();
  await source.connect();
  shop.failNext(fault);
  expect(await outcome(run("refund"))).toMatch(expected);
  expect(shop.calls()).toHaveLength(calls);
});

test("a server that quotes the token does not get it into errors or logs", async () => {
  const { shop, source, run, warnings } = await guarded();
  await source.connect();
  shop.set({ refuse: { status: 403, body: "sample-token-1 lacks a scope" } });
  const said = [await outcome(run("get_order")), source.health().detail, ...warnings].join();
  expect(said).toContain("[hidden] lacks a scope");
  expect(said).not.toContain("sample-token");
});

test.each([
  [undefined, "invalid_client"],
  [{ status: 200, body: "access_token=sample-token-9" }, "no usable answer"],
  [{ status: 500, body: "sample-token-9" }, "server_error"],
  [{ status: 200, body: '{"access_token":"sample-token\\n9","token_type":"Bearer"}' }, "not usable"],
])("the token endpoint's answer %j is explained without its words", async (answer, cause) => {
  const { authority, source, warnings } = await guarded("http", () => ({ clientSecret: "sample-wrong" }));
  authority.settings.answer = answer;
  await source.connect();
  expect(source.health().detail).toContain(cause);
  expect(warnings.join()).not.toContain("sample-");
});

test("no token is requested for a resource that is not this server", async () => {
  const { shop, authority, source } = await guarded();
  shop.set({ resource: `${authority.url}/other` });
  await source.connect();
  expect(source.health().detail).toContain("calls itself");
  expect(authority.grants).toEqual([]);
});

// Only loopback is reached. The other addresses are compared, and nothing connects to them.
test.each([
  ["resource metadata that fails", { about: 500 }],
  ["resource metadata that is rate-limited", { about: 429 }],
  ["an authority on loopback for a server elsewhere", { server: "http://mcp.internal/mcp" }],
  ["an unfit endpoint that is not used", { authorization_endpoint: "slack://open" }],
  ["a tokenUrl that redirects five times", { tokenPath: "/token/////" }],
])("client credentials work with %s", async (_, { about, server, tokenPath, ...changes }: any) => {
  const stand = createServer(({ url: path = "" }, response) => {
    const send = (body: object) => response.end(JSON.stringify(body));
    if (path === "/about") return send({ resource: serverUrl, authorization_servers: [origin] });
    if (path.includes("protected-resource")) return response.writeHead(about ?? 404).end();
    if (path === "/token") return send({ access_token: "sample-token", token_type: "Bearer" });
    if (path.startsWith("/token")) return response.writeHead(307, { location: path.slice(0, -1) }).end();
    const endpoints = { authorization_endpoint: `${origin}/in`, token_endpoint: `${origin}/token` };
    return send({ issuer: origin, ...endpoints, response_types_supported: ["code"], ...changes });
  });
  await once(stand.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void stand.close().closeAllConnections());
  const origin: string = `http://127.0.0.1:${(stand.address() as any).port}`;
  const serverUrl = server ?? `${origin}/mcp`;
  const config = { ...CLIENT, tokenUrl: tokenPath && origin + tokenPath };
  const credentials = new ClientCredentials(serverUrl, config, new AbortController().signal);
  credentials.refused(undefined, true, { resourceMetadataUrl: server && new URL("/about", origin) });
  await credentials.renewIfDue();
  expect(credentials.token).toBe("sample-token");
});
