import { z } from "zod";
import type { Json } from "../json/json.ts";
import { duration } from "../runtime/duration.ts";
import type { ToolAttachment, ToolContext, ToolFile, ToolPicture } from "./tool.ts";

const SHORTEST_PAUSE_MS = 100;
const LONGEST_JOB_MS = 30 * 86_400_000;

/** How often a job is polled and for how long, in milliseconds. The same keys in code and in the config. */
export const paceKeys = {
  every: duration.refine((ms) => ms >= SHORTEST_PAUSE_MS, "write 100ms or more").prefault("10s"),
  within: duration.refine((ms) => ms <= LONGEST_JOB_MS, "write 30d or less").prefault("1h"),
};

export const jobShape = z.object({
  id: z.instanceof(Function, { error: "give a function that finds the job's id in the result" }),
  poll: z.instanceof(Function, { error: "give a function that asks how the job is doing" }),
  ...paceKeys,
});

/** What `poll` finds. `markdown` is posted as it is, so pass other people's words through `plain`. */
export type JobStatus =
  | { state: "running" }
  | {
      state: "done";
      markdown?: string;
      /** Posted as a block of code, where there is no `markdown`. */
      text?: string;
      file?: ToolFile;
      picture?: ToolPicture;
      attachments?: ToolAttachment[];
    }
  | { state: "failed"; why: string }
  /** It may still be running, but no later poll could tell. */
  | { state: "given_up"; why: string };

export interface JobDefinition<Output = Json> {
  /** The job's id, from what `run` returned as JSON. Null if the work is already done. */
  id(result: Output): string | number | null;
  /** Asks how the job is doing, and must change nothing. If it throws, it is called again later. */
  poll(id: string, context: ToolContext): JobStatus | Promise<JobStatus>;
  /** The pause between polls. By default `10s`. */
  every?: string;
  /** How long to follow the job. By default `1h`. */
  within?: string;
}
