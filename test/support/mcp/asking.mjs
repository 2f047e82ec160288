// A shop whose tools ask, as a server of each generation. Each notes what it was sent and what it did.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { inputRequired } from "@modelcontextprotocol/server";
import { z } from "zod";
import { modernServer, serveModern } from "./modern.mjs";

const form = (message, properties) => ({
  message,
  requestedSchema: { type: "object", properties, required: Object.keys(properties) },
});
const AMOUNT = { type: "integer", title: "Amount", minimum: 1 };
/** By tool, the rounds of its questions. */
const ROUNDS = {
  refund: ({ order }) => [{ sum: form(`How much of ${order}? <!channel> 13812345678`, { amount: AMOUNT }) }],
  purge: () => [{ sure: form("Really purge?", {}) }],
  stock: () => [
    {
      where: form("Which depot?", { depot: { type: "string", enum: ["North", "South"] } }),
      all: form("Count damaged goods?", { damaged: { type: "boolean" } }),
    },
    { sure: form("It takes long. Go on?", {}) },
  ],
  note: () => [{ who: form("Tell whom?", { who: { type: "string", default: "Li 13812345678" } }) }],
  nest: () => [{ what: form("Where to?", { address: { type: "object" } }) }],
};
const inputSchema = { order: z.string().optional(), amount: z.number().optional() };
const readOnly = ["stock"];
const said = (text) => ({ content: [{ type: "text", text }] });

function ledger() {
  const shop = { calls: [], effects: [], actions: [] };
  const finish = (name, args, answers) => {
    const done = { name, ...args, ...answers };
    shop.effects.push(done);
    return said(`Done: ${JSON.stringify(done)}`);
  };
  return { shop, finish };
}

/** Speaks only 2026-07-28. `expire()` makes it refuse every state that it has given out. */
export async function askingModern() {
  const { shop, finish } = ledger();
  const states = new Map();
  function verify(key) {
    if (!states.has(key)) throw new Error("expired");
    return states.get(key);
  }
  function register(server) {
    for (const [name, roundsOf] of Object.entries(ROUNDS)) {
      server.registerTool(name, { inputSchema: z.object(inputSchema) }, (args, { mcpReq }) => {
        shop.calls.push({ name, key: mcpReq._meta?.["deskhand.app/idempotency-key"] });
        const { round = 0, answers = {} } = mcpReq.requestState() ?? {};
        const given = Object.values(mcpReq.inputResponses ?? {}).map(({ content }) => content);
        const all = Object.assign({}, answers, ...given);
        const asked = roundsOf(args)[round];
        if (!asked) return finish(name, args, all);
        const requestState = `sealed-${randomUUID()}`;
        states.set(requestState, { round: round + 1, answers: all });
        const requests = Object.entries(asked).map(([key, params]) => [
          key,
          { method: "elicitation/create", params },
        ]);
        return inputRequired({ inputRequests: Object.fromEntries(requests), requestState });
      });
    }
  }
  const server = await serveModern(modernServer(register, { requestState: { verify } }), { only2026: true });
  return Object.assign(shop, server, { config: { url: server.url, readOnly }, expire: () => states.clear() });
}

/** Speaks 2025-11-25, over Streamable HTTP or SSE. It waits `patienceMs` for an answer, and `delay` before it asks. Once answered, it throws `error` if there is one. */
export async function askingOld(type = "http") {
  const { shop, finish } = ledger();
  const transports = new Map();
  function build() {
    const server = new McpServer({ name: "old", version: "1" });
    for (const [name, roundsOf] of Object.entries(ROUNDS)) {
      server.registerTool(name, { inputSchema }, async (args, { requestId }) => {
        shop.calls.push({ name });
        await shop.delay;
        const answers = {};
        const mayAsk = server.server.getClientCapabilities().elicitation;
        for (const params of mayAsk ? roundsOf(args).flatMap(Object.values) : []) {
          const request = { method: "elicitation/create", params };
          const options = { timeout: shop.patienceMs ?? 600_000, relatedRequestId: requestId };
          // Unlike the handler's own `sendRequest`, this asks even once the call has been cancelled.
          const { action, content } = await server.server.request(request, z.looseObject({}), options);
          shop.actions.push(action);
          if (shop.error) throw shop.error;
          if (action !== "accept") return said("Left as it was.");
          Object.assign(answers, content);
        }
        return finish(name, args, answers);
      });
    }
    return server;
  }
  const http = createServer(async (request, response) => {
    const { searchParams } = new URL(request.url, "http://127.0.0.1");
    let transport = transports.get(request.headers["mcp-session-id"] ?? searchParams.get("sessionId"));
    if (type === "sse" && transport) return transport.handlePostMessage(request, response);
    if (!transport) {
      const id = randomUUID();
      transport =
        type === "sse"
          ? new SSEServerTransport("/mcp", response)
          : new StreamableHTTPServerTransport({ sessionIdGenerator: () => id });
      transports.set(transport.sessionId ?? id, transport);
      await build().connect(transport);
    }
    if (type !== "sse") await transport.handleRequest(request, response);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  async function close() {
    for (const transport of transports.values()) await transport.close();
    http.close().closeAllConnections();
  }
  return Object.assign(shop, {
    close,
    config: { type, readOnly, url: `http://127.0.0.1:${http.address().port}/mcp` },
  });
}
