import { isJsonObject } from "../../json/json.ts";
import type { Effect } from "../../tools/tool.ts";
import type { Ask } from "./pages.ts";

/** The result must outlast the last poll, also one that a restart has delayed. */
const KEEP_MS = 86_400_000;

/** Sends a call as a task. A read waits for its result, and a write returns the id for `taskJob` to poll. */
export function asTask(ask: Ask, effect: Effect): Ask {
  return async (method, params) => {
    const result = await ask(method, { ...params, task: { ttl: KEEP_MS } });
    const taskId = isJsonObject(result.task) ? result.task.taskId : undefined;
    if (taskId === undefined) return result;
    return effect === "read" ? ask("tasks/result", { taskId }) : { structuredContent: { mcpTaskId: taskId } };
  };
}
