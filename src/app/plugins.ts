import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Channel } from "../channel-api/channel.ts";
import { type Config, type ConfiguredPlugin, SHIPPED_SKILLS } from "../config/load.ts";
import { withSamples } from "../demo/servers.ts";
import { sampleAlertEvent } from "../demo/trigger.ts";
import type { Check, Host, PluginParts, Route } from "../plugins/plugin.ts";
import { SHIPPED } from "../plugins/shipped.ts";
import { AppError, messageWithReason } from "../runtime/errors.ts";
import type { Log } from "../runtime/log.ts";
import { redactor } from "../text/secrets.ts";
import type { ToolGroup } from "../tools/inventory.ts";
import type { Origin } from "../tools/listing-shape.ts";
import type { ToolSource } from "../tools/source.ts";
import { type NamedParts, requireFit } from "./plugin-parts.ts";
import { postIn } from "./post.ts";

/** What all the plugins bring. */
export interface Plugins {
  toolGroups: ToolGroup[];
  sources: ToolSource[];
  sourceKinds: Map<string, Origin["kind"]>;
  channels: Channel[];
  /** The config's too. A later folder's skill replaces its namesake. */
  skillFolders: string[];
  checks: Required<Check>[];
  routes: Route[];
  postsTo: Record<string, string>;
  eventSources: string[];
  start(): void;
  removeOld(olderThanMs: number): Promise<unknown>;
  /** Never throws. */
  stop(): Promise<void>;
}

export type Lent = Pick<Host, "db" | "tally" | "log" | "staff" | "vault" | "model" | "skills" | "events">;

/** Is given a fault in place of its being thrown, so that the other plugins are still set up. */
export type OnFault = (subject: string, fault: unknown) => void;

type Ready = NamedParts & { folder: string };

const SETUP_MS = 30_000;
const STOP_MS = 5_000;

/** @throws the first plugin's fault, once the others have been stopped. */
export async function setUpPlugins(config: Config, lent: Lent, onFault?: OnFault): Promise<Plugins> {
  const { language, timezone, baseDir, limits } = config;
  const ready: Ready[] = [];
  const all = <T>(pick: (parts: PluginParts, from: Ready) => readonly T[] | undefined): T[] =>
    ready.flatMap((each) => pick(each.parts, each) ?? []);
  const channels = (): Channel[] => all((parts) => parts.channels);
  const host: Omit<Host, "variables"> = {
    ...{ ...lent, language, timezone, baseDir, toolCallMs: limits.toolCall },
    post: (room, markdown, id) => postIn(channels(), room, markdown, id),
  };

  const begun: NamedParts[] = [];
  const stop = async (): Promise<void> => {
    await Promise.all(begun.splice(0).map((each) => stopPlugin(each, lent.log)));
  };
  const faults: Parameters<OnFault>[] = [];
  for (const plugin of config.plugins) {
    const { folder, shipped } = plugin;
    const { name } = plugin.plugin;
    try {
      const each = { name, folder, shipped, parts: await partsOf(plugin, host, config) };
      begun.push(each);
      requireFit(each, ready);
      ready.push(each);
    } catch (fault) {
      faults.push([name, fault]);
    }
  }
  const postsTo = Object.fromEntries(all((parts) => Object.entries(parts.postsTo ?? {})));
  try {
    // A plugin that failed might have brought the channel that a name is missing.
    if (faults.length === 0)
      config.checkNames(
        channels().map(({ name }) => name),
        postsTo,
      );
  } catch (fault) {
    faults.push(["config", fault]);
  }
  if (!onFault && faults[0]) {
    await stop();
    throw faults[0][1];
  }
  for (const fault of faults) onFault?.(...fault);

  const brought = all(({ skills }, { folder }) =>
    skills?.map((path) => (path instanceof URL ? fileURLToPath(path) : resolve(folder, path))),
  );
  // They replace shipped skills, and the operator's replace them.
  const at = config.skills[0] === SHIPPED_SKILLS ? 1 : 0;
  return {
    toolGroups: ready.map(({ name, shipped, parts }) => ({
      origin: { kind: shipped ? "shipped" : "plugin", name },
      tools: parts.tools ?? [],
    })),
    sources: all((parts) => parts.sources),
    sourceKinds: new Map(
      all(({ sources }, from) => sources?.map(({ name }) => [name, kindOf(from)] as const)),
    ),
    channels: channels(),
    skillFolders: [...new Set(config.skills.toSpliced(at, 0, ...brought))],
    checks: all(({ checks }, { name }) =>
      checks?.map((check) => ({ name: check.name ?? name, run: (signal) => check.run(signal) })),
    ),
    routes: all((parts) => parts.routes),
    postsTo,
    eventSources: [
      ...all((parts) => parts.eventSources),
      ...(config.demo ? [sampleAlertEvent(language).source] : []),
    ],
    start() {
      for (const { parts } of ready) parts.start?.();
    },
    removeOld: (olderThanMs) => Promise.all(ready.map(({ parts }) => parts.removeOld?.(olderThanMs))),
    stop,
  };
}

function kindOf({ name, shipped }: Ready): Origin["kind"] {
  return (shipped && SHIPPED.find(({ plugin }) => plugin.name === name)?.key?.sourceKind) || "plugin";
}

async function partsOf(
  { plugin, options, variables, shipped }: ConfiguredPlugin,
  host: Omit<Host, "variables">,
  config: Pick<Config, "demo" | "dataDir" | "language" | "secrets">,
): Promise<PluginParts> {
  const given = shipped && config.demo ? withSamples(plugin.name, options, config) : options;
  const log = shipped ? host.log : host.log.child({ plugin: plugin.name });
  try {
    return (await within(SETUP_MS, () => plugin.setup(given, { ...host, log, variables }))) ?? {};
  } catch (error) {
    // The cause is left out, since whoever prints it would not blank its secrets.
    const why = redactor(config.secrets)(messageWithReason(error)).replace(/\.$/, "");
    const message = `Plugin "${plugin.name}" could not be set up: ${why}. Correct that, or remove the plugin.`;
    throw new AppError("plugin_failed", message);
  }
}

async function stopPlugin({ name, parts }: NamedParts, log: Log): Promise<void> {
  await within(STOP_MS, () => parts.stop?.()).catch((err) =>
    log.warn({ err }, `Plugin "${name}" did not stop cleanly`),
  );
}

async function within<T>(ms: number, act: () => T): Promise<Awaited<T>> {
  let timer: NodeJS.Timeout | undefined;
  const overdue = new Promise<never>((_, reject) => {
    timer = setTimeout(reject, ms, new Error(`it took over ${ms / 1000} s`));
  });
  try {
    return await Promise.race([act(), overdue]);
  } finally {
    clearTimeout(timer);
  }
}
