import type { Language } from "../language.ts";

const en = {
  started: (id: string): string => `Started task ${id}. I will post its result here.`,
  running: (id: string): string => `Task ${id} is still running.`,
  done: (id: string): string => `Task ${id} is done.`,
  failed: (id: string): string => `Task ${id} failed.`,
  given_up: (id: string): string => `I have stopped following task ${id}.`,
  tooMany: (ids: string[]): string =>
    `You already have ${ids.length} tasks running (${ids.join(", ")}), which is the limit.`,
  tooManyHint: "Ask again when one of them has finished.",
  noSuchTask: (id: string): string => `You have no task ${id}.`,
  noSuchTaskHint: "Check the id. Only the person who started a task can ask about it.",
  timedOut: (limit: string): string => `It was stopped at its time limit of ${limit}. Try asking for less.`,
  keptDying: (times: number): string =>
    `Deskhand stopped unexpectedly ${times} times while running it, so it will not be tried again. Please tell an administrator.`,
  toolGone: (tool: string): string => `The tool ${tool} is no longer available as a task.`,
  fileTooLarge: (megabytes: number): string => `Its file is over the limit of ${megabytes} MB.`,
  askForLess: "Try asking for less.",
  cut: (shown: number): string => `[Cut: only the first ${shown} characters are kept.]`,
};

const zh: typeof en = {
  started: (id) => `任务 ${id} 已开始，完成后我会把结果发到这里。`,
  running: (id) => `任务 ${id} 还在进行中。`,
  done: (id) => `任务 ${id} 已完成。`,
  failed: (id) => `任务 ${id} 失败了。`,
  given_up: (id) => `我已停止跟进任务 ${id}。`,
  tooMany: (ids) => `你已有 ${ids.length} 个任务在进行（${ids.join("、")}），达到了上限。`,
  tooManyHint: "请等其中一个完成后再试。",
  noSuchTask: (id) => `你名下没有任务 ${id}。`,
  noSuchTaskHint: "请核对任务编号。只有发起人才能查询任务。",
  timedOut: (limit) => `运行超过时限（${limit}），已停止。请缩小范围再试。`,
  keptDying: (times) => `运行期间 Deskhand 意外退出了 ${times} 次，不再重试。请联系管理员。`,
  toolGone: (tool) => `工具 ${tool} 已无法作为任务运行。`,
  fileTooLarge: (megabytes) => `生成的文件超过了 ${megabytes} MB 的上限。`,
  askForLess: "请缩小范围再试。",
  cut: (shown) => `[内容过长，只保留了前 ${shown} 个字符。]`,
};

export const TASK_WORDING: Record<Language, typeof en> = { en, zh };
