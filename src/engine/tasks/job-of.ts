import { asText } from "../../json/json.ts";
import { plainText } from "../../parts/for-model.ts";
import { type JobDefinition, jobShape } from "../../tools/job.ts";
import { pictureOutput } from "../../tools/output.ts";
import { dataOf, type Tool } from "../../tools/tool.ts";
import { configuredJob, type JobNeeds } from "./configured-job.ts";
import type { Job } from "./job.ts";

/** The config's entry comes before the tool's own. */
export function jobOf(needs: JobNeeds, { name, job }: Pick<Tool, "name" | "job">): Job | undefined {
  return configuredJob(needs, name) ?? (job && ownJob(job));
}

function ownJob(definition: JobDefinition): Job {
  return {
    startedBy(output) {
      const { every: everyMs, within: withinMs } = jobShape.parse(definition);
      const id = definition.id(dataOf(output));
      if (id === undefined || id === "") throw new Error("job.id found no id");
      return id === null ? undefined : { handle: asText(id), everyMs, withinMs };
    },
    async poll(id, _args, context) {
      const status = await definition.poll(asText(id), context);
      // A tool may be plain JavaScript.
      switch (status?.state) {
        case "running":
          return status;
        case "failed":
        case "given_up":
          return { state: status.state, why: asText(status.why) };
        case "done": {
          const { markdown, file, picture, attachments } = status;
          const { pictures, parts = [] } = await pictureOutput(async () => picture, context.signal);
          const text = [markdown ?? status.text, plainText(parts)].filter(Boolean).join("\n\n");
          const isPlain = markdown === undefined && status.text;
          return {
            state: "done",
            output: { text, markdown: isPlain ? undefined : text, file, pictures, attachments },
          };
        }
        default:
          return { state: "given_up", why: 'job.poll must return a state: "running", "done" or "failed".' };
      }
    },
  };
}
