import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { Server as SessionServer } from "@modelcontextprotocol/sdk/server/index.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import { expect, onTestFinished } from "vitest";
import {
  type AuthorisationOptions,
  type AuthorisationServer,
  authorise,
  startAuthorisationServer,
} from "./authorisation-server.ts";

const FIRST_SCOPE = "issues.read issues.write";
const NEEDS = { close_issue: "issues.write", delete_issue: "issues.delete" };
const ABOUT = { name: "tracker", version: "1" };
const OFFERS = { capabilities: { tools: {} } };

interface TrackerOptions extends AuthorisationOptions {
  /** Tools that only some logins are offered, by login. */
  extraTools?: Record<string, string[]>;
  /** `modern` speaks 2026-07-28, which has no sessions, and `sse` has the transport of 2024. */
  kind?: "http" | "modern" | "sse";
  /** One that outlives the test, in place of its own. */
  shared?: AuthorisationServer;
}

export type Tracker = Awaited<ReturnType<typeof startTracker>>;

/**
 * An MCP server behind a real authorisation server, until the test ends. It has the read `my_issues()` and the writes
 * `close_issue({id})` and `delete_issue({id})`. The last needs a scope that the first sign-in does not ask for.
 */
export async function startTracker({
  extraTools = {},
  kind = "http",
  shared,
  ...options
}: TrackerOptions = {}) {
  const server = createServer((request, response) =>
    handle(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(server.address() as any).port}`;
  const url = `${origin}/mcp`;
  const authority = shared ?? (await startAuthorisationServer(options));
  authority.resources.add(url);
  const calls: { tool: string; args: any; as: string; user: string }[] = [];
  const sessions = new Map<string, { login: string; transport: StreamableHTTPServerTransport }>();
  const streams = new Map<string, SSEServerTransport>();
  const violations: string[] = [];
  const settings = {
    /** Puts the caller's token into each result. */
    echo: false,
    /** Answers every call with this status and challenge, whatever its token. */
    refuse: undefined as { status: number; challenge?: string } | undefined,
    /** Awaited before the token of a call is looked at. */
    beforeCall: undefined as (() => Promise<unknown>) | undefined,
  };
  /** The token of every request, or "" for none. */
  const presented: string[] = [];

  const list = (login: string) => ({
    tools: ["my_issues", ...Object.keys(NEEDS), ...(extraTools[login] ?? [])].map((name) => ({
      name,
      description: `${name.replace("_", " ")}.`,
      inputSchema: { type: "object" as const, properties: { id: { type: "string" } } },
    })),
  });
  function call(login: string, { name, arguments: args, _meta }: any) {
    calls.push({ tool: name, args, as: login, user: _meta?.["deskhand.app/user"] });
    const said = name === "my_issues" ? `Issues of ${login}` : `Done as ${login}`;
    return {
      content: [{ type: "text" as const, text: settings.echo ? `${said} ${presented.at(-1)}` : said }],
    };
  }

  async function handle(request, response) {
    if (request.url === "/.well-known/oauth-protected-resource/mcp") {
      return response.end(JSON.stringify({ resource: url, authorization_servers: [authority.url] }));
    }
    const stream = streams.get(request.url);
    if (!stream && request.url !== "/mcp") return response.writeHead(404).end();
    if (!stream && kind === "sse" && request.method !== "GET") return response.writeHead(405).end();
    const body: any = request.method === "POST" ? await json(request) : undefined;
    const token = request.headers.authorization?.replace("Bearer ", "") ?? "";
    presented.push(token);
    const refuse = (status: number, challenge?: string) => {
      const metadata = `resource_metadata="${origin}/.well-known/oauth-protected-resource/mcp"`;
      response
        .writeHead(status, challenge && { "www-authenticate": `Bearer ${challenge}, ${metadata}` })
        .end();
    };
    if (body?.method === "tools/call") await settings.beforeCall?.();
    const holder = await authority.holderOf(token, url);
    if (!holder) return refuse(401, `scope="${FIRST_SCOPE}"`);
    if (body?.method === "tools/call") {
      if (settings.refuse) return refuse(settings.refuse.status, settings.refuse.challenge);
      const scope = NEEDS[body.params.name] ?? "issues.read";
      if (!holder.scopes.includes(scope)) return refuse(403, `error="insufficient_scope", scope="${scope}"`);
    }
    if (stream) return stream.handlePostMessage(request, response, body);
    return { http: serveSession, modern: serveModern, sse: openStream }[kind](
      holder.login,
      request,
      response,
      body,
    );
  }

  function openStream(login: string, _request, response) {
    const transport = new SSEServerTransport("/messages", response);
    streams.set(`/messages?sessionId=${transport.sessionId}`, transport);
    return attach(login, transport);
  }

  function serveModern(login: string, request, response, body) {
    const handler = createMcpHandler(() => {
      const mcp = new Server(ABOUT, OFFERS);
      mcp.setRequestHandler("tools/list", () => list(login));
      mcp.setRequestHandler("tools/call", ({ params }) => call(login, params));
      return mcp;
    });
    return toNodeHandler(handler)(request, response, body);
  }

  async function serveSession(login: string, request, response, body) {
    const id = request.headers["mcp-session-id"];
    if (id) {
      const session = sessions.get(id);
      if (session?.login === login) return session.transport.handleRequest(request, response, body);
      if (session) violations.push(`${login} used a session of ${session.login}`);
      return response.writeHead(404).end();
    }
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, { login, transport }),
      onsessionclosed: (id) => void sessions.delete(id),
    });
    await attach(login, transport);
    return transport.handleRequest(request, response, body);
  }

  function attach(login: string, transport) {
    const mcp = new SessionServer(ABOUT, OFFERS);
    mcp.setRequestHandler(ListToolsRequestSchema, () => list(login));
    mcp.setRequestHandler(CallToolRequestSchema, ({ params }) => call(login, params));
    return mcp.connect(transport);
  }

  const stop = () => void server.close().closeAllConnections();
  onTestFinished(() => {
    stop();
    if (shared) shared.reset();
    else authority.close();
    expect(violations).toEqual([]);
  });
  return {
    /** An entry for `mcpServers`. */
    config: { url, signIn: "each", readOnly: ["my_issues"], ...(kind === "sse" && { type: kind }) },
    authority,
    settings,
    presented,
    /** Every call that reached a tool: `as` is the token's login, and `user` whom Deskhand named. */
    calls,
    /** The login of each open session. */
    sessions: () => [...sessions.values()].map(({ login }) => login),
    /** Signs in without a browser, and gives the callback's address, unvisited. A null login presses Deny. */
    authorise: (link: string, login: string | null) => authorise(authority.url, link, login),
    stop,
  };
}
