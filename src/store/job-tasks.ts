import { createHash } from "node:crypto";
import { eq } from "drizzle-orm";
import type { Picture } from "../parts/picture.ts";
import { appendAudit } from "./audit/append.ts";
import type { Db } from "./database.ts";
import type { RunRef } from "./messages.ts";
import { ID_LENGTH, ID_LETTERS } from "./packing.ts";
import { driverOf } from "./prepared.ts";
import { type Queue, queueName, type Store } from "./queue.ts";
import type { StartedJob } from "./records/job.ts";
import { tasks, type writes } from "./schema.ts";
import { endTask, postResult, type Task, type TaskEnd } from "./tasks.ts";

/** A task that follows a write's job. */
export type JobTask = Task & { job: StartedJob };

/** The same for every attempt at a write, so that the receipt is right whichever of their results is stored. */
export function taskIdFor(callId: string): string {
  const bytes = createHash("sha256").update(callId).digest().subarray(0, ID_LENGTH);
  return Array.from(bytes, (byte) => ID_LETTERS[byte % ID_LETTERS.length]).join("");
}

/** Call it in the commit that stores the write's result. No limit applies, since the job is running already. */
export async function followJob(
  tx: Db,
  queue: Queue,
  run: RunRef,
  { callId, userId, tool, args }: typeof writes.$inferSelect,
  job: StartedJob,
): Promise<void> {
  const { taskId, skill, everyMs } = job;
  await tx.insert(tasks).values({ id: taskId, callId, runId: run.id, userId, skill, tool, args, job });
  await queue.enqueue(tx, "task", { channel: run.channel, taskId }, everyMs);
}

/** Queues the next poll, unless a worker that died before completing its own has done so already. */
export function pollLater(
  { db, queue }: Store,
  { id, channel }: JobTask,
  { failures, delayMs }: { failures: number; delayMs: number },
): Promise<void> {
  return db.transaction(async (tx) => {
    await tx.update(tasks).set({ attempts: failures }).where(eq(tasks.id, id));
    const queued = await queue.boss.findJobs(queueName("task", channel), {
      key: id,
      queued: true,
      db: driverOf(tx),
    });
    if (queued.length === 0) await queue.enqueue(tx, "task", { channel, taskId: id }, delayMs);
  });
}

/** Ends, posts and audits in one commit, unless another worker has. */
export function endJob(
  { db, queue }: Store,
  task: JobTask,
  end: TaskEnd,
  message: { markdown: string; pictures: Picture[] },
): Promise<void> {
  const { id, runId, callId, tool } = task;
  return db.transaction(async (tx) => {
    if (!(await endTask(tx, id, end))) return;
    await postResult({ db: tx, queue }, { ...task, fileName: end.file?.name ?? null }, message);
    const said = end.state === "done" ? { result: end.text } : { why: end.text };
    const details = { task: id, job: task.job.id, outcome: end.state, ...said, file: end.file?.name };
    await appendAudit(tx, [{ event: "job", actor: null, runId, callId, tool, details }]);
  });
}
