import { asText, isJsonObject, type Json, type JsonObject } from "../../json/json.ts";
import { messageOf } from "../../runtime/errors.ts";
import { taskIdFor } from "../../store/job-tasks.ts";
import type { StartedJob } from "../../store/records/job.ts";
import { type Call, type Outcome, planOf } from "../../store/records/run.ts";
import { clip } from "../../text/clip.ts";
import { codeSpan, fenced, plain } from "../../text/markdown.ts";
import { mapStrings } from "../../text/secrets.ts";
import { visible } from "../../text/visible.ts";
import { JOB_WORDING } from "../../text/wording/jobs.ts";
import { dataOf, type ToolOutput, textForPeople } from "../../tools/tool.ts";
import { conceal, type Tidying } from "../calls/outcomes.ts";
import { subjectOf } from "../calls/receipt.ts";
import type { Job } from "./job.ts";

const HANDLE_CHARS = 2_000;
const ID_CHARS = 200;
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
  const { args, skill } = planOf(call);
  const say = JOB_WORDING[how.words.language];
  const { output } = outcome;
  const adding = (forModel: string, ...paragraphs: (string | undefined)[]): ToolOutput => ({
    ...output,
    data: dataOf(output),
    text: `${output.text}\n[${forModel}]`,
    markdown: paragraphs.filter(Boolean).join("\n\n"),
  });
  try {
    const found = job.startedBy(raw, args);
    if (!found) return outcome;
    if (JSON.stringify(found.handle).length > HANDLE_CHARS)
      throw new Error(`the job's id is longer than ${HANDLE_CHARS} characters`);
    const handle = mapStrings(found.handle, how.redact);
    const started: StartedJob = {
      ...{ ...found, handle, id: idOf(handle, how, args) },
      ...{ taskId: taskIdFor(call.id), summary: subjectOf(how.words, planOf(call)), skill },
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

/** Masked under its key, which tells an id from a phone's number. */
function idOf(handle: Json, { masker }: Tidying, args: JsonObject): string {
  const masked = masker.data(isJsonObject(handle) ? handle : { jobId: handle }, JSON.stringify(args));
  const [only, ...others] = Object.values(masked as JsonObject);
  return clip(asText(others.length > 0 ? masked : only), ID_CHARS);
}

/** The write and its job's id, in Markdown. */
export function shownOf(job: StartedJob): [summary: string, id: string] {
  return [plain(visible(job.summary)), codeSpan(visible(job.id).replace(/\s+/g, " "))];
}
