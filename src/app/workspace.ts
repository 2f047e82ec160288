import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../config/load.ts";
import { seedSampleTickets } from "../demo/tickets.ts";
import { connectOverSocket } from "../http/local-socket.ts";
import type { Chat } from "../intake/chat.ts";
import type { ToolCalls } from "../intake/tool-calls.ts";
import type { Staff } from "../plugins/staff.ts";
import { type Desk, deskOf } from "../plugins/tickets/desk.ts";
import { createTicketImports, type TicketImports } from "../plugins/tickets/import/store.ts";
import { weeklyReport } from "../plugins/tickets/report/options.ts";
import type { TrackersConfig } from "../plugins/tickets/trackers/config.ts";
import { type TrackerOperations, trackerOperations } from "../plugins/tickets/trackers/operations.ts";
import { AppError } from "../runtime/errors.ts";
import type { Log } from "../runtime/log.ts";
import type { Undelivered } from "../runtime/obstacle.ts";
import { appendAudit } from "../store/audit/append.ts";
import { type AuditReader, createAuditReader } from "../store/audit/read.ts";
import { createBackups } from "../store/backup/dump.ts";
import { type Census, takeCensus } from "../store/connections/census.ts";
import { type RecordedRun, recordedRun, runIdsFrom } from "../store/console/recorded-run.ts";
import type { Database, Db } from "../store/database.ts";
import { type TroubledSchedules, troubledSchedules } from "../store/schedules/troubled.ts";
import { readUndelivered } from "../store/undelivered.ts";
import type { Inventory } from "../tools/inventory.ts";
import { staffInConfig } from "./staff.ts";

/** What commands do with the database. Everything is plain JSON, so it also works over the socket. */
export interface StoreOperations {
  audit: AuditReader;
  backups: ReturnType<typeof createBackups>;
  connections: { census(): Promise<Census> };
  imports: TicketImports;
  outbox: { undelivered(windowMs: number): Promise<Undelivered[]> };
  runs: { idsFrom(start: string): Promise<string[]>; recorded(id: string): Promise<RecordedRun | null> };
  schedules: { troubled(): Promise<TroubledSchedules[]> };
  tickets: { report(options: Parameters<typeof weeklyReport>[1]): ReturnType<typeof weeklyReport> };
  trackers: TrackerOperations;
}

export interface Operations extends StoreOperations {
  chat: Chat;
  toolCalls: ToolCalls;
  tools: { inventory(userId: string | null, waitMs?: number): Promise<Inventory> };
}

export type Workspace = { kind: "own"; database: Database } | { kind: "served"; operations: Operations };

const PATIENCE_MS = 120_000;

/** Opens the database, or reaches the process that holds it. It waits for one that is starting or finishing. */
export async function openWorkspace(config: Config, log: Log): Promise<Workspace> {
  if (config.databaseUrl) {
    const { openPostgres } = await import("../store/postgres.ts");
    return {
      kind: "own",
      database: await openPostgres(config.databaseUrl, log, config.limits.databaseSilence),
    };
  }
  const { openEmbedded } = await import("../store/embedded.ts");
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(200)) {
    const database = await openEmbedded(config.dataDir, log);
    if (database) {
      if (config.demo) await seedSampleTickets(database.db, config);
      return { kind: "own", database };
    }
    const operations = await connectOverSocket<Operations>(config.dataDir);
    if (operations) return { kind: "served", operations };
  }
  throw new AppError(
    "database_locked",
    `Another Deskhand process holds ${config.dataDir} and does not answer. Let it finish or stop it, then try again.`,
  );
}

/** The demo has no tracker, so that sample people cannot reach a real one. */
export function createDesk({ plugins, demo, timezone }: Config, db: Db, staff: Staff, log: Log): Desk {
  const trackers = plugins.find(({ plugin, shipped }) => shipped && plugin.name === "tickets")?.options;
  return deskOf(demo ? {} : (trackers as TrackersConfig), { db, staff, log, timezone });
}

export function storeOperations(desk: Desk): StoreOperations {
  const { db } = desk;
  return {
    audit: createAuditReader(db),
    backups: createBackups(db),
    connections: { census: () => takeCensus(db) },
    imports: createTicketImports(db, appendAudit),
    outbox: { undelivered: (windowMs) => readUndelivered(db, windowMs) },
    runs: { idsFrom: (start) => runIdsFrom(db, start), recorded: (id) => recordedRun(db, id, null) },
    schedules: { troubled: () => troubledSchedules(db) },
    tickets: { report: (options) => weeklyReport(desk, options) },
    trackers: trackerOperations(desk),
  };
}

/** Runs a command that needs the database but not the bot. */
export async function withStore<T>(
  config: Config,
  log: Log,
  use: (store: StoreOperations) => Promise<T>,
): Promise<T> {
  const workspace = await openWorkspace(config, log);
  if (workspace.kind === "served") return use(workspace.operations);
  try {
    return await use(storeOperations(createDesk(config, workspace.database.db, staffInConfig(config), log)));
  } finally {
    await workspace.database.close();
  }
}
