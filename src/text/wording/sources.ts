import type { Language } from "../language.ts";

const en = {
  down: (server: string): string => `The server ${server} is down.`,
  refused: (server: string): string => `The server ${server} is up, but refuses Deskhand's requests.`,
  signIn: {
    each: (server: string): string =>
      `The server ${server} is waiting for you to sign in. Send /connections in a chat with the bot.`,
    shared: (server: string): string =>
      `The server ${server} is waiting for a sign-in. An admin sends /connections in a chat with the bot.`,
  },
  eachSignsIn: (server: string): string =>
    `Each person signs in to ${server}, and has their own tools. Add --as PERSON to see someone's.`,
  notSignedIn: (server: string, person: string): string =>
    `The server ${server} is waiting for ${person} to sign in. They send /connections in a chat with the bot.`,
  lastOutput: (text: string): string => `Its last output: ${text}`,
  notNow: (skill: string): string => `The skill ${skill} lacks its tools just now.`,
  tryLater: "Try again later. If it lasts, ask an admin to run deskhand doctor.",
  helpHeld: (commands: string[]): string => `These commands lack their tools for now: ${commands.join(", ")}`,
};

/** What is said of servers that are not ready. All of it is plain text. */
export const SOURCE_WORDING: Record<Language, typeof en> = {
  en,
  zh: {
    down: (server) => `服务 ${server} 当前不可用。`,
    refused: (server) => `服务 ${server} 正在运行，但拒绝了 Deskhand 的请求。`,
    signIn: {
      each: (server) => `服务 ${server} 正在等待你登录。请在与机器人的对话中发送 /connections。`,
      shared: (server) => `服务 ${server} 正在等待登录。请管理员在与机器人的对话中发送 /connections。`,
    },
    eachSignsIn: (server) => `${server} 由每个人各自登录，工具也因人而异。加上 --as 人员 可查看某人的工具。`,
    notSignedIn: (server, person) =>
      `服务 ${server} 正在等待 ${person} 登录。请本人在与机器人的对话中发送 /connections。`,
    lastOutput: (text) => `它最后的输出：${text}`,
    notNow: (skill) => `技能 ${skill} 暂时缺少所需的工具。`,
    tryLater: "请稍后再试。如果一直如此，请管理员运行 deskhand doctor。",
    helpHeld: (commands) => `以下命令暂时缺少所需的工具：${commands.join("、")}`,
  },
};
