import { fileURLToPath } from "node:url";
import express, { type RequestHandler, type Router } from "express";
import type { ApiNeeds } from "./api/needs.ts";
import { answerErrors, apiRouter } from "./api/router.ts";
import { checkHost } from "./api/site.ts";

// The same folder from src/http and from dist/http.
const BUILT_APP = fileURLToPath(new URL("../../dist/console", import.meta.url));
/** Probes and platforms call other paths, under any Host. */
const OWN_PATHS = /^\/($|(api|assets)(\/|$)|[^/]+\.\w+$)/i;

const HEADERS = {
  "Content-Security-Policy":
    "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
};

/** Serves `/api`, and the browser app at `/`. */
export function consoleRouter(needs: ApiNeeds): Router {
  const begin: RequestHandler = (request, response, next) => {
    if (!OWN_PATHS.test(request.path)) return next("router");
    response.set(HEADERS).locals.language = needs.services.language;
    next();
  };
  return express
    .Router()
    .use(begin, checkHost(needs))
    .use("/api", apiRouter(needs))
    .use(express.static(BUILT_APP, { redirect: false }))
    .get("/", (_request, response) => {
      response.status(503).type("text").send("The console has not been built. Run npm run build.");
    })
    .use(answerErrors(needs));
}
