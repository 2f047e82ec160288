import type { Channel } from "../channel-api/channel.ts";
import { advance } from "../engine/advance.ts";
import { workOnTask } from "../engine/tasks/tasks.ts";
import { deliver } from "../outbox/deliver.ts";
import type { ShutdownDeadlines } from "../runtime/shutdown.ts";
import { urgently } from "../store/database.ts";
import { dispatch, type Worker } from "../store/dispatcher.ts";
import { chooseJobs, OWNABLE } from "../store/ownership.ts";
import { type JobKind, queueName } from "../store/queue.ts";
import { type OnTimer, type TimerKind, timerWorker } from "../store/timers.ts";
import type { Duties } from "./duties.ts";
import type { Built } from "./services.ts";

const LAST_DELIVERIES_MS = 3_000;

/** Returns a function that lets runs finish, and then sends what they posted. */
export function startWorkers(
  { shared, tasks }: Built,
  channels: readonly Channel[],
  { workerId, work, upkeep }: Duties,
  /** Only a server keeps timers. */
  timers: Record<TimerKind, OnTimer> | null,
): (by: ShutdownDeadlines) => Promise<void> {
  const { db, queue } = shared.store;
  const workers = channels.flatMap((channel) => {
    const { name } = channel;
    const services = { ...shared, channel };
    const ahead = { ...services, store: { db: urgently(db), queue } };
    const worker = (kind: JobKind, handle: Worker["handle"], among = work): Worker => {
      const choose =
        workerId && OWNABLE.includes(name)
          ? chooseJobs(queue.dispatching.db, kind, queueName(kind, name), workerId, among)
          : undefined;
      return { kind, channel: name, handle, choose };
    };
    return [
      worker("advance", (job) => advance(job.urgent ? ahead : services, job)),
      worker("task", (job) => workOnTask(services, tasks, job)),
      worker("deliver", (job) => deliver(job.urgent ? ahead : services, job), upkeep),
    ];
  });
  const drain = dispatch(queue, timers ? [...workers, timerWorker(timers)] : workers, shared.log);
  return async (by) => {
    await drain(["advance", "task", "timer"], by.runs);
    await drain(["deliver"], Math.min(Date.now() + LAST_DELIVERIES_MS, by.deliveries));
  };
}
