import { createCeiling } from "../../runtime/concurrency.ts";
import type { Log } from "../../runtime/log.ts";
import type { Vault } from "../vault.ts";
import { type McpServerConfig, signsIn } from "./config.ts";
import { Negotiator } from "./negotiate.ts";
import { createSignIn } from "./oauth/sign-in.ts";
import { STANDING } from "./pacing.ts";
import { PersonalSources } from "./personal.ts";
import { Presence } from "./presence.ts";
import { McpSource } from "./source.ts";
import { TIMINGS, type Timings } from "./timings.ts";

interface McpSourceOptions {
  /** The config file's folder. */
  baseDir: string;
  log: Log;
  vault: Vault;
  timings?: Partial<Timings>;
  /** How many people have a session at once, where each signs in. */
  mostSessions?: number;
}

/** One MCP server's tools and prompts. Nothing connects until `connect`; from then on it reconnects by itself. */
export function createMcpSource(
  name: string,
  config: McpServerConfig,
  options: McpSourceOptions,
): McpSource | PersonalSources {
  const log = options.log.child({ mcpServer: name });
  const timings = { ...TIMINGS, ...options.timings };
  const ceiling = createCeiling(config.concurrency);
  const negotiator = new Negotiator(timings.probeMs);
  const server = { name, config, baseDir: options.baseDir, log, timings, ceiling, negotiator };
  for (const warning of config.warnings) log.warn({}, `MCP server "${name}": ${warning}`);
  if (!signsIn(config)) return new McpSource(server, STANDING);

  const service = { name, config, vault: options.vault };
  const signing = { service, signIn: createSignIn(service), presence: new Presence(config, timings) };
  return config.signIn === "shared"
    ? new McpSource(server, STANDING, signing)
    : new PersonalSources(server, signing, options.mostSessions);
}
