import { randomBytes } from "node:crypto";
import { sql } from "drizzle-orm";
import type { Channel, Inbox } from "../channel-api/channel.ts";
import type { Config } from "../config/load.ts";
import { noKeyFor, SET_A_KEY } from "../connections/keyring.ts";
import { startUpkeep } from "../connections/upkeep.ts";
import { sampleAlertEvent } from "../demo/trigger.ts";
import { ticketPages } from "../evals/ticket-copy.ts";
import { serveOverSocket } from "../http/local-socket.ts";
import { type Status, startHttp } from "../http/server.ts";
import { createChat } from "../intake/chat.ts";
import { createInbox } from "../intake/inbox.ts";
import { startSchedules } from "../intake/schedules.ts";
import { createToolCalls } from "../intake/tool-calls.ts";
import { AppError, messageOf } from "../runtime/errors.ts";
import type { Health } from "../runtime/health.ts";
import type { Log } from "../runtime/log.ts";
import { repeat } from "../runtime/repeat.ts";
import { shutdownDeadlines } from "../runtime/shutdown.ts";
import { onScheduleDue } from "../schedules/due.ts";
import { dropOldPictures } from "../store/contents.ts";
import { type Database, type Db, urgently } from "../store/database.ts";
import { removeOldNotes } from "../store/notes/retention.ts";
import { FETCHED } from "../store/ownership.ts";
import { removeOld } from "../store/retention.ts";
import { removeOldSchedules } from "../store/schedules/retention.ts";
import { createFetchedChannel } from "../terminal/channel.ts";
import type { Redact } from "../text/secrets.ts";
import { takeInventory } from "../tools/inventory.ts";
import { requireDestinations } from "../triggers/begin.ts";
import { showRepeats } from "../triggers/repeats.ts";
import { startSweeping } from "../waits/sweep.ts";
import { type CommandChannel, commandDuties, type Duties, serverDuties } from "./duties.ts";
import type { Plugins } from "./plugins.ts";
import { allRouters } from "./routers.ts";
import { buildServices } from "./services.ts";
import { startWorkers } from "./workers.ts";
import { createDesk, type Operations, storeOperations } from "./workspace.ts";

export interface App {
  operations: Operations;
  /** Null unless it serves. */
  url: string | null;
  /** The names of the plugins' channels. */
  platforms: string[];
  /** Signs in to the demo's console. */
  demoUrl: string | null;
  /** Finishes what is under way, within `limits.shutdown`, and closes everything, the database too. */
  stop(): Promise<void>;
}

const RETENTION_EVERY_MS = 3_600_000;
const DATABASE_PROBE_MS = 2_000;

/** Starts the bot on a database that it then owns. Unless it `serves`, it works only for a command's own channel. */
export async function startApp(
  config: Config,
  database: Database,
  log: Log,
  serves: boolean,
  own?: CommandChannel,
): Promise<App> {
  const closers: (() => Promise<unknown>)[] = [() => database.close()];
  const close = async (): Promise<void> => {
    for (const closer of closers.splice(0).reverse()) await closer();
  };
  try {
    const { db } = database;
    const onStop = (closer: () => Promise<unknown>): void => void closers.push(closer);
    let url = `http://${config.host}:${config.port}`;
    const built = await buildServices(config, {
      consoleUrl: () => config.publicUrl ?? url,
      serves,
      database,
      // Even where they do not serve, platforms answer look-ups and are sent copies of cards.
      channelsWith: (platforms) => [...FETCHED.map(createFetchedChannel), ...platforms],
      log,
      onStop,
    });
    const { shared } = built;
    const { signIns, keyring } = shared.signInSetup;
    if (keyring.ids.length === 0 && serves && signIns.size > 0)
      throw new AppError("config_invalid", `${noKeyFor([...signIns.keys()])} ${SET_A_KEY}`);
    if (serves) requireDestinations(shared, built.triggers);
    const platforms = built.plugins.channels;
    const duties = serves
      ? serverDuties(database, config.path)
      : await commandDuties(database, config.path, own);
    if (duties.stop) closers.push(duties.stop);
    const channels = built.channels.filter(({ name }) => duties.answers(name));
    const inbox = signing(createInbox(shared), duties);
    const toolCalls = createToolCalls(shared, inbox, config.mcp.approvalsIn);
    const chat = createChat(db, inbox, shared.words, duties.resume, shared.skills);
    const desk = createDesk(config, db, built.staff, log);
    const tools = { inventory: takeInventory.bind(null, built.shared.registry) };
    const operations = { ...storeOperations(desk), toolCalls, tools, chat };

    let draining = false;
    const status = async (): Promise<Status> => ({
      draining,
      database: await probe(database),
      channels: healthOf(platforms, shared.redact),
      servers: healthOf(shared.registry.sources, shared.redact),
    });
    const demoLink = config.demo ? randomBytes(24).toString("base64url") : null;
    const { host, port } = config;
    const http = serves
      ? await startHttp({
          host,
          port,
          routers: allRouters(config, built, operations, { status, demoLink, desk }),
          status,
          log,
        })
      : null;
    if (http) closers.push(http.close);
    url = http?.url.replace(/\/\/(0\.0\.0\.0|\[::\])/, "//127.0.0.1") ?? url;
    if (database.exclusive)
      closers.push(await serveOverSocket(config.dataDir, { ...operations, ticketPages: ticketPages(db) }));
    closers.push(startSweeping({ ...shared, duties }));
    if (serves || database.exclusive) {
      closers.push(startRetention(config, db, built.plugins, log));
      if (keyring.ids.length > 0) closers.push(startUpkeep(shared));
    }

    const stopSchedules = serves ? startSchedules(shared, inbox, config.schedules) : async () => {};
    const timers = {
      schedule: (id: string) => onScheduleDue(shared, id),
      firing: (id: string) => showRepeats(shared, built.triggers, id),
    };
    const drain = startWorkers(built, channels, duties, serves ? timers : null);
    closers.push(async () => {
      draining = true;
      const deadlines = shutdownDeadlines(config.limits.shutdown);
      await Promise.all([stopSchedules(), ...channels.map((channel) => stopChannel(channel, log))]);
      await drain(deadlines);
    });
    for (const channel of channels) channel.start(inbox);
    if (serves) built.plugins.start();
    if (serves && config.demo) await built.events.emit(sampleAlertEvent(config.language));
    return {
      operations,
      url: http?.url ?? null,
      platforms: platforms.map(({ name }) => name),
      demoUrl: http && demoLink && `${url}/#link=${demoLink}`,
      stop: close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

function signing(inbox: Inbox, { addressIn }: Duties): Inbox {
  if (!addressIn) return inbox;
  return {
    ...inbox,
    message: (message) =>
      inbox.message({ ...message, address: { ...message.address, ...addressIn(message.channel) } }),
  };
}

function startRetention(
  { retention, caps, budgets }: Config,
  db: Db,
  plugins: Plugins,
  log: Log,
): () => Promise<void> {
  const limits = {
    olderThanMs: retention ?? 0,
    keepWritesMs: Math.max(0, ...caps.map(({ per }) => per)),
    keepTokenUseMs: budgets.per,
  };
  const chore = async (): Promise<unknown> =>
    Promise.all([
      dropOldPictures(db),
      ...(retention
        ? [
            removeOld(db, limits),
            removeOldNotes(db, retention),
            removeOldSchedules(db, retention),
            plugins.removeOld(retention),
          ]
        : []),
    ]);
  return repeat(RETENTION_EVERY_MS, chore, log, "could not remove old conversations");
}

/** What is under way on the other channels must still finish. */
async function stopChannel(channel: Channel, log: Log): Promise<void> {
  try {
    await channel.stop();
  } catch (err) {
    log.warn({ err, channel: channel.name }, "a channel did not stop cleanly");
  }
}

function healthOf(
  parts: readonly { name: string; health(): Health }[],
  redact: Redact,
): Record<string, Health> {
  const read = (part: (typeof parts)[number]): Health => {
    try {
      const { ready, figures, detail } = part.health();
      return { ready, ...(figures && { figures }), ...(detail && { detail: redact(detail) }) };
    } catch (error) {
      return { ready: false, detail: redact(messageOf(error)) };
    }
  };
  return Object.fromEntries(parts.map((part) => [part.name, read(part)]));
}

function probe({ db, isSilent }: Database): Promise<Health> {
  const down = { ready: false, detail: "The database does not answer. Check that it is running." };
  return new Promise((resolve) => {
    setTimeout(resolve, DATABASE_PROBE_MS, down).unref();
    // A process that is only busy is ready.
    urgently(db)
      .execute(sql`select 1`)
      .then(
        () => resolve(isSilent?.() ? down : { ready: true }),
        () => resolve(down),
      );
  });
}
