import { accountHolderOf } from "../../gate/holder.ts";
import { unlessAborted, withDeadline } from "../../runtime/abort.ts";
import { backoff } from "../../runtime/backoff.ts";
import { reasonOf } from "../../runtime/errors.ts";
import { endJob, type JobTask, pollLater } from "../../store/job-tasks.ts";
import { postNotice } from "../../store/outbox.ts";
import { AS_TYPED, inConversation } from "../../text/composer.ts";
import { plain } from "../../text/markdown.ts";
import { JOB_WORDING } from "../../text/wording/jobs.ts";
import type { Concealing } from "../../tools/conceal.ts";
import { contextOf } from "../../tools/context.ts";
import { isSignInNeeded } from "../../tools/sign-in.ts";
import type { Services } from "../services.ts";
import { toolNamed } from "./configured-job.ts";
import type { Polled } from "./job.ts";
import { type Ended, jobEndOf } from "./job-end.ts";
import { jobOf } from "./job-of.ts";
import { maskAndCut } from "./results.ts";
import { report } from "./tools.ts";

const LONGEST_BACKOFF_MS = 5 * 60_000;
/** A job that ended while the bot was down is worth this many tries, even past its deadline. */
const FEWEST_TRIES = 3;

/** Polls once, and then posts the end or queues the next poll. Nothing here can reach the write's `run`. */
export async function pollJob(services: Services, task: JobTask, shutdown: AbortSignal): Promise<void> {
  const { store, words, language, timezone, redact, masker } = services;
  const { everyMs, withinMs, id } = task.job;
  const say = JOB_WORDING[language];
  const how = {
    language,
    timezone,
    redact,
    masker,
    signal: shutdown,
    spare: JSON.stringify([task.args, id]),
  };
  const leftMs = +deadlineOf(task) - Date.now();
  let polled: Polled;
  try {
    polled = await ask(services, task, shutdown);
  } catch (err) {
    shutdown.throwIfAborted();
    // Without its hint, which is about a call and may say that nothing was changed.
    const why = maskAndCut(reasonOf(err), how);
    services.log.warn({ runId: task.runId, taskId: task.id, why }, "a job could not be polled");
    const failures = task.attempts + 1;
    if (leftMs <= 0 && failures >= FEWEST_TRIES)
      return end(services, task, { state: "given_up", why: say.unheard(words.duration(withinMs), why) }, how);
    if (isSignInNeeded(err)) await tellToSignIn(services, task, err.service);
    const pauseMs = backoff(failures, { firstMs: everyMs, longestMs: LONGEST_BACKOFF_MS, jitter: true });
    return pollLater(store, task, { failures, delayMs: Math.max(everyMs, Math.min(pauseMs, leftMs)) });
  }
  if (polled.state !== "running") return end(services, task, polled, how);
  if (leftMs > 0) return pollLater(store, task, { failures: 0, delayMs: Math.min(everyMs, leftMs) });
  return end(services, task, { state: "given_up", why: say.overdue(words.duration(withinMs)) }, how);
}

function deadlineOf({ createdAt, job }: JobTask): Date {
  return new Date(+createdAt + job.withinMs);
}

/** With the requester's own tools and account. */
async function ask(services: Services, task: JobTask, shutdown: AbortSignal): Promise<Polled> {
  const { words, limits } = services;
  const { user, message, callId, tool, args } = task;
  const needs = { ...services, registry: services.registry.viewFor(await accountHolderOf(services, user)) };
  const overdue = (): Error => new Error(words.limit.toolCall(tool, words.duration(limits.toolCall)));
  return withDeadline(shutdown, limits.toolCall, overdue, (signal) =>
    unlessAborted(signal, async () => {
      // An entry in the config is followed even if its write is gone.
      const job = jobOf(needs, { name: tool }) ?? jobOf(needs, await toolNamed(needs, tool));
      if (!job) return { state: "given_up", why: JOB_WORDING[words.language].notSetUp(tool) };
      const context = contextOf(words, { user, message, skill: task.job.skill || undefined, callId, signal });
      return job.poll(task.job.handle, args, context);
    }),
  );
}

/** Its words are the same each time, so it is posted once. */
async function tellToSignIn(
  { store, words, channel }: Services,
  task: JobTask,
  service: string,
): Promise<void> {
  const composer = inConversation(channel.directory?.composerAt(task.address) ?? AS_TYPED);
  const command = words.instruction("/connections", composer);
  const notice = JOB_WORDING[words.language].signIn(
    task.id,
    plain(service),
    command,
    words.time(deadlineOf(task)),
  );
  await store.db.transaction((tx) => postNotice(tx, store.queue, { ...task, id: task.runId }, notice));
}

async function end(
  { store, words, limits }: Services,
  task: JobTask,
  polled: Ended,
  how: Concealing,
): Promise<void> {
  const { pictures, ...ending } = await jobEndOf(polled, { tool: task.tool, words, limits, how });
  await endJob(store, task, ending, { markdown: report({ ...task, ...ending }, how.language), pictures });
}
