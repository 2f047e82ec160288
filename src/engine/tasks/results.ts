import { reasonOf } from "../../runtime/errors.ts";
import type { TaskEnd } from "../../store/tasks.ts";
import { fenced } from "../../text/markdown.ts";
import { TASK_WORDING } from "../../text/wording/tasks.ts";
import type { Wording } from "../../text/wording/wording.ts";
import { type Concealing, conceal } from "../../tools/conceal.ts";
import { concealFile } from "../../tools/file-output.ts";
import { type ToolOutput, textForPeople } from "../../tools/tool.ts";
import { isToolError } from "../calls/outcomes.ts";

const RESULT_CHARS = 20_000;
/** More than is kept, so that the cut leaves no half of a number readable. */
export const MASKED_CHARS = 5 * RESULT_CHARS;

/** @throws `ToolError` when its file is too large. */
export async function doneWith(output: ToolOutput, how: Concealing): Promise<TaskEnd> {
  return {
    state: "done",
    text: maskAndCut(output.text, how),
    markdown:
      output.markdown === undefined
        ? fenced(maskAndCut(textForPeople(output), how))
        : maskAndCut(output.markdown, how),
    file: output.file && (await concealFile(output.file, how)),
  };
}

export function whyFailed(error: unknown, words: Wording, how: Concealing): string {
  return maskAndCut(isToolError(error) ? words.join(error.message, error.hint ?? "") : reasonOf(error), how);
}

export function maskAndCut(text: string, how: Concealing): string {
  const masked = conceal(text.slice(0, MASKED_CHARS), how);
  if (masked.length <= RESULT_CHARS) return masked;
  return `${masked.slice(0, RESULT_CHARS).toWellFormed()}\n\n${TASK_WORDING[how.language].cut(RESULT_CHARS)}`;
}
