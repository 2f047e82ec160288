import express, { type ErrorRequestHandler, type Request, type Router } from "express";
import { AppError } from "../../runtime/errors.ts";
import { approvalRoutes } from "./approvals.ts";
import { auditRoutes } from "./audit.ts";
import { chatRoutes } from "./chat.ts";
import { connectionRoutes } from "./connections.ts";
import { type ApiNeeds, HttpError } from "./needs.ts";
import { noteRoutes } from "./notes.ts";
import { overviewRoutes } from "./overview.ts";
import { wordingOf } from "./request.ts";
import { runRoutes } from "./runs.ts";
import { scheduleRoutes } from "./schedules.ts";
import { sessionRoutes } from "./session.ts";
import type { ApiError } from "./shapes.ts";
import { skillsRoutes } from "./skills.ts";
import { ticketImportRoutes } from "./ticket-import.ts";
import { ticketsRoutes } from "./tickets.ts";
import { toolsRoutes } from "./tools.ts";
import { trackerRoutes } from "./trackers.ts";

export function apiRouter(needs: ApiNeeds): Router {
  const guarded = [
    chatRoutes,
    approvalRoutes,
    runRoutes,
    overviewRoutes,
    skillsRoutes,
    connectionRoutes,
    noteRoutes,
    scheduleRoutes,
    toolsRoutes,
    ticketsRoutes,
    ticketImportRoutes,
    trackerRoutes,
    auditRoutes,
  ];
  return express
    .Router()
    .use((_request, response, next) => {
      response.set("Cache-Control", "no-store");
      next();
    })
    .use(sessionRoutes(needs))
    .use(guarded.map((routes) => routes(needs)))
    .use((request) => {
      throw new HttpError(404, "not_found", wordingOf(request).noRoute);
    });
}

export function answerErrors({ services: { log, redact } }: ApiNeeds): ErrorRequestHandler {
  return (err, request, response, _next) => {
    const { status, code, message } = asHttpError(err, request);
    if (status >= 500) log.error({ err }, "a request to the console failed");
    // A download that is cut short must not look whole.
    if (response.headersSent) return void response.destroy();
    if (status === 401) response.set("WWW-Authenticate", 'Bearer realm="deskhand"');
    response.removeHeader("Content-Disposition");
    response
      .status(status)
      .type("json")
      .json({ error: { code, message: redact(message) } } satisfies ApiError);
  };
}

/** Other errors' messages may quote the body or a query, so they are not passed on. */
function asHttpError(error: unknown, request: Request): HttpError {
  if (error instanceof HttpError) return error;
  if (error instanceof AppError) {
    return new HttpError(
      error.retryable || error.code === "lookup_failed" ? 503 : 400,
      error.code,
      error.message,
    );
  }
  const say = wordingOf(request);
  const status = error instanceof Error && "status" in error ? Number(error.status) : 500;
  if (status === 413) return new HttpError(status, "too_large", say.tooLarge);
  if (status >= 400 && status < 500) return new HttpError(status, "bad_request", say.badBody);
  return new HttpError(500, "server_failed", say.failed);
}
