import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { mcpServerConfig } from "../../src/plugins/mcp/config.ts";
import { checkSignIn } from "../../src/plugins/mcp/oauth/diagnose.ts";
import { objectionTo } from "../../src/plugins/mcp/oauth/fetch.ts";
import { startAuthorisationServer } from "../support/sign-in/authorisation-server.ts";
import { startTracker } from "../support/sign-in/index.ts";
import { memoryVault } from "../support/sign-in/vault.ts";
import { context, outcome, sourceFor } from "./fixture.ts";

const redirectUrl = "http://127.0.0.1/oauth/callback";
const { signal } = new AbortController();

const shared = await startAuthorisationServer({ emails: { mei: "mei@team.example" } });
afterAll(shared.close);

async function setUp({ entry = {}, timings = {}, mostSessions, ...options }: any = {}) {
  const tracker = await startTracker(options.clients ? options : { ...options, shared });
  const vault = memoryVault();
  const replica = (changes = {}) =>
    sourceFor({ ...tracker.config, ...entry, ...changes }, { vault, timings, mostSessions });
  const { source, warnings } = replica();
  const begin = (wanted = {}) =>
    source.signIn!.begin({ userId: null, state: "s", redirectUrl, wanted }, signal);

  async function signIn(userId: string | null, login = userId, wanted = {}) {
    const { url, attempt } = await begin(wanted);
    const { searchParams } = await tracker.authorise(url, login);
    const grant = await source.signIn!.finish(JSON.parse(JSON.stringify(attempt)), searchParams, signal);
    vault.put(userId, grant);
    return grant;
  }
  async function view(userId: string, from = source) {
    const seen = from.viewFor?.(userId) ?? from;
    await seen.connect();
    return seen;
  }
  async function toolOf(userId: string, name: string, from = source) {
    const tool = (await view(userId, from)).tools()!.find((tool) => tool.name === `shop__${name}`)!;
    return async () => (await tool.run({}, context())).text;
  }
  const run = async (userId: string, name = "my_issues") => (await toolOf(userId, name))();
  const doctor = () =>
    checkSignIn("shop", mcpServerConfig.parse({ ...tracker.config, ...entry }) as any, signal);
  return {
    tracker,
    authority: tracker.authority,
    vault,
    source,
    warnings,
    replica,
    begin,
    signIn,
    view,
    toolOf,
    run,
    doctor,
  };
}

function skipAhead(seconds: number) {
  vi.setSystemTime(Date.now() + seconds * 1000);
  onTestFinished(() => void vi.useRealTimers());
}

test.each(["http", "modern", "sse"])("over %s, each person has their own tools and calls", async (kind) => {
  const { tracker, authority, source, signIn, view, run, warnings } = await setUp({
    kind,
    extraTools: { mei: ["audit"] },
  });
  const changed: unknown[] = [];
  source.onChange((userId) => changed.push(userId));
  await source.connect();
  expect(source.health().ready).toBe(true);
  expect((await view("mei")).signInNeeded!()).toMatchObject({ service: "shop", reason: "none" });

  expect((await signIn("mei")).account).toMatchObject({ id: "mei", email: "mei@team.example" });
  expect((await signIn("raj")).account).toEqual({
    id: "raj",
    name: "raj@mail.example",
    realm: { issuer: authority.url, server: source.signIn!.server },
  });
  expect(await Promise.all([run("mei"), run("raj", "close_issue")])).toEqual([
    "Issues of mei",
    "Done as raj",
  ]);
  const counts = await Promise.all(["mei", "raj", "ana"].map(async (id) => (await view(id)).tools()?.length));
  expect([source.tools(), ...counts]).toEqual([null, 4, 3, undefined]);
  expect(changed.sort()).toEqual(["mei", "raj"]);
  expect(authority.registered).toHaveLength(1);

  tracker.settings.echo = true;
  expect(await run("mei")).toBe("Issues of mei [secret]");
  expect(warnings).toEqual([]);
});

test("a disconnection or another account counts at once, even for a tool that is held", async () => {
  const { tracker, vault, signIn, view, toolOf } = await setUp({ extraTools: { mei: ["audit"] } });
  await signIn("U1", "mei");
  const [read, audit] = [await toolOf("U1", "my_issues"), await toolOf("U1", "audit")];
  await signIn("U1", "raj");
  expect(await outcome(audit())).toContain("no longer offers audit");
  expect(await read()).toBe("Issues of raj");
  vault.grants.delete("U1");
  await expect(read()).rejects.toMatchObject({ reason: "none" });
  expect((await view("U1")).tools()).toBeNull();
  expect(tracker.calls).toHaveLength(1);
});

test("parallel calls on two replicas refresh once, an outage keeps the grant, and a revocation ends it", async () => {
  const { tracker, authority, vault, replica, signIn, view, toolOf, run } = await setUp();
  await signIn("mei");
  const tools = [await toolOf("mei", "my_issues"), await toolOf("mei", "close_issue", replica().source)];
  const together = () => Promise.all([...tools, ...tools, ...tools].map((call) => call()));
  await authority.expire("mei");
  await together();
  skipAhead(3570);
  await together();
  expect(authority.refreshes).toEqual(["mei", "mei"]);

  authority.settings.gateway = 503;
  skipAhead(3570);
  expect(await run("mei")).toBe("Issues of mei");
  skipAhead(60);
  expect(await outcome(tools[1]!())).toMatch(/^ToolError.*HTTP 503/);
  authority.settings.gateway = 404;
  expect(await outcome(tools[1]!())).toMatch(/^ToolError.*answered an error/);
  expect(vault.grants.get("mei")!.lapsed).toBe(false);
  authority.settings.gateway = 0;
  expect(await run("mei")).toBe("Issues of mei");

  await authority.revoke("mei");
  await expect(tools[1]!()).rejects.toMatchObject({ reason: "lapsed" });
  expect(vault.grants.get("mei")!.lapsed).toBe(true);
  expect((await view("mei")).signInNeeded!()).toMatchObject({ reason: "lapsed" });
  expect(tracker.calls).toHaveLength(14);
});

test("a wider scope gets a client of its own, while the first still serves its tokens", async () => {
  const { tracker, authority, signIn, run } = await setUp();
  await signIn("mei");
  await signIn("raj");
  const { reason, wanted } = await run("mei", "delete_issue").catch((error) => error);
  expect([reason, wanted]).toEqual(["scope", { scope: "issues.read issues.write issues.delete" }]);
  await signIn("mei", "mei", wanted);
  expect(await run("mei", "delete_issue")).toBe("Done as mei");
  await authority.expire("raj");
  expect(await run("raj")).toBe("Issues of raj");
  expect([authority.registered.length, tracker.calls.length]).toEqual([2, 2]);
});

test("a scope that was withheld is asked for once more, and the extra ones can be chosen", async () => {
  const scope = "issues.read issues.write offline_access";
  const { authority, begin, signIn, run } = await setUp({ entry: { oauth: { scope } } });
  expect(new URL((await begin()).url).searchParams.get("scope")).toBe(scope);
  authority.settings.withheld = "issues.write";
  await signIn("mei");
  const { wanted } = await run("mei", "close_issue").catch((error) => error);
  expect(wanted).toEqual({ scope });
  await signIn("mei", "mei", wanted);
  expect(await outcome(run("mei", "close_issue"))).toContain("permission that it needs");
});

test("signing in is asked for only while it could help", async () => {
  const { tracker, signIn, run } = await setUp();
  await signIn("mei");
  tracker.settings.refuse = { status: 403, challenge: 'error="insufficient_scope", scope="issues.write"' };
  expect(await outcome(run("mei", "close_issue"))).toContain("permission that it needs (issues.write)");
  tracker.settings.refuse = { status: 401, challenge: 'error="invalid_token"' };
  const { wanted } = await run("mei", "close_issue").catch((error) => error);
  await signIn("mei", "mei", wanted);
  expect(await outcome(run("mei", "close_issue"))).toContain("refuses the token of a new sign-in");
});

test("a 401 with no challenge may be about what the tool called, so a token that cannot be refreshed serves on", async () => {
  const { tracker, authority, signIn, run } = await setUp({
    entry: { oauth: { scope: "openid issues.read" } },
  });
  expect((await signIn("mei")).secret.refreshToken).toBeUndefined();
  tracker.settings.refuse = { status: 401 };
  expect(await outcome(run("mei"))).toContain("answered HTTP 401");
  tracker.settings.refuse = undefined;
  expect(await run("mei")).toBe("Issues of mei");
  await authority.expire("mei");
  await expect(run("mei")).rejects.toMatchObject({ reason: "lapsed" });
});

test("a client that the authorisation server has forgotten is registered again", async () => {
  const { authority, signIn, view, run } = await setUp();
  await signIn("mei");
  await authority.forgetClients();
  await signIn("raj");
  expect(await run("raj")).toBe("Issues of raj");
  await authority.expire("mei");
  expect((await view("mei")).signInNeeded!()).toMatchObject({ reason: "lapsed" });
});

test("a configured client's secret stays in the config, and a wrong one ends no grant", async () => {
  const oauth = { clientId: "deskhand", clientSecret: "sample-client-secret" };
  const grant_types = ["authorization_code", "refresh_token"];
  const client = {
    client_id: "deskhand",
    client_secret: oauth.clientSecret,
    redirect_uris: [redirectUrl],
    grant_types,
  };
  const { authority, source, replica, signIn, view, run, doctor } = await setUp({
    clients: [client],
    entry: { oauth },
  });
  const { secret } = await signIn("mei");
  expect(JSON.stringify(secret)).not.toContain(oauth.clientSecret);
  expect(await doctor()).toMatchObject({ status: "ok", message: expect.stringContaining("/oauth/callback") });

  await authority.expire("mei");
  const mistaken = await view("mei", replica({ oauth: { ...oauth, clientSecret: "sample-wrong" } }).source);
  expect(mistaken.health().detail).toContain("invalid_client");
  expect(await run("mei")).toBe("Issues of mei");

  await source.signIn!.revoke!(secret, signal);
  await expect(run("mei")).rejects.toMatchObject({ reason: "lapsed" });
});

test("tokens go to no other url, and a code from no other issuer is traded", async () => {
  const { tracker, source, replica, begin, signIn, view } = await setUp();
  await signIn("mei");
  const other = await startTracker({ shared });
  const moved = replica({ url: other.config.url }).source;
  expect((await view("mei", moved)).signInNeeded!()).toBeDefined();
  expect(other.presented).toEqual([""]);

  const { url, attempt } = await begin();
  const { searchParams } = await tracker.authorise(url, "raj");
  await expect(moved.signIn!.finish(attempt, searchParams, signal)).rejects.toThrow("url has changed");
  searchParams.set("iss", other.config.url);
  await expect(source.signIn!.finish(attempt, searchParams, signal)).rejects.toThrow("did not come from");
  searchParams.delete("iss");
  await expect(source.signIn!.finish(attempt, searchParams, signal)).rejects.toThrow("did not come from");
});

test("a shared account is picked up, and let go, with nobody asking", async () => {
  const { source, vault, signIn, run } = await setUp({
    entry: { signIn: "shared" },
    timings: { pollMs: 50 },
  });
  await source.connect();
  expect(source.health().detail).toContain("An admin sends /connections");
  await signIn(null, "desk");
  await expect.poll(() => source.tools()).toHaveLength(3);
  expect(await run("anyone")).toBe("Issues of desk");
  vault.grants.delete(null);
  await expect.poll(() => source.signInNeeded!()?.reason).toBe("none");
});

test("an idle person's session is closed, and opened again by a tool that was held", async () => {
  const { tracker, signIn, toolOf } = await setUp({ timings: { idleMs: 300 } });
  await signIn("mei");
  const read = await toolOf("mei", "my_issues");
  await expect.poll(tracker.sessions).toEqual([]);
  expect(await read()).toBe("Issues of mei");
});

test("the session that was used longest ago makes room, once its call has ended", async () => {
  const { tracker, signIn, view, run } = await setUp({ mostSessions: 2 });
  for (const login of ["mei", "raj", "ana"]) await signIn(login);
  for (const login of ["raj", "mei", "raj", "ana"]) await view(login);
  await expect.poll(tracker.sessions).toEqual(["raj", "ana"]);
  tracker.settings.beforeCall = () => view("ana").then(() => view("mei"));
  expect(await run("raj", "close_issue")).toBe("Done as raj");
  await expect.poll(tracker.sessions).toEqual(["ana", "mei"]);
});

test("doctor registers nothing, and says what is missing or down", async () => {
  const open = await setUp();
  expect(await open.doctor()).toMatchObject({ status: "ok" });
  expect(open.authority.registered).toEqual([]);

  const { tracker, replica, view, doctor } = await setUp({ clients: [] });
  expect(await doctor()).toMatchObject({
    status: "error",
    remedy: expect.stringContaining("oauth.clientId"),
  });
  expect((await view("mei", replica({ signIn: undefined }).source)).health().detail).toContain(
    "add signIn: each",
  );
  tracker.stop();
  expect(await doctor()).toMatchObject({
    status: "error",
    message: expect.stringContaining("cannot be reached"),
  });
  const down = await view("mei");
  expect([down.signInNeeded!(), down.health().ready]).toEqual([undefined, false]);
});

test.each([
  [{ authorization_endpoint: "slack://open" }, "authorization endpoint does not use HTTPS"],
  [{ issuer: "http://127.0.0.1/other" }, "calls itself"],
  [{ code_challenge_methods_supported: ["plain"] }, "PKCE"],
  [{ padding: "x".repeat(1_100_000) }, "larger than 1 MiB"],
])("no link is made from unfit metadata: %#", async (changes, why) => {
  const server = createServer((request, response) => {
    const endpoints = { authorization_endpoint: `${origin}/in`, token_endpoint: `${origin}/token` };
    const body = request.url!.includes("protected-resource")
      ? { resource: origin, authorization_servers: [origin] }
      : { issuer: origin, ...endpoints, response_types_supported: ["code"], ...changes };
    response.writeHead(request.url === "/mcp" ? 401 : 200).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const origin: string = `http://127.0.0.1:${(server.address() as any).port}`;
  const { source } = sourceFor({ url: `${origin}/mcp`, signIn: "each", oauth: { clientId: "deskhand" } });
  const link = source.signIn!.begin({ userId: null, state: "s", redirectUrl, wanted: {} }, signal);
  await expect(link).rejects.toThrow(why);
});

// Only the text of these addresses is judged. Nothing connects to them.
test.each([
  ["https://id.example/token", "https://mcp.example", undefined],
  ["http://keycloak:8080", "http://mcp.internal", undefined],
  ["http://localhost:9000", "http://127.0.0.1:8000", undefined],
  ["http://id.example", "https://mcp.example", "HTTPS"],
  ["https://a:b@id.example", "https://mcp.example", "password"],
  ...["localhost.", "2130706433", "[::1]", "[::ffff:127.0.0.1]", "0.0.0.0", "169.254.1.1", "[fe80::1]"].map(
    (host) => [`https://${host}`, "https://mcp.example", "local"],
  ),
])("%s, named by %s, meets the objection: %s", (address, server, objection) => {
  expect(objectionTo(address!, server!)).toEqual(objection && expect.stringContaining(objection));
});
