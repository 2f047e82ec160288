import { isJsonObject, type JsonObject } from "../../json/json.ts";
import { pointedAt } from "../../json/schema.ts";
import { wildcard } from "../../text/pattern.ts";
import { nearestTo } from "../../text/spelling.ts";

const METHODS = ["get", "head", "post", "put", "patch", "delete", "options"];

/** An operation as the document has it, with its references unresolved. */
export interface Listed {
  /** What its tool is named after. No other operation has it. */
  name: string;
  /** How the config best names it: its id, or else its route. */
  label: string;
  id: string | undefined;
  /** As in `GET /invoices/{id}`. */
  route: string;
  method: string;
  path: string;
  operation: JsonObject;
  pathItem: JsonObject;
}

export function listOperations(document: JsonObject): Listed[] {
  const found = Object.entries(isJsonObject(document.paths) ? document.paths : {}).flatMap(([path, item]) => {
    if (!isJsonObject(item) || path.startsWith("x-")) return [];
    const pathItem = { ...pointedAt(String(item.$ref), document), ...item };
    return METHODS.flatMap((key) => {
      const operation = pathItem[key];
      if (!isJsonObject(operation)) return [];
      const method = key.toUpperCase();
      const id = String(operation.operationId ?? "").trim() || undefined;
      const words = `${key} ${path.replaceAll("{", "by ")}`.match(/[\w-]+/g) ?? [];
      return { id, spelt: words.join("_"), route: `${method} ${path}`, method, path, operation, pathItem };
    });
  });
  const uses = new Map<string | undefined, number>();
  for (const name of found.flatMap(({ id, spelt }) => [...new Set([id, spelt])]))
    uses.set(name, (uses.get(name) ?? 0) + 1);
  return found.map(({ spelt, ...each }) => {
    const { id, route } = each;
    const label = id && uses.get(id) === 1 ? id : route;
    // A tool's name is ASCII, and would keep nothing of an id in Chinese.
    if (label === id && /^[ -~]+$/.test(id)) return { ...each, name: id, label };
    return { ...each, name: uses.get(spelt) === 1 ? spelt : route, label };
  });
}

/** The operations that an entry of the config stands for: an id, a route, or a pattern of either with `*`. */
export function operationsFor(entry: string, listed: readonly Listed[]): Listed[] {
  const written = entry.replace(/^([a-z]+)\s+(?=[/*])/i, (_, method: string) => `${method.toUpperCase()} `);
  const pattern = wildcard(written);
  const isRoute = /^\S+ [/*]/.test(written);
  return listed.filter(({ id, route }) => (isRoute ? pattern.test(route) : pattern.test(id ?? "")));
}

/** What to do about an entry that stands for no operation. */
export function remedyForUnknown(entry: string, listed: readonly Listed[], document: JsonObject): string {
  const nearest = nearestTo(
    entry,
    listed.flatMap(({ id, route }) => (id ? [id, route] : route)),
  );
  if (nearest) return `Did you mean "${nearest}"?`;
  const isElsewhere = (item: unknown): boolean => isJsonObject(item) && /^[^#]/.test(String(item.$ref ?? ""));
  if (Object.values(document.paths ?? {}).some(isElsewhere))
    return `Some of its paths are in other files. ${BUNDLE}`;
  const examples = listed.slice(0, 5).map(({ label }) => label);
  return `Write an operationId, or a method and a path${examples.length > 0 ? `, such as ${examples.join(", ")}` : ""}.`;
}

export const BUNDLE = "Join the files into one, as `npx @redocly/cli bundle` does.";
