import { expect, onTestFinished, test, vi } from "vitest";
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
