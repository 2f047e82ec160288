import { isJsonObject, type Json } from "../../json/json.ts";
import type { Job, Polled } from "../../tools/job.ts";
import { type Connection, readFrom } from "./call.ts";
import type { Ask } from "./pages.ts";
import { readResult } from "./result.ts";

const EVERY_MS = 5_000;
const WITHIN_MS = 3_600_000;

/** Follows a write that `asTask` sent, as the 2025-11-25 revision has it. */
export function taskJob(connection: () => Connection): Job {
  return {
    every: EVERY_MS,
    within: WITHIN_MS,
    handleIn: ({ data }) => (isJsonObject(data) ? data.mcpTaskId : undefined),
    poll: (taskId, _args, context) =>
      readFrom(connection(), context, (ask) => poll(connection(), ask, taskId)),
  };
}

async function poll(connection: Connection, ask: Ask, taskId: Json): Promise<Polled> {
  const { status, statusMessage } = await ask("tasks/get", { taskId });
  const failure = (why: string): Polled => ({ state: "failed", why: connection.hideSecrets(why) });
  if (status === "working") return { state: "running" };
  const said = failure(typeof statusMessage === "string" ? statusMessage : `${status}`);
  if (status === "cancelled") return said;
  // One that wants input puts its question now. Nobody is there to answer, so it is refused and the task can end.
  const result = await ask("tasks/result", { taskId }).catch((error: unknown) => {
    // A task that has failed may have left an error in place of a result.
    if (status !== "failed") throw error;
  });
  if (!result) return said;
  const { output, failed } = readResult(result);
  return failed || status === "failed" ? failure(output.text) : { state: "done", output };
}
