import type { Language } from "../language.ts";

const en = {
  started: (summary: string, job: string, task: string): string =>
    `Job ${job} is under way (${summary}). I will follow it as task ${task}, and post its result here.`,
  notFollowed: (why: string): string =>
    `I cannot follow this as a job, so nothing more will be posted about it (${why}). Check it where it runs.`,
  about: (summary: string, job: string): string => `${summary} (job ${job})`,
  result: "result",
  notPosted: (names: string[]): string =>
    `I can post only a few pictures and one text file, so fetch this from the service: ${names.join(", ")}`,
  noReason: "The service gave no reason.",
  overdue: (limit: string): string => `It had not finished after ${limit}.`,
  unheard: (limit: string, why: string): string =>
    `After ${limit} I could not tell whether it had finished. The last check failed: ${why}`,
  mayStillFinish: "It may still finish, so look up the job where it runs before you ask for it again.",
  notSetUp: (tool: string): string => `The jobs of ${tool} are no longer set up.`,
  notARead: (tool: string): string => `It cannot be checked with ${tool}, which is not an ordinary read.`,
  signIn: (task: string, service: string, command: string, until: string): string =>
    `I cannot check on task ${task}, because ${service} needs a new sign-in. Send ${command} to sign in. I will keep trying until ${until}.`,
};

const zh: typeof en = {
  started: (summary, job, task) =>
    `作业 ${job} 正在进行（${summary}）。我会用任务 ${task} 跟进，完成后把结果发到这里。`,
  notFollowed: (why) => `我无法把它当作作业来跟进，之后不会再发相关消息（${why}）。请到对应的服务中查看。`,
  about: (summary, job) => `${summary}（作业 ${job}）`,
  result: "结果",
  notPosted: (names) => `我只能发送少量图片和一个文本文件，以下内容请到对应的服务中获取：${names.join("、")}`,
  noReason: "服务没有说明原因。",
  overdue: (limit) => `${limit}后仍未完成。`,
  unheard: (limit, why) => `${limit}后仍无法确认是否完成。最后一次查询失败：${why}`,
  mayStillFinish: "它仍有可能完成，再次发起前请先到对应的服务中查看这个作业。",
  notSetUp: (tool) => `${tool} 的作业跟进已不在配置中。`,
  notARead: (tool) => `${tool} 不是普通的只读工具，不能用来查询作业。`,
  signIn: (task, service, command, until) =>
    `${service} 需要重新登录，我暂时查不到任务 ${task} 的进展。请发送 ${command} 登录。我会继续尝试到 ${until}。`,
};

export const JOB_WORDING: Record<Language, typeof en> = { en, zh };
