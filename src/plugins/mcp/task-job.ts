import { INVALID_PARAMS } from "@modelcontextprotocol/client";
import { asText, isJsonObject } from "../../json/json.ts";
import type { JobDefinition, JobStatus } from "../../tools/job.ts";
import { textForPeople } from "../../tools/tool.ts";
import { type Connection, readFrom } from "./call.ts";
import { faultOf } from "./fault.ts";
import type { Ask } from "./pages.ts";
import { readResult } from "./result.ts";

/** Follows a write that `asTask` sent, as the 2025-11-25 revision has it. */
export function taskJob(connection: () => Connection): JobDefinition {
  return {
    every: "5s",
    within: "1h",
    id: (result) =>
      isJsonObject(result) && result.mcpTaskId !== undefined ? asText(result.mcpTaskId) : null,
    poll: (taskId, context) => readFrom(connection(), context, (ask) => poll(connection(), ask, taskId)),
  };
}

async function poll(connection: Connection, ask: Ask, taskId: string): Promise<JobStatus> {
  let task: Awaited<ReturnType<Ask>>;
  try {
    task = await ask("tasks/get", { taskId });
  } catch (error) {
    const fault = faultOf(error);
    // How a server says that it knows no such task.
    if (fault.facts.code === INVALID_PARAMS) return { state: "given_up", why: connection.describe(fault) };
    throw error;
  }
  const { status, statusMessage } = task;
  const failure = (why: string): JobStatus => ({ state: "failed", why: connection.hideSecrets(why) });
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
  if (failed || status === "failed") return failure(output.text);
  return { state: "done", text: textForPeople(output), attachments: output.attachments };
}
