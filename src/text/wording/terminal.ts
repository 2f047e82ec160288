import type { Language } from "../language.ts";

const en = {
  attachHint: "Type /attach PATH to send a file with your next message.",
  attached: (names: string[]): string =>
    `Attached: ${names.join(", ")}. Type your message, or press Enter to send without one.`,
  noFile: (path: string): string => `There is no file at ${path}. Check the path.`,
  notAFile: (path: string): string => `${path} is not a file. Name the files themselves.`,
  unreadable: (path: string, why: string): string => `Cannot read ${path} (${why}). Check its permissions.`,
  tooLarge: (path: string, limit: string): string =>
    `${path} is over the limit of ${limit}. Attach a part of it.`,
  tooMany: (most: number): string =>
    `The limit of files for one message is ${most}. Send the rest with another message.`,
  askAll: (code: string): string =>
    `Approve all of ${code}? [y = all, n = none, except 2, 5 = all but those, Enter = later] `,
  answer: (code: string): string => `Your answer to ${code}? [Enter = later] `,
};

/** What `deskhand chat` says about files, questions and lists. All of it is plain text. */
export const TERMINAL_WORDING: Record<Language, typeof en> = {
  en,
  zh: {
    attachHint: "输入 /attach 路径，可随下一条消息发送文件。",
    attached: (names) => `已添加：${names.join("、")}。请输入消息，或直接回车发送。`,
    noFile: (path) => `找不到文件 ${path}，请检查路径。`,
    notAFile: (path) => `${path} 不是文件，请指定具体的文件。`,
    unreadable: (path, why) => `无法读取 ${path}（${why}），请检查权限。`,
    tooLarge: (path, limit) => `${path} 超过 ${limit} 的上限。请只发送需要的部分。`,
    tooMany: (most) => `每条消息最多带 ${most} 个文件，其余请另发一条。`,
    askAll: (code) => `是否全部批准 ${code}？[y 全部批准，n 全部拒绝，“除了 2、5”批准其余，回车稍后处理] `,
    answer: (code) => `请回答 ${code} [回车稍后处理] `,
  },
};
