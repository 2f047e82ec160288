import { z } from "zod";
import { aFunction, METHODS, misshapen, type PluginParts } from "../plugins/plugin.ts";
import { AppError } from "../runtime/errors.ts";
import { FETCHED } from "../store/ownership.ts";

export interface NamedParts {
  name: string;
  shipped?: boolean;
  parts: PluginParts;
}

const CHANNEL_NAME = "use up to 32 small letters, digits, _ and -, starting with a letter";
const PATH = "write an exact path, such as /crm/events";
const OWN_PATHS = /^\/(api|assets|mcp|metrics|healthz|readyz|index\.html)(\/|$)/i;

const listOf = (item: z.ZodType): z.ZodType => z.array(item, "give a list").optional();
const functions = (...names: string[]): Record<string, z.ZodType> =>
  Object.fromEntries(names.map((name) => [name, aFunction]));

const members = {
  tools: listOf(
    z.custom(
      (tool) => z.object({ name: z.string(), ...functions("check", "run") }).safeParse(tool).success,
      "give what defineTool({ ... }) returns",
    ),
  ),
  sources: listOf(
    z.object({ name: z.string(), ...functions("tools", "connect", "health", "onChange", "close") }),
  ),
  channels: listOf(
    z.object({
      name: z
        .string(CHANNEL_NAME)
        .regex(/^[a-z][a-z\d_-]{0,31}$/, CHANNEL_NAME)
        .refine((name) => !FETCHED.includes(name), "Deskhand has a channel of this name; choose another"),
      ...functions("start", "stop", "health", "send"),
      directory: z
        .object(
          functions("profileOf", "isMember", "membersOf", "directTo", "placeIn", "composerAt", "roomOf"),
        )
        .optional(),
    }),
  ),
  skills: listOf(z.union([z.string(), z.instanceof(URL)], "give the path of a folder of skills")),
  checks: listOf(z.object({ name: z.string().optional(), run: aFunction }, "give { run }")),
  routes: listOf(
    z.object(
      {
        method: z.enum(METHODS, `use one of ${METHODS.join(", ")}`),
        path: z
          .string(PATH)
          .regex(/^(\/[\w.~-]+)+$/, PATH)
          .refine((path) => !OWN_PATHS.test(path), "Deskhand serves this path itself; choose another"),
        handle: aFunction,
      },
      "give { method, path, handle }",
    ),
  ),
  eventSources: listOf(z.string("give a source's name, such as crm:orders")),
  postsTo: z.record(z.string(), z.string()).optional(),
  start: aFunction.optional(),
  removeOld: aFunction.optional(),
  stop: aFunction.optional(),
};

const partsShape = z.strictObject(members, {
  error: (issue) =>
    `setup returns ${issue.code === "unrecognized_keys" ? issue.keys.join(", ") : "no object"}; return an object with any of ${Object.keys(members).join(", ")}`,
});

/** No compiler has checked a plugin in plain JavaScript. @throws unless the parts can join the earlier ones. */
export function requireFit(plugin: NamedParts, earlier: readonly NamedParts[]): void {
  const { error } = partsShape.safeParse(plugin.parts);
  if (error) throw misshapen(plugin.name, error);

  const owners = new Map(earlier.flatMap((each) => namesIn(each).map((name) => [name, each.name])));
  for (const name of namesIn(plugin)) {
    const owner = owners.get(name);
    owners.set(name, plugin.name);
    if (owner === undefined) continue;
    const twice = namesIn(plugin).filter((each) => each === name).length > 1;
    const who = twice ? "twice" : `and so does the plugin "${owner}"`;
    const message = `Plugin "${plugin.name}" has the ${name}${twice ? "" : ","} ${who}. Rename or remove one of them.`;
    throw new AppError("plugin_invalid", message);
  }
}

function namesIn({ parts, shipped }: NamedParts): string[] {
  const { tools = [], sources = [], channels = [], routes = [] } = parts;
  return [
    // A shipped tool gives way to its namesake.
    ...(shipped ? [] : tools.map(({ name }) => `tool "${name}"`)),
    ...sources.map(({ name }) => `tool source "${name}"`),
    ...channels.map(({ name }) => `channel "${name}"`),
    ...routes.map(({ method, path }) => `route ${method} ${path.toLowerCase()}`),
  ];
}
