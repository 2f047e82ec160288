import type { Language } from "../../text/language.ts";

const en = {
  lead: "The accounts with which Deskhand acts for you in other services.",
  empty: {
    title: "No service needs you to sign in",
    hint: "One appears here once the operator sets signIn on an MCP server.",
  },
  shared: "Shared",
  down: "Service is down",
  states: { connected: "Connected", lapsed: "Needs signing in again", none: "Not connected" },
  since: (by: string, at: string): string => `${by} signed in on ${at}.`,
  scope: "Allowed:",
  forAdmins: "Everyone shares this account, so an admin manages it.",
  connect: "Connect",
  disconnect: "Disconnect",
  open: (service: string): string => `Sign in to ${service}`,
  until: (time: string): string => `The link is yours alone. It works once, until ${time}.`,
  finish: {
    title: "Finish a sign-in",
    label:
      "If your browser showed a code, or ended on a page that did not load, paste the code or that page's address.",
    submit: "Finish",
  },
  others: "Other people's connections",
  columns: ["Person", "Service", "Account", "State", "Since", "Action"],
};

const zh: typeof en = {
  lead: "Deskhand 在其他服务中替你办事时使用的账号。",
  empty: { title: "没有需要登录的服务", hint: "运维人员为 MCP 服务器设置 signIn 后，它会出现在这里。" },
  shared: "共用",
  down: "服务不可用",
  states: { connected: "已连接", lapsed: "需要重新登录", none: "未连接" },
  since: (by, at) => `${by} 于 ${at} 登录。`,
  scope: "已授权：",
  forAdmins: "这是大家共用的账号，由管理员管理。",
  connect: "连接",
  disconnect: "断开",
  open: (service) => `登录 ${service}`,
  until: (time) => `链接仅供你本人使用，只能用一次，${time} 前有效。`,
  finish: {
    title: "完成登录",
    label: "如果浏览器显示了验证码，或停在打不开的页面，请粘贴验证码或该页面的网址。",
    submit: "完成",
  },
  others: "其他人的连接",
  columns: ["用户", "服务", "账号", "状态", "连接时间", "操作"],
};

export const CONNECTION_WORDS: Record<Language, typeof en> = { en, zh };
