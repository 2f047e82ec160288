import { z } from "zod";
import { asText } from "../json/json.ts";
import { plainText } from "../parts/for-model.ts";
import { type Job, paceKeys } from "./job.ts";
import { pictureOutput } from "./output.ts";
import { dataOf, type ToolContext, type ToolFile, type ToolPicture } from "./tool.ts";

export const jobShape = z.object({
  id: z.instanceof(Function, { error: "give a function that finds the job's id in the result" }),
  poll: z.instanceof(Function, { error: "give a function that asks how the job is doing" }),
  ...paceKeys,
});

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
          const { pictures, parts = [] } = await pictureOutput(async () => picture, context.signal);
          const text = [markdown, plainText(parts)].filter(Boolean).join("\n\n");
          return { state: "done", output: { text, markdown: text, file, pictures } };
        }
        default:
          return { state: "given_up", why: 'job.poll must return a state: "running", "done" or "failed".' };
      }
    },
  };
}
