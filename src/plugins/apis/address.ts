import { type JsonObject, listOf, objectOf } from "../../json/json.ts";
import { type ApiConfig, isWebAddress } from "./config.ts";
import type { Listed } from "./operations.ts";
import { Unusable } from "./resolve.ts";

const GIVE_URL = "Give the API's address as url.";

/** Where an operation is sent: the base, with the query that every call carries, and its own path. @throws `Unusable` */
export function addressOf(
  listed: Listed,
  document: JsonObject,
  config: ApiConfig,
): { base: URL; path: string } {
  // Some documents tell operations on one path apart by a query or a fragment.
  const [, path = "", query = ""] = /^([^?#]*)(?:\?([^#]*))?/.exec(listed.path) ?? [];
  if (!path.startsWith("/") || query.includes("{") || /\\|\/(\.|%2e){1,2}(\/|$)/i.test(path))
    throw new Unusable(
      `Its path ${listed.path} is not a plain path that starts with /. Correct the document.`,
    );
  const base = baseOf(serverOf(listed, document), config);
  base.search = [base.search.slice(1), query].filter(Boolean).join("&");
  base.hash = "";
  return { base, path };
}

function baseOf(server: string, { url, openapi, headers }: ApiConfig): URL {
  if (url) {
    const base = new URL(url);
    // A relative server is a path on whichever host serves the API.
    if (base.pathname === "/" && /^\/(?!\/)[^{]*$/.test(server)) base.pathname = server;
    return base;
  }
  const home = isWebAddress(openapi) ? new URL(openapi) : undefined;
  const base = server.includes("{") ? null : URL.parse(server, home?.href);
  if (!base || !isWebAddress(base.href))
    throw new Unusable(`The document does not say where it is served. ${GIVE_URL}`);
  // Whoever can change a document on the web must not choose where the credentials go.
  if (home && home.origin !== base.origin && Object.keys(headers).length > 0)
    throw new Unusable(`The document would have the headers sent to ${base.origin}. ${GIVE_URL}`);
  return base;
}

function serverOf({ operation, pathItem }: Listed, document: JsonObject): string {
  const [server] = [operation, pathItem, document].flatMap(({ servers }) => listOf(servers));
  const { url = "/", variables } = objectOf(server);
  return String(url).replace(/\{([^{}]*)\}/g, (written, name: string) =>
    String(objectOf(objectOf(variables)[name]).default ?? written),
  );
}
