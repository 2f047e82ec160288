import { z } from "zod";
import type { startTask, Task } from "../../store/tasks.ts";
import type { Language } from "../../text/language.ts";
import { JOB_WORDING } from "../../text/wording/jobs.ts";
import { TASK_WORDING } from "../../text/wording/tasks.ts";
import { defineTool } from "../../tools/define-tool.ts";
import { type Tool, ToolError } from "../../tools/tool.ts";
import { shownOf } from "./start-job.ts";

/** What the tools need when they run. Defining them uses none of it. */
export interface TaskAccess {
  start(task: Parameters<typeof startTask>[1]): ReturnType<typeof startTask>;
  /** Null unless this person started it. */
  find(id: string, userId: string): Promise<Task | null>;
}

/** Replaces each background tool with one that starts it, and adds `task_status`. */
export function withTaskTools(tools: readonly Tool[], tasks: TaskAccess, language: Language): Tool[] {
  const wrapped = tools.map((tool) => (tool.background ? starterOf(tool, tasks, language) : tool));
  return [...wrapped, taskStatus(tasks, language)];
}

function starterOf(tool: Tool, tasks: TaskAccess, language: Language): Tool {
  const words = TASK_WORDING[language];
  return {
    ...tool,
    description: `${tool.description} It runs in the background, and returns a task id at once.`,
    background: false,
    startsTask: true,
    timeoutMs: undefined,
    async run(args, { callId, user, skill = null }) {
      const started = await tasks.start({ callId, userId: user.id, skill, tool: tool.name, args });
      if ("running" in started) throw new ToolError(words.tooMany(started.running), words.tooManyHint);
      const next = "Give the user the task id. The result will be posted here by itself; do not wait for it.";
      const data = { taskId: started.id, state: "running" };
      return { text: JSON.stringify({ ...data, next }), data, markdown: words.started(started.id) };
    },
  };
}

function taskStatus(tasks: TaskAccess, language: Language): Tool {
  const words = TASK_WORDING[language];
  return defineTool({
    name: "task_status",
    description:
      "Tell whether a background task that this user started is running, done, failed or given up, and give its result.",
    input: z.object({
      taskId: z
        .string()
        .trim()
        .regex(/^[\w-]{1,64}$/, "give the id that the task was started with"),
    }),
    effect: "read",
    async run({ taskId }, { user }) {
      const task = await tasks.find(taskId.toUpperCase(), user.id);
      if (!task) throw new ToolError(words.noSuchTask(taskId), words.noSuchTaskHint);
      const { id, tool, state, text, fileName, job } = task;
      const facts = {
        taskId: id,
        tool,
        jobId: job?.id,
        state,
        file: fileName ?? undefined,
        result: text ?? undefined,
      };
      // The model reads the facts, and only `present` sees the task.
      return { toJSON: () => facts, task };
    },
    present: ({ task }) => report(task, language),
  });
}

export function report({ id, state, markdown, job }: Task, language: Language): string {
  const about = job && JOB_WORDING[language].about(...shownOf(job));
  return [TASK_WORDING[language][state](id), about, markdown].filter(Boolean).join("\n\n");
}
