import { existsSync, rmSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Channel } from "../channel-api/channel.ts";
import type { User } from "../channel-api/user.ts";
import { type Config, isShippedSkill } from "../config/load.ts";
import { samplePeople } from "../demo/people.ts";
import { seedSampleTickets } from "../demo/tickets.ts";
import { counting, type Stage } from "../evals/play.ts";
import type { Setup } from "../evals/results-file.ts";
import type { World } from "../evals/select.ts";
import { withoutAccounts, withoutWrites } from "../evals/stand-ins.ts";
import { copyTickets, type TicketPages, ticketPages } from "../evals/ticket-copy.ts";
import { AppError } from "../runtime/errors.ts";
import type { Log } from "../runtime/log.ts";
import type { Db } from "../store/database.ts";
import { openEmbedded } from "../store/embedded.ts";
import { OWNABLE } from "../store/ownership.ts";
import { createFetchedChannel, TERMINAL } from "../terminal/channel.ts";
import { mapStrings, redactor } from "../text/secrets.ts";
import { statusOf } from "../tools/source.ts";
import { VERSION } from "../version.ts";
import { withInventory } from "./inventory.ts";
import { buildServices } from "./services.ts";
import { type Operations, openWorkspace } from "./workspace.ts";

/** The same on every machine, so that results can be compared. */
const DEFAULT_ASKER: User = { id: `${TERMINAL}:tester`, name: "tester" };

/** Lends the configured bot, in a folder that is removed at exit and with tools that cannot write. */
export async function withStage<T>(
  real: Config,
  log: Log,
  /** Whose tools to play with, where each person signs in. */
  userId: string | null,
  use: (stage: Stage, world: World) => Promise<T>,
): Promise<T> {
  if (!real.model) throw noModel(real);
  const dataDir = await mkdtemp(join(tmpdir(), "deskhand-eval-"));
  // At exit, so that a second Ctrl-C or a closer that fails leaves no copy of the tickets behind.
  process.once("exit", () => rmSync(dataDir, { recursive: true, force: true }));
  const closers: (() => Promise<unknown>)[] = [];
  const onStop = (closer: () => Promise<unknown>): void => void closers.push(closer);
  try {
    const config: Config = {
      ...real,
      ...{ dataDir, databaseUrl: undefined, collector: undefined },
      // A fallback would be scored in the name of the model that is down.
      modelOptions: { ...real.modelOptions, fallback: undefined },
      budgets: { per: real.budgets.per },
      limits: { ...real.limits, messagesPerMinute: Number.MAX_SAFE_INTEGER },
    };
    const database = await openEmbedded(dataDir, log);
    if (!database) throw new Error("A new folder was locked.");
    onStop(() => database.close());
    await (config.demo ? seedSampleTickets(database.db, config) : copyRealTickets(real, database.db, log));

    // Platforms lend their directories, for roles, and nothing that can send.
    const channel = { ...createFetchedChannel(TERMINAL), preview: undefined };
    const channelsWith = (platforms: readonly Channel[]): Channel[] => [
      channel,
      ...platforms.map(({ name, directory }) => ({ ...channel, name, directory })),
    ];
    const requests: Stage["requests"] = [];
    const { shared, library, channels } = await buildServices(config, {
      database,
      channelsWith,
      wrapModel: (model) => counting(model, requests),
      log,
      onStop,
    });
    if (!shared.model) throw noModel(real);
    const hasSignIn = shared.registry.sources.some(({ signIn }) => signIn);
    // Taken apart from the stage, so that no tool that a case can call holds anyone's account.
    const accounts = hasSignIn
      ? await withInventory(real, log, userId, async (inventory) => inventory)
      : undefined;
    const registry = withoutWrites(
      accounts ? withoutAccounts(shared.registry, accounts.tools) : shared.registry,
    );
    await registry.listed();
    const down = shared.registry.sources
      .filter(({ signIn }) => !signIn)
      .map(statusOf)
      .find(({ listed }) => !listed);
    if (down) {
      const why = `The server ${down.name} does not answer, so the model would not see what it sees in chat.`;
      throw new AppError("server_down", [why, down.cause, down.remedy].filter(Boolean).join(" "));
    }
    return await use(
      { ...shared, model: shared.model, registry, channel, requests },
      {
        skills: shared.skills(),
        skillProblems: library.problems(),
        tools: registry.all(),
        servers: accounts,
        askerOf: (name) => (name === undefined ? DEFAULT_ASKER : askerNamed(name, config, channels)),
        needsDemo: (skill) => !config.demo && isShippedSkill(skill),
      },
    );
  } finally {
    for (const closer of closers.reverse()) await closer();
  }
}

/** What results depend on, besides the cases and the skills. It holds no secret. */
export function setupOf(config: Config, userId: string | null): Setup {
  const { model, modelOptions, openai, demo, language, secrets } = config;
  if (!model) throw noModel(config);
  const { fallback: _, concurrency: __, toolCalling = "native", ...options } = modelOptions;
  const url = URL.parse(openai.baseUrl);
  const address = url && url.origin + url.pathname.replace(/\/+$/, "");
  const setup = { model: model.name, toolCalling, address, ...options, demo: Boolean(demo), language };
  return mapStrings({ ...setup, as: userId ?? undefined, version: VERSION }, redactor(secrets));
}

function noModel({ incomplete }: Config): AppError {
  const remedy = "Evals need a model. Set OPENAI_BASE_URL, OPENAI_API_KEY and OPENAI_MODEL.";
  return new AppError("config_invalid", [...incomplete, remedy].join("\n"));
}

function askerNamed(
  name: string,
  { people, demo, language, plugins }: Config,
  channels: readonly Channel[],
): User | undefined {
  const [identity] = Object.hasOwn(people, name) ? (people[name] ?? []) : [];
  if (identity) return { id: identity, name };
  const sample = demo && samplePeople(language).find(({ id }) => id === name || id.endsWith(`-${name}`));
  if (sample) return { id: sample.id, name: sample.name };
  const [, channel = "", id] = /^([^:]+):(\S+)$/.exec(name) ?? [];
  // A case may name a platform that is not set up where it is played.
  const platforms = plugins.flatMap(({ plugin, shipped }) => (plugin.rooms || !shipped ? plugin.name : []));
  const known = [...OWNABLE, ...platforms, ...channels.map((each) => each.name)];
  return id && known.includes(channel) ? { id: name, name: id } : undefined;
}

async function copyRealTickets(config: Config, to: Db, log: Log): Promise<void> {
  if (!config.databaseUrl && !existsSync(join(config.dataDir, "database"))) return;
  const workspace = await openWorkspace(config, log);
  if (workspace.kind === "served")
    return copyTickets((workspace.operations as Operations & { ticketPages: TicketPages }).ticketPages, to);
  try {
    await copyTickets(ticketPages(workspace.database.db), to);
  } finally {
    await workspace.database.close();
  }
}
