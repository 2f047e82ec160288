import { reasonOf } from "../../runtime/errors.ts";
import type { Db } from "../../store/database.ts";
import { loadUnfinished } from "../../store/load-runs.ts";
import type { Task, TaskEnd } from "../../store/tasks.ts";
import { fenced } from "../../text/markdown.ts";
import { TASK_WORDING } from "../../text/wording/tasks.ts";
import type { Wording } from "../../text/wording/wording.ts";
import { type Concealing, conceal } from "../../tools/conceal.ts";
import { concealFile } from "../../tools/file-output.ts";
import { type ToolOutput, textForPeople } from "../../tools/tool.ts";
import { isToolError } from "../calls/outcomes.ts";
import { isWaiting } from "../next-step.ts";

const RESULT_CHARS = 20_000;

/** A result waits while this holds, since the run must first say that the task has started. */
export async function runIsBusy(db: Db, { conversationId, runId }: Task): Promise<boolean> {
  return (await loadUnfinished(db, conversationId)).some((run) => run.id === runId && !isWaiting(run));
}

/** @throws `ToolError` when its file is too large. */
export async function doneWith(output: ToolOutput, how: Concealing): Promise<TaskEnd> {
  return {
    state: "done",
    text: fitted(output.text, how),
    markdown:
      output.markdown === undefined
        ? fenced(fitted(textForPeople(output), how))
        : fitted(output.markdown, how),
    file: output.file && (await concealFile(output.file, how)),
  };
}

export function whyFailed(error: unknown, words: Wording, how: Concealing): string {
  return fitted(isToolError(error) ? words.join(error.message, error.hint ?? "") : reasonOf(error), how);
}

/** Masks more than it keeps, so that the cut leaves no half of a number readable. */
export function fitted(text: string, how: Concealing): string {
  const masked = conceal(text.slice(0, 5 * RESULT_CHARS), how);
  if (masked.length <= RESULT_CHARS) return masked;
  return `${masked.slice(0, RESULT_CHARS).toWellFormed()}\n\n${TASK_WORDING[how.language].cut(RESULT_CHARS)}`;
}
