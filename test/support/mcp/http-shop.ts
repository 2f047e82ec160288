import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { InMemoryEventStore } from "@modelcontextprotocol/sdk/examples/shared/inMemoryEventStore.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createShop, readSwitches, takeFault, watchLists } from "./shop.mjs";

/** Serves the shop on loopback. `stop` forgets every session, and `start` takes the same port again. */
export async function serveShop(dir: string, kind: "http" | "stateless" | "resumable" | "sse" | "modern") {
  const sessions = new Map<string, any>();
  const transports = new Set<any>();
  let port = 0;
  let handleModern: any;

  async function crash() {
    await sleep(30); // lets the response's headers out first
    sessions.clear();
    server.closeAllConnections();
  }

  async function attach(transport) {
    transports.add(transport);
    await createShop(dir, crash).connect(transport);
    return transport;
  }

  async function startModern() {
    const { createMcpHandler, Server } = await import("@modelcontextprotocol/server");
    const { toNodeHandler } = await import("@modelcontextprotocol/node");
    const handler = createMcpHandler(() => createShop(dir, crash, Server as any) as any, {
      legacy: "reject",
    });
    transports.add(handler).add({ close: watchLists(dir, handler.notify) });
    handleModern = toNodeHandler(handler);
  }

  async function handle(request, response) {
    const body: any = request.method === "POST" ? await json(request) : undefined;
    const { token, refuse, issuer } = readSwitches(dir);
    if (refuse) return response.writeHead(refuse.status).end(refuse.body);
    const origin = `http://127.0.0.1:${port}`;
    if (issuer && request.url === "/about") {
      const { resource = `${origin}/mcp` } = readSwitches(dir);
      return response.end(JSON.stringify({ resource, authorization_servers: [issuer] }));
    }
    const challenge = issuer && { "www-authenticate": `Bearer resource_metadata="${origin}/about"` };
    const revoked = body?.method === "tools/call" && takeFault(dir, "revokeToken");
    if (revoked || (token && request.headers.authorization !== `Bearer ${token}`)) {
      return response.writeHead(401, challenge).end(`Bad credentials: ${request.headers.authorization}`);
    }
    if (body?.method === "tools/call") {
      const fault = takeFault(dir, "expireSession", "http401", "http502", "http429");
      if (fault === "expireSession") sessions.clear();
      else if (fault) return response.writeHead(Number(fault.slice(4))).end();
    }
    if (kind === "modern") return handleModern(request, response, body);
    return kind === "sse" ? handleSse(request, response, body) : handleStreamable(request, response, body);
  }

  async function handleSse(request, response, body) {
    if (request.method === "GET") {
      const transport = new SSEServerTransport("/messages", response);
      sessions.set(transport.sessionId, transport);
      return attach(transport);
    }
    const id = new URL(request.url, "http://127.0.0.1").searchParams.get("sessionId");
    if (!id) return response.writeHead(405).end();
    return sessions.get(id)?.handlePostMessage(request, response, body) ?? response.writeHead(404).end();
  }

  async function handleStreamable(request, response, body) {
    const id = request.headers["mcp-session-id"];
    if (id) return sessions.get(id)?.handleRequest(request, response, body) ?? response.writeHead(404).end();
    if (!body) return response.writeHead(405).end();
    const transport: any = new StreamableHTTPServerTransport(
      kind === "stateless"
        ? { enableJsonResponse: true }
        : {
            sessionIdGenerator: randomUUID,
            onsessioninitialized: (id) => void sessions.set(id, transport),
            onsessionclosed: (id) => void sessions.delete(id),
            ...(kind === "resumable" && { eventStore: new InMemoryEventStore(), retryInterval: 50 }),
          },
    );
    if (kind === "stateless") response.on("close", () => transport.close());
    return (await attach(transport)).handleRequest(request, response, body);
  }

  const server = createServer((request, response) =>
    handle(request, response).catch(() => response.destroy()),
  );
  async function start() {
    if (kind === "modern") await startModern();
    if (!server.listening) await once(server.listen(port, "127.0.0.1"), "listening");
    port = (server.address() as any).port;
  }
  async function stop() {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await Promise.all([closed, ...[...transports].map((transport) => transport.close())]);
    transports.clear();
    sessions.clear();
  }
  await start();
  return { url: `http://127.0.0.1:${port}/mcp`, sessions, start, stop };
}
