import type { Ceiling } from "../../runtime/concurrency.ts";
import type { Log } from "../../runtime/log.ts";
import type { SignIn } from "../../tools/sign-in.ts";
import type { McpServerConfig } from "./config.ts";
import type { Negotiator } from "./negotiate.ts";
import type { Service } from "./oauth/client.ts";
import type { Presence } from "./presence.ts";
import type { Timings } from "./timings.ts";

/** What all of a server's connections have in common. */
export interface Server {
  name: string;
  config: McpServerConfig;
  /** The config file's folder. */
  baseDir: string;
  log: Log;
  timings: Timings;
  ceiling: Ceiling;
  negotiator: Negotiator;
}

/** The same, where people sign in. */
export interface SignInParts {
  service: Service;
  signIn: SignIn;
  presence: Presence;
}
