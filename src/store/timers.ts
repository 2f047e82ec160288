import type { Db } from "./database.ts";
import type { Worker } from "./dispatcher.ts";
import { ANY_CHANNEL, type Queue } from "./queue.ts";

// A timer is a delayed job that names one row. It rings at least once, and cannot be taken back, so its handler reads
// the row and does only what is due. One row's timers never overlap.

export type TimerKind = "schedule" | "firing";

/** After a throw it is called again, so it must store a fault that will not pass. */
export type OnTimer = (id: string) => Promise<void>;

export function setTimer(tx: Db, queue: Queue, kind: TimerKind, id: string, delayMs: number): Promise<void> {
  return queue.enqueue(tx, "timer", { channel: ANY_CHANNEL, timerId: `${kind} ${id}` }, Math.max(0, delayMs));
}

export function timerWorker(handlers: Record<TimerKind, OnTimer>): Worker {
  return {
    kind: "timer",
    channel: ANY_CHANNEL,
    handle(job) {
      const [kind, id] = job.id.split(" ") as [TimerKind, string];
      return handlers[kind](id);
    },
  };
}
