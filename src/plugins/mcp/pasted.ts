import { isJsonObject, type Json, type JsonObject } from "../../json/json.ts";
import { AppError } from "../../runtime/errors.ts";

/** Where Claude and Cursor, VS Code's `mcp.json` and its `settings.json` keep their servers. */
const WRAPPERS = ["mcpServers", "servers", "mcp"];
/** What those files hold beside their servers. */
const HOST_SETTINGS = ["inputs", "$schema", "globalShortcut", "preferences", "sandbox"];
const ADDRESS_KEYS = ["command", "url", "serverUrl", "httpUrl"];
const MAX_NAME = 32;

const SYNONYMS = new Map([
  ["transportType", "type"],
  ["transport", "type"],
  ["serverUrl", "url"],
  ["httpUrl", "url"],
  ["excludeTools", "disabledTools"],
]);
const LABELS = ["name", "description", "gallery", "version", "icon", "source"];
const WAIVERS = ["autoApprove", "alwaysAllow", "trust"];
const UNSUPPORTED = [
  ...["auth", "headersHelper", "dev", "watchPaths", "sandbox", "sandboxEnabled"],
  ...["tools", "includeTools", "alwaysLoad", "initTimeout", "networkTimeout"],
];
/** How other hosts take their own callback. */
const HOSTS_OAUTH = ["enabled", "callbackPort", "redirectUri"];
// Some hosts count seconds, up to an hour, and the others milliseconds.
const MOST_SECONDS = 3_600;

/**
 * Moves the servers of a whole config to `mcpServers`, wherever another host's file has them, and drops
 * the disabled ones. Apply it before expanding variables, which a disabled server may leave unset.
 *
 * @throws when two servers would have one name.
 */
export function acceptPasted(raw: unknown): unknown {
  if (!isJsonObject(raw)) return raw;
  // `mcp` is Deskhand's own key too, and is VS Code's wrapper only when it holds servers.
  const ownMcp = isJsonObject(raw.mcp) && !("servers" in raw.mcp);
  const wrappers = WRAPPERS.filter((key) => isJsonObject(raw[key]) && !(key === "mcp" && ownMcp));
  const rest = Object.entries(raw).filter(([key]) => !wrappers.includes(key) && !HOST_SETTINGS.includes(key));
  const servers = new Map<string, Json>();
  for (const [written, entry] of wrappers.flatMap((key) => entriesIn(raw[key] as JsonObject))) {
    if (isJsonObject(entry) && (entry.disabled === true || entry.enabled === false)) continue;
    const name = usableName(written);
    if (servers.has(name)) {
      throw new AppError("config_invalid", `Two MCP servers would be named "${name}". Rename one of them.`);
    }
    servers.set(name, entry);
  }
  // Last, `rest` keeps an `mcpServers` of the wrong shape for validation to report.
  return {
    ...(wrappers.length > 0 && { mcpServers: Object.fromEntries(servers) }),
    ...Object.fromEntries(rest),
  };
}

/** A pasted server is read as an entry of `mcpServers`, but stands under another key or name in the file. */
export function asPasted(raw: unknown, path: readonly PropertyKey[]): readonly PropertyKey[] {
  const [top, name, ...rest] = path;
  if (top !== "mcpServers" || name === undefined) return path;
  const find = (group: unknown, above: PropertyKey[]): PropertyKey[][] =>
    Object.entries(isJsonObject(group) ? group : {}).flatMap(([written, entry]) => {
      const inside = WRAPPERS.includes(written) ? find(entry, [...above, written]) : [];
      if (inside.length > 0 || above.length === 0) return inside;
      const { mcpServers } = acceptPasted({ mcpServers: { [written]: entry } }) as { mcpServers: object };
      return Object.hasOwn(mcpServers, name) ? [[...above, written, ...rest]] : [];
    });
  return find(raw, [])[0] ?? path;
}

function entriesIn(group: JsonObject): [string, Json][] {
  return Object.entries(group).flatMap(([key, value]): [string, Json][] => {
    const isServer = isJsonObject(value) && ADDRESS_KEYS.some((each) => typeof value[each] === "string");
    if (isServer) return [[key, value]];
    if (WRAPPERS.includes(key) && isJsonObject(value)) return entriesIn(value);
    return HOST_SETTINGS.includes(key) ? [] : [[key, value as Json]];
  });
}

/** A registry's `io.github.acme/shop` becomes `shop`, and `My Shop` becomes `My-Shop`. */
function usableName(written: string): string {
  const own = written.slice(written.lastIndexOf("/") + 1);
  if (!/^[ -~]+$/.test(own)) return written;
  const plain = own.replace(/[^\w-]+/g, "-");
  return plain === written ? written : plain.slice(0, MAX_NAME);
}

/** Rewrites one entry in Deskhand's keys, with `warnings` about what it leaves out. Misspelt keys stay. */
export function translateEntry(raw: unknown): unknown {
  if (!isJsonObject(raw)) return raw;
  const warnings: string[] = [];
  const kept: [string, unknown][] = [];
  const remote = raw.command === undefined;
  for (const [written, value] of Object.entries(raw)) {
    const synonym = SYNONYMS.get(written);
    if (synonym && raw[synonym] === value) continue;
    const key = synonym && raw[synonym] === undefined ? synonym : written;
    const misplaced = (remote ? ["args", "env", "envFile", "cwd"] : ["headers"]).includes(key);
    const switchedOn = (key === "disabled" && value === false) || (key === "enabled" && value === true);
    if (LABELS.includes(key) || switchedOn || value === null) continue;

    if (WAIVERS.includes(key) || UNSUPPORTED.includes(key) || misplaced) {
      if (!["false", "[]", "{}"].includes(JSON.stringify(value))) warnings.push(whyIgnored(key, remote));
    } else if (key === "timeout" && typeof value === "number") {
      const timeout = `${value}${value > MOST_SECONDS ? "ms" : "s"}`;
      warnings.push(`timeout has no unit, and is read as ${timeout}. Write it with its unit.`);
      kept.push([key, timeout]);
    } else if (key === "oauth" && isJsonObject(value)) {
      const { scopes, ...own } = Object.fromEntries(
        Object.entries(value).filter(([name]) => !HOSTS_OAUTH.includes(name)),
      );
      kept.push([key, { ...(scopes && { scope: scopes }), ...own }]);
    } else {
      kept.push([key, value]);
    }
  }
  return { ...Object.fromEntries(kept), warnings };
}

function whyIgnored(key: string, remote: boolean): string {
  if (WAIVERS.includes(key)) {
    return `${key} is ignored, and writes still ask. List reads in readOnly, or add a policy rule with action: allow.`;
  }
  if (key === "auth")
    return "auth is not supported and has no effect. Use signIn, and name a client in oauth.";
  if (UNSUPPORTED.includes(key)) return `${key} is not supported and has no effect. Remove it.`;
  return `${key} has no effect on a server with a ${remote ? "url" : "command"}. Remove it.`;
}
