import { sql } from "drizzle-orm";
import { advance } from "./agent/advance.ts";
import { createChat } from "./agent/chat.ts";
import { deliver } from "./agent/deliver.ts";
import { createInbox } from "./agent/inbox.ts";
import type { Services } from "./agent/services.ts";
import { createPlatforms } from "./app/platforms.ts";
import { buildRegistry } from "./app/toolbox.ts";
import { type Operations, storeOperations } from "./app/workspace.ts";
import { startSweeping } from "./approvals/sweep.ts";
import { createTerminalChannel } from "./channels/terminal/channel.ts";
import type { Config } from "./config.ts";
import type { Channel } from "./core/channel.ts";
import type { Health } from "./core/health.ts";
import type { Log } from "./core/log.ts";
import type { Model } from "./core/model.ts";
import { redactor } from "./core/secrets.ts";
import type { SkillProblem } from "./core/skill.ts";
import { wordingFor } from "./core/wording/wording.ts";
import { serveOverSocket } from "./http/local-socket.ts";
import { type Status, startHttp } from "./http/server.ts";
import { loadSkills } from "./skills/load.ts";
import { toolProblems } from "./skills/tool-names.ts";
import type { Database, Db } from "./store/database.ts";
import { dispatch } from "./store/dispatcher.ts";
import { openQueue, queueName } from "./store/queue.ts";

export interface App {
  operations: Operations;
  /** Null unless it serves. */
  url: string | null;
  /** Finishes what is under way, within `limits.shutdown`, and closes everything, the database too. */
  stop(): Promise<void>;
}

const LAST_DELIVERIES_MS = 3_000;
const DATABASE_PROBE_MS = 2_000;

/** Starts the bot on a database that it then owns. Unless it `serves`, it talks only to the terminal. */
export async function startApp(config: Config, database: Database, log: Log, serves: boolean): Promise<App> {
  const closers: (() => Promise<unknown>)[] = [() => database.close()];
  const close = async (): Promise<void> => {
    for (const closer of closers.splice(0).reverse()) await closer();
  };
  try {
    const { db } = database;
    const platforms = serves ? await createPlatforms(config, db, log) : [];
    const channels = [createTerminalChannel(), ...platforms];
    const shared = await buildServices(config, database, channels, log, closers);
    const inbox = createInbox(shared);
    const operations = { ...storeOperations(db), chat: createChat(db, inbox, shared.words) };

    let draining = false;
    const status = async (): Promise<Status> => ({
      draining,
      database: await probe(db),
      channels: healthOf(platforms),
      servers: healthOf(shared.registry.sources),
    });
    const routers = platforms.flatMap(({ router }) => router ?? []);
    const http = serves
      ? await startHttp({ host: config.host, port: config.port, routers, status, log })
      : null;
    if (http) closers.push(http.close);
    if (database.exclusive) closers.push(await serveOverSocket(config.dataDir, operations));
    closers.push(startSweeping(shared));

    const drain = startWorkers(shared, channels);
    for (const channel of channels) channel.start(inbox);
    closers.push(async () => {
      draining = true;
      await Promise.all(channels.map((channel) => channel.stop()));
      await drain();
    });
    return { operations, url: http?.url ?? null, stop: close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function buildServices(
  config: Config,
  database: Database,
  channels: readonly Channel[],
  log: Log,
  closers: (() => Promise<unknown>)[],
): Promise<Omit<Services, "channel">> {
  const { language, timezone, limits } = config;
  const { db } = database;
  const model = await createConfiguredModel(config, log);
  const registry = await buildRegistry(config, { db, model, log });
  closers.push(registry.close);

  const { skills, problems } = await loadSkills(config.skills);
  logProblems(problems, log);
  void registry.listed().then(async () => {
    const names = registry.all().map(({ name }) => name);
    for (const skill of skills) logProblems(await toolProblems(skill, names), log);
  });

  const queue = await openQueue(
    database,
    channels.map(({ name }) => name),
    log,
  );
  closers.push(queue.close);
  const words = wordingFor(language, timezone);
  const redact = redactor(config.secrets);
  return { store: { db, queue }, model, skills, registry, limits, language, timezone, words, redact, log };
}

/** Returns a function that lets runs finish, and then sends what they posted. */
function startWorkers(shared: Omit<Services, "channel">, channels: readonly Channel[]): () => Promise<void> {
  const { store, log, limits } = shared;
  const workers = channels.map((channel) => {
    const services = { ...shared, channel };
    return {
      runs: dispatch(store.queue, queueName("advance", channel.name), advance.bind(null, services), log),
      outbox: dispatch(store.queue, queueName("deliver", channel.name), deliver.bind(null, services), log),
    };
  });
  return async () => {
    await Promise.all(
      workers.map(async ({ runs, outbox }) => {
        await runs.drain(Date.now() + limits.shutdown);
        const deadline = Date.now() + LAST_DELIVERIES_MS;
        await outbox.idle(deadline);
        await outbox.drain(deadline);
      }),
    );
  };
}

async function createConfiguredModel({ model, limits }: Config, log: Log): Promise<Model | null> {
  if (!model) return null;
  const { createModel } = await import("./model/client.ts");
  return createModel({ ...model, silenceMs: limits.modelSilence, replyMs: limits.modelReply }, log);
}

function logProblems(problems: readonly SkillProblem[], log: Log): void {
  for (const { severity, file, line, message, remedy } of problems) {
    log[severity === "error" ? "error" : "warn"]({}, `${file}:${line}: ${message} ${remedy}`);
  }
}

function healthOf(parts: readonly { name: string; health(): Health }[]): Record<string, Health> {
  return Object.fromEntries(parts.map((part) => [part.name, part.health()]));
}

function probe(db: Db): Promise<Health> {
  const down = { ready: false, detail: "The database does not answer. Check that it is running." };
  return new Promise((resolve) => {
    setTimeout(resolve, DATABASE_PROBE_MS, down).unref();
    db.execute(sql`select 1`).then(
      () => resolve({ ready: true }),
      () => resolve(down),
    );
  });
}
