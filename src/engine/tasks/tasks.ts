import { setTimeout as sleep } from "node:timers/promises";
import type { People } from "../../gate/people.ts";
import { unlessAborted, withDeadline } from "../../runtime/abort.ts";
import { reasonOf } from "../../runtime/errors.ts";
import type { Log } from "../../runtime/log.ts";
import type { HeldJob } from "../../store/dispatcher.ts";
import { loadUnfinished } from "../../store/load-runs.ts";
import type { Store } from "../../store/queue.ts";
import {
  countAttempt,
  endTask,
  loadTask,
  postResult,
  startTask,
  type Task,
  type TaskEnd,
} from "../../store/tasks.ts";
import { fenced, plain } from "../../text/markdown.ts";
import type { Masker } from "../../text/masking.ts";
import type { Redact } from "../../text/secrets.ts";
import { TASK_WORDING } from "../../text/wording/tasks.ts";
import type { Wording } from "../../text/wording/wording.ts";
import { type Concealing, conceal } from "../../tools/conceal.ts";
import { contextOf } from "../../tools/context.ts";
import { concealFile } from "../../tools/file-output.ts";
import type { Tool } from "../../tools/tool.ts";
import { isToolError } from "../calls/outcomes.ts";
import { isWaiting } from "../next-step.ts";
import { report, type TaskAccess, withTaskTools } from "./tools.ts";

interface Needs {
  store: Store;
  words: Wording;
  log: Log;
  redact: Redact;
  masker: Masker;
  people: Pick<People, "identitiesOf" | "isAmong">;
}

export interface Tasks {
  /** As `withTaskTools`, and keeps the background tools for `work`. */
  wrap(tools: Tool[]): Tool[];
  /** Runs a task of a tool that was wrapped, and posts its result. */
  work(job: HeldJob): Promise<void>;
}

const TIME_LIMIT_MS = 30 * 60_000;
const RUNNING_A_PERSON = 3;
const MAX_ATTEMPTS = 3;
const RESULT_CHARS = 20_000;
const RUN_POLL_MS = 250;

export function createTasks(needs: Needs): Tasks {
  const background = new Map<string, Tool>();
  return {
    wrap(tools) {
      for (const tool of tools) if (tool.background) background.set(tool.name, tool);
      return withTaskTools(tools, accessTo(needs), needs.words.language);
    },
    async work({ id, signal }) {
      const { db } = needs.store;
      let task = await loadTask(db, id);
      if (task?.state === "running") {
        await endTask(db, id, await attempt(needs, task, background.get(task.tool), signal));
        task = await loadTask(db, id);
      }
      if (!task || task.posted) return;
      // The run must first say that the task has started.
      while (await runIsBusy(needs, task)) await sleep(RUN_POLL_MS, undefined, { signal });
      await postResult(needs.store, task, report(task, needs.words.language));
    },
  };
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

async function runIsBusy({ store }: Needs, { conversationId, runId }: Task): Promise<boolean> {
  return (await loadUnfinished(store.db, conversationId)).some((run) => run.id === runId && !isWaiting(run));
}

/** @throws at shutdown, which is not the task's failure. */
async function attempt(
  needs: Needs,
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
  const overdue = new Error(words.timedOut(needs.words.duration(limitMs)));
  try {
    return await withDeadline(
      shutdown,
      limitMs,
      () => overdue,
      (signal) => unlessAborted(signal, () => perform(task, tool, { ...how, signal })),
    );
  } catch (err) {
    if (shutdown.aborted) {
      await countAttempt(store.db, task.id, -1);
      throw err;
    }
    if (err !== overdue && !isToolError(err)) log.error({ err }, "a tool threw");
    return failed(
      fitted(isToolError(err) ? needs.words.join(err.message, err.hint ?? "") : reasonOf(err), how),
    );
  }
}

async function perform(
  { callId, user, message, skill, args }: Task,
  tool: Tool,
  how: Concealing,
): Promise<TaskEnd> {
  const output = await tool.run(
    args,
    contextOf(how, { user, message, skill: skill ?? undefined, callId, signal: how.signal }),
  );
  const text = fitted(output.text, how);
  return {
    state: "done",
    text,
    markdown: output.markdown === undefined ? fenced(text) : fitted(output.markdown, how),
    file: output.file && (await concealFile(output.file, how)),
  };
}

/** Masks more than it keeps, so that the cut leaves no half of a number readable. */
function fitted(text: string, how: Concealing): string {
  const masked = conceal(text.slice(0, 5 * RESULT_CHARS), how);
  if (masked.length <= RESULT_CHARS) return masked;
  return `${masked.slice(0, RESULT_CHARS).toWellFormed()}\n\n${TASK_WORDING[how.language].cut(RESULT_CHARS)}`;
}
