import { z } from "zod";
import { asText, type Json, type JsonObject } from "../json/json.ts";
import { duration } from "../runtime/duration.ts";
import { pictureOutput } from "./output.ts";
import { dataOf, type ToolContext, type ToolFile, type ToolOutput, type ToolPicture } from "./tool.ts";

const SHORTEST_PAUSE_MS = 100;
const LONGEST_JOB_MS = 30 * 86_400_000;

/** How often a job is polled and for how long, in milliseconds. The same keys in code and in the config. */
export const paceKeys = {
  every: duration.refine((ms) => ms >= SHORTEST_PAUSE_MS, "write 100ms or more").prefault("10s"),
  within: duration.refine((ms) => ms <= LONGEST_JOB_MS, "write 30d or less").prefault("1h"),
};

export const USUAL_PACE: Pick<Job, "every" | "within"> = z.object(paceKeys).parse({});

export const jobShape = z.object({
  id: z.instanceof(Function, { error: "give a function that finds the job's id in the result" }),
  poll: z.instanceof(Function, { error: "give a function that asks how the job is doing" }),
  ...paceKeys,
});

export type Polled =
  | { state: "running" }
  | { state: "done"; output: ToolOutput }
  | { state: "failed"; why: string }
  /** It may still be running, but no later poll could tell. */
  | { state: "given_up"; why: string };

/** How to follow what a write leaves running elsewhere. */
export interface Job {
  every: number;
  within: number;
  /**
   * All that `poll` needs to find the job, such as its id. Undefined if the write left nothing running.
   *
   * @throws when the result should name a job, and does not.
   */
  handleIn(output: ToolOutput, args: JsonObject): Json | undefined;
  /** Only reads. @throws when it cannot tell for now, and is then called again. */
  poll(handle: Json, args: JsonObject, context: ToolContext): Promise<Polled>;
}

/** What `poll` finds. `markdown` is posted as it is, so pass other people's words through `plain`. */
export type JobStatus =
  | { state: "running" }
  | { state: "done"; markdown?: string; file?: ToolFile; picture?: ToolPicture }
  | { state: "failed"; why: string };

export interface JobDefinition<Output> {
  /** The job's id, from what `run` returned as JSON. Null if the work is already done. */
  id(result: Output): string | number | null;
  /** Asks how the job is doing, and must change nothing. If it throws, it is called again later. */
  poll(id: string, context: ToolContext): JobStatus | Promise<JobStatus>;
  /** The pause between polls. By default `10s`. */
  every?: string;
  /** How long to follow the job. By default `1h`. */
  within?: string;
}

export function definedJob<Output>(definition: JobDefinition<Output>): Job {
  const { every, within } = jobShape.parse(definition);
  return {
    every,
    within,
    handleIn(output) {
      const id = definition.id(dataOf(output) as Output);
      if (id === undefined || id === "") throw new Error("job.id found no id");
      return id === null ? undefined : asText(id);
    },
    async poll(id, _args, context) {
      const status = await definition.poll(asText(id), context);
      // A tool may be plain JavaScript.
      switch (status?.state) {
        case "running":
          return status;
        case "failed":
          return { state: "failed", why: asText(status.why) };
        case "done": {
          const { markdown = "", file, picture } = status;
          const drawn = await pictureOutput(async () => picture, context.signal);
          return { state: "done", output: { text: markdown, markdown, file, ...drawn } };
        }
        default:
          return { state: "given_up", why: 'job.poll must return a state: "running", "done" or "failed".' };
      }
    },
  };
}
