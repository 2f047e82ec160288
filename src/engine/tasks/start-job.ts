import { messageOf } from "../../runtime/errors.ts";
import { taskIdFor } from "../../store/jobs.ts";
import { jobIdOf, type StartedJob } from "../../store/records/job.ts";
import { type Call, type Outcome, planOf } from "../../store/records/run.ts";
import { clip } from "../../text/clip.ts";
import { codeSpan, fenced, plain } from "../../text/markdown.ts";
import { mapStrings } from "../../text/secrets.ts";
import { visible } from "../../text/visible.ts";
import { JOB_WORDING } from "../../text/wording/jobs.ts";
import type { Job } from "../../tools/job.ts";
import { dataOf, type ToolOutput, textForPeople } from "../../tools/tool.ts";
import { conceal, type Tidying } from "../calls/outcomes.ts";

const HANDLE_CHARS = 2_000;
const SHOWN_CHARS = 1_000;

/**
 * Adds to a write's outcome the job that it started, and says that it is not done. `raw` is the result before masking,
 * which might hide the job's id. The write has acted, so this never throws.
 */
export function withJob(
  how: Tidying,
  call: Call,
  job: Job | undefined,
  raw: ToolOutput,
  outcome: Outcome,
): Outcome {
  if (!job || outcome.kind !== "success") return outcome;
  const { args, summary, skill } = planOf(call);
  const say = JOB_WORDING[how.words.language];
  const { output } = outcome;
  const adding = (forModel: string, ...paragraphs: (string | undefined)[]): ToolOutput => ({
    ...output,
    data: dataOf(output),
    text: `${output.text}\n[${forModel}]`,
    markdown: paragraphs.filter(Boolean).join("\n\n"),
  });
  try {
    const handle = job.handleIn(raw, args);
    if (handle === undefined) return outcome;
    if (JSON.stringify(handle).length > HANDLE_CHARS)
      throw new Error(`the job's id is longer than ${HANDLE_CHARS} characters`);
    const started: StartedJob = {
      taskId: taskIdFor(call.id),
      handle: mapStrings(handle, how.redact),
      summary,
      skill,
      everyMs: job.every,
      withinMs: job.within,
    };
    const receipt = say.started(...shownOf(started), started.taskId);
    const next = `The job has started and is not done. Task ${started.taskId} follows it, and its result will be posted here by itself. Do not wait for it, check on it or start it again.`;
    return { ...outcome, output: adding(next, output.markdown, receipt), job: started };
  } catch (error) {
    const why = clip(conceal(how, messageOf(error)), SHOWN_CHARS);
    const result = output.markdown ?? fenced(clip(textForPeople(output), SHOWN_CHARS));
    const next = `No task follows this, so nothing more will be posted about it: ${why}`;
    return { ...outcome, output: adding(next, result, say.notFollowed(plain(why))) };
  }
}

/** The write and its job's id, in Markdown. */
export function shownOf(job: StartedJob): [summary: string, id: string] {
  return [plain(visible(job.summary)), codeSpan(visible(jobIdOf(job)).replace(/\s+/g, " "))];
}
