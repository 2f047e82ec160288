import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import type { Job } from "pg-boss";
import type { Log } from "../core/log.ts";
import type { Queue } from "./queue.ts";

export interface HeldJob {
  conversationId: string;
  /** An earlier attempt threw, or its process died. */
  retried: boolean;
  /** Aborts when a shutdown can wait no longer. */
  signal: AbortSignal;
}

/** Jobs run at least once. */
export type JobHandler = (job: HeldJob) => Promise<void>;

export interface Dispatcher {
  /** Takes no more jobs, and waits for those that it holds. At the deadline it hands them back. */
  drain(deadline: number): Promise<void>;
  /** Resolves once it holds no job and none is due, or at the deadline. */
  idle(deadline: number): Promise<void>;
}

type ConversationJob = Job<{ conversationId: string }>;

const SLOTS = 200;
const POLL_MS = 500;
const TOUCH_MS = 2_000;
const FAULT_PAUSE_MS = 1_000;

/** Fetches for all slots at once: pg-boss's own workers would each query on every notification. */
export function dispatch(queue: Queue, name: string, handle: JobHandler, log: Log): Dispatcher {
  const { boss } = queue;
  const held = new Map<ConversationJob, Promise<void>>();
  const shutdown = new AbortController();
  let fetching: Promise<void> | null = null;
  let wanted = false;
  let draining = false;

  function wake(): void {
    wanted = true;
    fetching ??= fetchWhileWanted();
  }

  async function fetchWhileWanted(): Promise<void> {
    do {
      // The embedded database answers without yielding, and would starve the sockets.
      await nextTurn();
      wanted = false;
      if (draining || held.size >= SLOTS) break;
      try {
        const jobs = await boss.fetch<ConversationJob["data"]>(name, { batchSize: SLOTS - held.size });
        for (const job of jobs) held.set(job, work(job));
      } catch (err) {
        log.warn({ err, queue: name }, "could not fetch jobs");
      }
    } while (wanted);
    fetching = null;
  }

  async function work(job: ConversationJob): Promise<void> {
    const { conversationId } = job.data;
    try {
      // A signal of its own, so that listeners do not pile up on the shared one.
      await handle({
        conversationId,
        retried: job.retryCount > 0,
        signal: AbortSignal.any([shutdown.signal]),
      });
      await boss.complete(name, job);
    } catch (err) {
      if (!shutdown.signal.aborted) {
        log.error({ err, queue: name, conversationId }, "a job failed and will be tried again");
        await sleep(FAULT_PAUSE_MS);
        // If this fails too, the missing heartbeat frees the job.
        await boss.fail(name, job).catch(() => {});
      }
    }
    held.delete(job);
    wake();
  }

  const poll = setInterval(wake, POLL_MS);
  const touch = setInterval(() => {
    if (held.size === 0) return;
    boss.touch(name, [...held.keys()]).catch((err: unknown) => log.warn({ err }, "missed a job heartbeat"));
  }, TOUCH_MS);
  queue.onSignal(name, wake);
  wake();

  async function idle(deadline: number): Promise<void> {
    wake();
    while ((fetching || held.size > 0) && Date.now() < deadline) await sleep(10);
  }

  return {
    idle,
    async drain(deadline) {
      draining = true;
      clearInterval(poll);
      await idle(deadline);
      clearInterval(touch);
      const unfinished = [...held.keys()];
      shutdown.abort(new Error("Deskhand is shutting down."));
      if (unfinished.length > 0) await boss.fail(name, unfinished).catch(() => {});
    },
  };
}
