import type { Language } from "../language.ts";

/** For a call that waits for a sign-in. Plain text, but for `direct`, which is Markdown. Commands are given as they are typed. */
const en = {
  title: {
    open: "Sign-in needed",
    signedIn: "Signed in",
    renewed: "New link sent",
  },
  summary: {
    none: (service: string): string => `This needs a sign-in to ${service}.`,
    lapsed: (service: string): string =>
      `The sign-in to ${service} no longer works, so this needs a new one.`,
    scope: (service: string): string => `This needs more permissions in ${service}, and so a new sign-in.`,
  },
  waiting: (name: string): string =>
    `Waiting for ${name}, whom I have sent a private link. After the sign-in I go on by myself.`,
  signedIn: (at: string): string => `Signed in, ${at}.`,
  renewed: (name: string, at: string): string => `${name} asked for a new link, ${at}.`,
  expired: (at: string): string => `Expired ${at} with no sign-in. Ask again when you need it.`,
  voided: (at: string): string => `Ended ${at} with no sign-in.`,
  waitsUntil: "Request waits until",
  newLink: "Send a new link",
  newLinkCommand: (code: string): string => `answer ${code}`,
  atPrompt: "Waiting for the sign-in [r = new link, n = cancel] ",
  direct: {
    request: (summary: string): string => `Your request waits. ${summary}`,
    schedule: (text: string, summary: string): string =>
      `Your schedule "${text}" waits, and skips its turns meanwhile. ${summary}`,
    later: (command: string): string => `For a new link later, send me ${command}.`,
    admin: (name: string, service: string, command: string): string =>
      `${name} needs ${service}, and an admin must first sign in with the account that everyone uses. To do so, send me ${command}.`,
  },
  notInTime: (service: string): string => `Nobody signed in to ${service} in time.`,
  givenUp: (why: string): string => `🚫 I could not go on. ${why}`,
  skipped: (service: string): string => `Skipped, since an earlier run waits for a sign-in to ${service}.`,
  noLink: (service: string, command: string): string =>
    `This needs a sign-in to ${service}, and I cannot send you a private link from here. Send ${command} in a direct chat with me or in the console, and then ask again.`,
  anonymous: (service: string): string =>
    `This needs a sign-in to ${service}, and I cannot tell who you are in this organisation. Please ask a colleague who is a member.`,
  needsAdmin: (service: string, command: string): string =>
    `An admin must first sign in to ${service}, by sending me ${command}. Please ask again after that.`,
  tooOften: (service: string): string =>
    `I have asked for a sign-in to ${service} several times, and this still cannot go on. Check that the account is allowed to do it, or tell the operator.`,
  beforeEdit: (name: string, service: string): string =>
    `It cannot be checked until the account that ${name} uses in ${service} is signed in again.`,
  account: {
    label: "Account",
    own: (name: string, service: string): string => `${name}'s own ${service} account`,
    shared: (service: string): string => `The shared ${service} account`,
    named: (account: string, name: string): string => `${account} (${name})`,
    changed: (service: string): string =>
      `The ${service} account has changed since this was asked, so its approval no longer counts.`,
  },
};

const zh: typeof en = {
  title: { open: "需要登录", signedIn: "已登录", renewed: "已发送新链接" },
  summary: {
    none: (service) => `这需要先登录 ${service}。`,
    lapsed: (service) => `${service} 的登录已失效，需要重新登录。`,
    scope: (service) => `这需要 ${service} 的更多权限，需要重新登录。`,
  },
  waiting: (name) => `等待 ${name} 登录，链接已单独发给本人。登录后我会自动继续。`,
  signedIn: (at) => `已于 ${at} 登录。`,
  renewed: (name, at) => `${name} 于 ${at} 要了新链接。`,
  expired: (at) => `已于 ${at} 过期，无人登录。需要时请重新提出。`,
  voided: (at) => `已于 ${at} 结束，未完成登录。`,
  waitsUntil: "请求保留至",
  newLink: "发送新链接",
  newLinkCommand: (code) => `回答 ${code}`,
  atPrompt: "等待登录 [r = 新链接，n = 取消] ",
  direct: {
    request: (summary) => `你的请求正在等待。${summary}`,
    schedule: (text, summary) => `你的定时任务“${text}”正在等待，期间到点也不会再运行。${summary}`,
    later: (command) => `之后如需新链接，请给我发送 ${command}。`,
    admin: (name, service, command) =>
      `${name} 要用 ${service}，但需要管理员先登录大家共用的账号。要登录，请给我发送 ${command}。`,
  },
  notInTime: (service) => `没有人及时登录 ${service}。`,
  givenUp: (why) => `🚫 无法继续。${why}`,
  skipped: (service) => `已跳过：之前的一次运行还在等待登录 ${service}。`,
  noLink: (service, command) =>
    `这需要先登录 ${service}，但这里无法单独给你发链接。请在与我的单聊或控制台里发送 ${command}，然后再试。`,
  anonymous: (service) => `这需要先登录 ${service}，但我无法确认你在本组织中的身份。请找组织内的同事帮忙。`,
  needsAdmin: (service, command) => `需要管理员先给我发送 ${command} 来登录 ${service}。之后请再试。`,
  tooOften: (service) =>
    `已多次请你登录 ${service}，仍然无法继续。请确认该账号有权执行此操作，或联系运维人员。`,
  beforeEdit: (name, service) => `${name} 所用的 ${service} 账号重新登录后，才能检查这次修改。`,
  account: {
    label: "账号",
    own: (name, service) => `${name} 本人的 ${service} 账号`,
    shared: (service) => `共用的 ${service} 账号`,
    named: (account, name) => `${account}（${name}）`,
    changed: (service) => `提出请求后 ${service} 账号已变更，原来的批准不再有效。`,
  },
};

export const SIGN_IN_WORDING: Record<Language, typeof en> = { en, zh };
