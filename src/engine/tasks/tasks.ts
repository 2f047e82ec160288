import { setTimeout as sleep } from "node:timers/promises";
import { unlessAborted, withDeadline } from "../../runtime/abort.ts";
import type { Db } from "../../store/database.ts";
import type { HeldJob } from "../../store/dispatcher.ts";
import { pollLater } from "../../store/job-tasks.ts";
import { loadUnfinished } from "../../store/load-runs.ts";
import {
  countAttempt,
  endTask,
  loadTask,
  postResult,
  startTask,
  type Task,
  type TaskEnd,
} from "../../store/tasks.ts";
import { addOtherTokens } from "../../store/token-use.ts";
import { plain } from "../../text/markdown.ts";
import { TASK_WORDING } from "../../text/wording/tasks.ts";
import type { Concealing } from "../../tools/conceal.ts";
import { contextOf } from "../../tools/context.ts";
import type { Tool } from "../../tools/tool.ts";
import { isToolError } from "../calls/outcomes.ts";
import { isWaiting } from "../next-step.ts";
import type { Services } from "../services.ts";
import { atExpenseOf } from "../spending.ts";
import { pollJob } from "./poll-job.ts";
import { doneWith, whyFailed } from "./results.ts";
import { report, type TaskAccess, withTaskTools } from "./tools.ts";

type Needs = Pick<Services, "store" | "people" | "words">;

export interface Tasks {
  /** As `withTaskTools`, and keeps the background tools. */
  wrap(tools: Tool[]): Tool[];
  /** By name, as they were before they were wrapped. */
  background: ReadonlyMap<string, Tool>;
}

const TIME_LIMIT_MS = 30 * 60_000;
const RUNNING_A_PERSON = 3;
const MAX_ATTEMPTS = 3;
const RUN_POLL_MS = 250;

export function createTasks(needs: Needs): Tasks {
  const background = new Map<string, Tool>();
  return {
    wrap(tools) {
      for (const tool of tools) if (tool.background) background.set(tool.name, tool);
      return withTaskTools(tools, accessTo(needs), needs.words.language);
    },
    background,
  };
}

/** Runs a background tool's task, or polls a write's job, and posts its result. */
export async function workOnTask(
  services: Services,
  { background }: Tasks,
  { id, signal }: HeldJob,
): Promise<void> {
  const { store, language } = services;
  const { db } = store;
  let task = await loadTask(db, id);
  if (task?.state === "running" && task.job) {
    const followed = { ...task, job: task.job };
    return (await runIsBusy(db, task))
      ? pollLater(store, followed, { failures: task.attempts, delayMs: task.job.everyMs })
      : pollJob(services, followed, signal);
  }
  if (task?.state === "running") {
    await endTask(db, id, await attempt(services, task, background.get(task.tool), signal));
    task = await loadTask(db, id);
  }
  if (!task || task.posted) return;
  while (await runIsBusy(db, task)) await sleep(RUN_POLL_MS, undefined, { signal });
  await postResult(store, task, { markdown: report(task, language) });
}

/** A result waits while this holds, since the run must first say that the task has started. */
async function runIsBusy(db: Db, { conversationId, runId }: Task): Promise<boolean> {
  return (await loadUnfinished(db, conversationId)).some((run) => run.id === runId && !isWaiting(run));
}

function accessTo({ store, people }: Needs): TaskAccess {
  return {
    start: (task) =>
      startTask(store, task, { identities: people.identitiesOf(task.userId), most: RUNNING_A_PERSON }),
    async find(id, userId) {
      const task = await loadTask(store.db, id);
      return task && people.isAmong(userId, [task.userId]) ? task : null;
    },
  };
}

/** @throws at shutdown, which is not the task's failure. */
async function attempt(
  needs: Services,
  task: Task,
  tool: Tool | undefined,
  shutdown: AbortSignal,
): Promise<TaskEnd> {
  const { store, redact, masker } = needs;
  const { language, timezone } = needs.words;
  const words = TASK_WORDING[language];
  const log = needs.log.child({ runId: task.runId, taskId: task.id, tool: task.tool });
  const failed = (why: string): TaskEnd => {
    log.warn({ why }, "a task failed");
    return { state: "failed", text: why, markdown: plain(why) };
  };
  if (tool?.effect !== "read") return failed(words.toolGone(task.tool));
  if (task.attempts >= MAX_ATTEMPTS) return failed(words.keptDying(task.attempts));

  await countAttempt(store.db, task.id, 1);
  const limitMs = tool.timeoutMs ?? TIME_LIMIT_MS;
  const how = { language, timezone, redact, masker, signal: shutdown, spare: JSON.stringify(task.args) };
  const payer = { user: task.user, spend: addOtherTokens.bind(null, store.db, task.runId) };
  const overdue = new Error(words.timedOut(needs.words.duration(limitMs)));
  try {
    return await withDeadline(
      shutdown,
      limitMs,
      () => overdue,
      (signal) =>
        unlessAborted(signal, () => atExpenseOf(payer, () => perform(task, tool, { ...how, signal }))),
    );
  } catch (err) {
    if (shutdown.aborted) {
      await countAttempt(store.db, task.id, -1);
      throw err;
    }
    if (err !== overdue && !isToolError(err)) log.error({ err }, "a tool threw");
    return failed(whyFailed(err, needs.words, how));
  }
}

async function perform(
  { callId, user, message, skill, args }: Task,
  tool: Tool,
  how: Concealing,
): Promise<TaskEnd> {
  const context = contextOf(how, { user, message, skill: skill ?? undefined, callId, signal: how.signal });
  return doneWith(await tool.run(args, context), how);
}
