import express, { type ErrorRequestHandler, type RequestHandler, type Response, type Router } from "express";
import type { ToolCalls } from "../../intake/tool-calls.ts";
import { parseOutside } from "../../json/outside.ts";
import type { Log } from "../../runtime/log.ts";
import { LOOPBACK } from "../../runtime/loopback.ts";
import { type Clients, clientOf } from "../clients.ts";
import { hostnameOf } from "../hosts.ts";

export interface McpOptions {
  calls: ToolCalls;
  clients: Clients;
  /** Pages that may call, and the public addresses of reverse proxies. */
  origins: readonly string[];
  log: Log;
}

const BODY_LIMIT = "1MB";
const SERVER_ERROR = -32000;
const PARSE_ERROR = -32700;

export function mcpRouter({ calls, clients, origins, log }: McpOptions): Router {
  const answer: RequestHandler = async (request, response) => {
    const { answerPost } = await import("./transports.ts");
    await answerPost({ calls, user: response.locals.user, log }, request, response);
  };
  const router = express.Router();
  router
    .route("/mcp")
    .all(checkSite(origins), checkToken(clients))
    .post(express.text({ type: "application/json", limit: BODY_LIMIT }), parseBody, explainBadBody, answer)
    .all((_, response) =>
      refuse(response.set("Allow", "POST"), 405, "This server keeps no sessions or streams. Use POST."),
    );
  return router;
}

function checkSite(origins: readonly string[]): RequestHandler {
  const proxies = origins.map((origin) => new URL(origin).hostname);
  return (request, response, next) => {
    const { origin, host } = request.headers;
    const hostname = hostnameOf(request);
    const local = LOOPBACK.test(hostname);
    // A page can point its own name at 127.0.0.1, but cannot hide that name.
    if (LOOPBACK.test(request.socket.localAddress ?? "") && !local && !proxies.includes(hostname)) {
      return refuse(
        response,
        403,
        "This Host is not allowed. Behind a reverse proxy, add its address to mcp.origins.",
      );
    }
    if (origin === undefined || (local && origin === `http://${host}`)) return next();
    if (!origins.includes(origin))
      return refuse(response, 403, "This Origin is not allowed. Add it to mcp.origins.");
    response.vary("Origin").set("Access-Control-Allow-Origin", origin);
    if (request.method !== "OPTIONS") return next();
    response
      .set("Access-Control-Allow-Headers", request.get("Access-Control-Request-Headers") ?? "")
      .sendStatus(204);
  };
}

function checkToken(clients: Clients): RequestHandler {
  return ({ headers: { authorization } }, response, next) => {
    response.locals.user = clientOf(authorization, clients);
    if (response.locals.user) return next();
    response.set(
      "WWW-Authenticate",
      `Bearer realm="deskhand"${authorization ? ', error="invalid_token"' : ""}`,
    );
    refuse(
      response,
      401,
      "Send the header Authorization: Bearer TOKEN, with a token from clients in deskhand.yaml.",
    );
  };
}

const parseBody: RequestHandler = (request, _response, next) => {
  if (typeof request.body !== "string") return next();
  request.body = parseOutside(request.body);
  next(request.body === undefined ? new SyntaxError() : undefined);
};

// The parser's own message quotes the body.
const explainBadBody: ErrorRequestHandler = (error, _request, response, _next) => {
  if (error.status === 413) refuse(response, 413, `A request may be at most ${BODY_LIMIT}. Send less.`);
  else refuse(response, 400, "The body is not valid JSON in UTF-8.", PARSE_ERROR);
};

function refuse(response: Response, status: number, message: string, code = SERVER_ERROR): void {
  response.status(status).json({ jsonrpc: "2.0", id: null, error: { code, message } });
}
