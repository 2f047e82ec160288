import type { IncomingMessage, ServerResponse } from "node:http";
import { z } from "zod";
import type { Channel } from "../channel-api/channel.ts";
import type { Model } from "../model/model.ts";
import { AppError } from "../runtime/errors.ts";
import type { Finding } from "../runtime/findings.ts";
import type { Log } from "../runtime/log.ts";
import type { Tally } from "../runtime/tally.ts";
import type { Skill } from "../skills/skill.ts";
import type { Language } from "../text/language.ts";
import type { ToolSource } from "../tools/source.ts";
import type { Tool } from "../tools/tool.ts";
import type { Events } from "./events.ts";
import type { Staff } from "./staff.ts";
import type { Vault } from "./vault.ts";

type Awaitable<T> = T | Promise<T>;

/** What Deskhand lends a plugin. */
export interface Host<Variables = unknown> {
  /** The environment, as the plugin's `variables` schema read it. */
  variables: Variables;
  /** Blanks secrets. */
  log: Log;
  language: Language;
  timezone: string;
  /** The config file's folder. */
  baseDir: string;
  /** How long a tool that sets no limit of its own may take. */
  toolCallMs: number;
  /**
   * Drizzle's `PgDatabase`, left untyped since its declarations would make every user of this package need
   * `skipLibCheck`. Use it in tools and channels, not in `setup`: a command that only lists tools has no database.
   */
  db: unknown;
  tally: Tally;
  /** Who is who. Use it in tools, not in `setup`. */
  staff: Staff;
  /** For a source with a `signIn`. Use it in tools, not in `setup`. */
  vault: Vault;
  /** Starts the triggers that are `on` one of the plugin's sources. Use it after `setup`. */
  events: Events;
  /** Null during `setup`, and where no model is set. Its use counts against the budgets, and in a tool towards the run. */
  model(): Model | null;
  /** Empty during `setup`. */
  skills(): readonly Skill[];
  /**
   * Posts to a conversation such as `slack:C123`, once for each id. No approval guards it, so call it from a write.
   *
   * @throws `ToolError` when nothing was posted. After any other error, that is unknown.
   */
  post(room: string, markdown: string, id: string): Promise<void>;
}

/** A part of `deskhand doctor`. It changes nothing, and what it throws is shown as an error. */
export interface Check {
  /** The heading of its findings. Default: the plugin's name. */
  name?: string;
  run(signal: AbortSignal): Awaitable<Finding | readonly Finding[]>;
}

export const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"] as const;

/** Served on the bot's port to anyone, with its body unread, so that `handle` can verify a signature. */
export interface Route {
  method: (typeof METHODS)[number];
  /** An exact path, such as `/crm/events`. */
  path: string;
  /** An Express handler fits too. */
  handle(request: IncomingMessage, response: ServerResponse, next: (error?: unknown) => void): unknown;
}

export interface PluginParts {
  tools?: readonly Tool[];
  /** For tools that come and go while the bot runs. */
  sources?: readonly ToolSource[];
  channels?: readonly Channel[];
  /** Folders of skills. A relative path starts at the plugin's module, or else at the config file. */
  skills?: readonly (string | URL)[];
  checks?: readonly Check[];
  routes?: readonly Route[];
  /** The conversations that it gives to `host.post`, by the setting that names each, for `doctor` to check. */
  postsTo?: Readonly<Record<string, string>>;
  /** The sources that it gives to `host.events`, for `doctor` to check each trigger's `on`. `*` stands for any text. */
  eventSources?: readonly string[];
  /** Begins its work in the background. Called once on each replica that serves, and by no other command. */
  start?(): void;
  /** Deletes what it has kept for longer than the config's `retention`. Called about once an hour. */
  removeOld?(olderThanMs: number): unknown;
  /** Called once, after its channels have stopped and its tools have returned. */
  stop?(): unknown;
}

export interface Plugin<Options = unknown, Variables = unknown> {
  name: string;
  /** Checked with the config. Without it, `setup` gets the options as they were written. */
  options?: z.ZodType<Options>;
  /** The environment variables that it reads. They come trimmed, and an empty one is unset. */
  variables?: z.ZodType<Variables>;
  /** For a chat platform of the plugin's name: how the config must name one of its conversations. */
  rooms?: { pattern: RegExp; example: string };
  /** The services in which `people` may name an account, such as `crm` for `crm:7`. */
  accounts?(options: Options): readonly string[];
  /** The roles and people that its options name, by the path of each, to be checked with the config. */
  roles?(options: Options): readonly { path: readonly (string | number)[]; name: string }[];
  /** What to blank in logs, prompts and chat. Options and variables named like secrets already are. */
  secrets?(options: Options, variables: Variables): readonly (string | undefined)[];
  /** What is set up only by half, with the remedy. It keeps a server from starting, but no other command. */
  incomplete?(options: Options, variables: Variables): string | undefined;
  /** Runs for every command that needs tools, skills or channels, so it should connect to nothing. */
  // biome-ignore lint/suspicious/noConfusingVoidType: a plugin that adds nothing need not return.
  setup(options: Options, host: Host<Variables>): Awaitable<PluginParts | void>;
}

// A registered symbol, so that a plugin made with another copy of this package is still recognised.
const DEFINED = Symbol.for("deskhand.plugin");

export const aFunction = z.instanceof(Function, { error: "give a function" });
const schema = z.instanceof(z.ZodType, { error: "use a schema, such as z.object({ ... })" });
const NAME = "use 1 to 64 letters, digits, @, /, ., _ and -";

const pluginShape = z.strictObject(
  {
    name: z.string(NAME).regex(/^[\w@/.-]{1,64}$/, NAME),
    options: schema.optional(),
    variables: schema.optional(),
    rooms: z.object({ pattern: z.instanceof(RegExp), example: z.string() }).optional(),
    accounts: aFunction.optional(),
    roles: aFunction.optional(),
    secrets: aFunction.optional(),
    incomplete: aFunction.optional(),
    setup: aFunction,
  },
  {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `remove ${issue.keys.join(", ")}; tools, channels and the like are what setup returns`
        : "give { name, setup }",
  },
);

/** Declares a plugin. Its schemas give `setup` its types. */
export function definePlugin<Options = unknown, Variables = unknown>(
  plugin: Plugin<Options, Variables>,
): Plugin<Options, Variables> {
  const { error } = pluginShape.safeParse(plugin);
  if (error) throw misshapen(plugin?.name ?? "", error);
  return { ...plugin, ...{ [DEFINED]: true } };
}

export function isPlugin(value: unknown): value is Plugin {
  return typeof value === "object" && value !== null && DEFINED in value;
}

export function misshapen(name: string, { issues }: z.ZodError): AppError {
  const faults = issues.map(({ path, message }) => [path.join("."), message].filter(Boolean).join(": "));
  return new AppError("plugin_invalid", `Plugin "${name}": ${faults.join("; ")}.`);
}
