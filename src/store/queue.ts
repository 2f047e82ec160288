import { type SQL, sql } from "drizzle-orm";
import { PgBoss } from "pg-boss";
import type { Log } from "../runtime/log.ts";
import { afterCommit, type Database, type Db } from "./database.ts";
import { OWNABLE } from "./ownership.ts";
import { type Driver, driverOf } from "./prepared.ts";

/** A job carries no work of its own. It says "look at the rows of this conversation", or of this task or timer. */
export type JobKind = "advance" | "deliver" | "task" | "timer";

export interface ConversationRef {
  channel: string;
  conversationId: string;
}

type Subject = ConversationRef | { channel: string; taskId: string } | { channel: string; timerId: string };

export interface Queue extends Pick<Database, "isBusy"> {
  boss: PgBoss;
  channels: readonly string[];
  /** The options with which to take and complete jobs. */
  dispatching: { db: Driver };
  /** About how many jobs are due in each queue. The dispatcher corrects it every second. */
  waiting: Map<string, number>;
  /** How many messages wait in memory to be stored. The inbox counts them. */
  arriving: number;
  /**
   * Adds a job in the caller's transaction, to start after a delay in milliseconds, or ahead of all that is not
   * urgent. One conversation's jobs of one kind never overlap.
   */
  enqueue(tx: Db, kind: JobKind, subject: Subject, when?: number | "urgent"): Promise<void>;
  /** pg-boss's insert of a new message's job, to ride in a larger statement. `from` has a `conversation_id`. */
  insertion(channel: string, from: SQL): Promise<SQL>;
  /** Wakes whoever can take a job that has just been committed. `enqueue` does this by itself. */
  announce(kind: JobKind, channel: string, urgent?: boolean): Promise<void>;
  /** Tells every replica, when the caller's transaction commits. */
  signal(tx: Db, name: string): Promise<void>;
  /** One listener for each name. A queue's name signals its new jobs. Returns a function that removes it. */
  onSignal(name: string, listener: (urgent: boolean) => void): () => void;
  close(): Promise<void>;
}

/** The database, with the queue that shares its transactions. */
export interface Store {
  db: Db;
  queue: Queue;
}

/** None is above zero, since those are the ids of owners. */
export const PRIORITY = { urgent: 0, underWay: -1, newMessage: -2 };

/** Timers share one queue, which every server takes from. */
export const ANY_CHANNEL = "all";

const JOB_KINDS: readonly JobKind[] = ["advance", "deliver", "task"];
const WAKE = "deskhand_wake";
/** A job with a longer delay is left for the dispatcher to find. */
const TIMED_MS = 10_000;

/** Each channel has its own queues, so a process takes only jobs that it can answer. */
export function queueName(kind: JobKind, channel: string): string {
  return `${kind}-${channel}`;
}

export async function openQueue(database: Database, channels: readonly string[], log: Log): Promise<Queue> {
  const boss = await startBoss(database, channels, log);
  const waiting = new Map<string, number>();
  const listeners = new Map<string, (urgent: boolean) => void>();
  const listening = await boss.getDb().listen?.(
    WAKE,
    (name) => listeners.get(name)?.(true),
    () => {},
  );

  async function announce(kind: JobKind, channel: string, urgent = false): Promise<void> {
    const name = queueName(kind, channel);
    waiting.set(name, (waiting.get(name) ?? 0) + 1);
    listeners.get(name)?.(urgent);
    // Commits that notify wait for each other, so others are told apart from the job's commit, and only at need.
    if (!database.exclusive && (!listeners.has(name) || OWNABLE.includes(channel)))
      await signal(database.jobs, name).catch(() => {});
  }

  return {
    ...{ boss, channels, waiting, arriving: 0, announce, signal, isBusy: database.isBusy },
    dispatching: { db: driverOf(database.jobs) },
    async enqueue(tx, kind, subject, when = 0) {
      const name = queueName(kind, subject.channel);
      const id = idOf(subject);
      const [urgent, delayMs] = when === "urgent" ? [true, 0] : [false, when];
      const priority = urgent ? PRIORITY.urgent : PRIORITY.underWay;
      const options = { singletonKey: id, priority, db: driverOf(tx) };
      // It cannot pass its conversation's earlier jobs, so they become urgent too.
      if (urgent) await boss.update(name, undefined, { ...options, match: "all" });
      await boss.send(name, null, { ...options, startAfter: delayMs / 1000 });
      const wake = (): void => void announce(kind, subject.channel, urgent);
      if (delayMs === 0) afterCommit(tx, wake);
      else if (delayMs < TIMED_MS) afterCommit(tx, () => setTimeout(wake, delayMs).unref());
    },
    async insertion(channel, from) {
      const texts: string[] = [];
      const db = { executeSql: async (text: string) => ({ rows: [], noted: texts.push(text) }) };
      await boss.insert(queueName("advance", channel), [], { db });
      // Its one parameter is the list of jobs.
      const [before, after] = texts.join().split("$1").map(sql.raw);
      return sql`${before}(select json_agg(json_build_object('priority', ${PRIORITY.newMessage}::int,
        'singletonKey', conversation_id)) from ${from})${after}`;
    },
    onSignal(name, listener) {
      listeners.set(name, listener);
      return () => listeners.delete(name);
    },
    async close() {
      await listening?.close();
      await boss.stop({ graceful: false });
    },
  };
}

function idOf(subject: Subject): string {
  if ("conversationId" in subject) return subject.conversationId;
  return "taskId" in subject ? subject.taskId : subject.timerId;
}

async function startBoss(database: Database, channels: readonly string[], log: Log): Promise<PgBoss> {
  const boss = new PgBoss({
    ...database.queueOptions,
    schedule: false,
    registerInstance: false,
    openTelemetry: { enabled: false },
    // A pass costs ten queries, so the dispatcher asks for one when it sees that a heartbeat has lapsed.
    superviseIntervalSeconds: 3_600,
    monitorIntervalSeconds: 1,
    flowIntervalSeconds: 3_600,
  });
  boss.on("error", (err) => log.warn({ err }, "the queue had an error"));
  await boss.start();
  const ofChannels = channels.flatMap((channel) => JOB_KINDS.map((kind) => queueName(kind, channel)));
  for (const name of [...ofChannels, queueName("timer", ANY_CHANNEL)]) {
    await boss.createQueue(name, {
      policy: "key_strict_fifo",
      heartbeatSeconds: 10,
      // A job that failed for good would block its conversation for ever, and one that lapsed would strand it.
      retryLimit: 1_000_000,
      retentionSeconds: 365 * 86_400,
      expireInSeconds: 12 * 3_600,
    });
    if (!database.exclusive) continue;
    // Whoever held these is dead, so there is no need to wait for their heartbeats to lapse.
    const { rows } = await database.db.execute<{ id: string }>(
      sql`select id from pgboss.job where name = ${name} and state = 'active'`,
    );
    const ids = rows.map(({ id }) => id);
    if (ids.length > 0) await boss.fail(name, ids);
  }
  return boss;
}

async function signal(tx: Db, name: string): Promise<void> {
  await tx.execute(sql`select pg_notify(${WAKE}, ${name})`);
}
