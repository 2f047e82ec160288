import type { Json, JsonObject } from "../../json/json.ts";
import type { StartedJob } from "../../store/records/job.ts";
import type { JobStatus } from "../../tools/job.ts";
import type { ToolContext, ToolOutput } from "../../tools/tool.ts";

export type Polled =
  | Exclude<JobStatus, { state: "done" }>
  /** `fields` are posted by label, in place of the output's text. */
  | { state: "done"; output: ToolOutput; fields?: Record<string, string> };

/** How to follow what a write leaves running elsewhere, whether the config or the tool says so. */
export interface Job {
  /**
   * Undefined if the write left nothing running.
   *
   * @throws when the result should name a job, and does not.
   */
  startedBy(
    output: ToolOutput,
    args: JsonObject,
  ): Pick<StartedJob, "handle" | "everyMs" | "withinMs"> | undefined;
  /** Only reads. @throws when it cannot tell for now, and is then called again. */
  poll(handle: Json, args: JsonObject, context: ToolContext): Promise<Polled>;
}
