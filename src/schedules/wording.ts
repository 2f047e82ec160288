import type { Language } from "../text/language.ts";

const en = {
  once: (time: string) => `Once, on ${time}`,
  repeating: (cron: string) => cron,
  posting: { room: (room: string) => `In ${room}`, direct: "By direct message", console: "In the console" },
  stoppedFor: {
    owner: "its owner has left, or may no longer use Deskhand",
    room: "its owner or Deskhand can no longer reach the place where it posts",
    failures: "it failed three times in a row",
  },
};

const zh: typeof en = {
  once: (time) => `仅一次，${time}`,
  repeating: (cron) => cron.replaceAll(", ", "，").replace(/^在(?=\d)/, "在 "),
  posting: { room: (room) => `发到 ${room}`, direct: "私聊发送", console: "发到控制台" },
  stoppedFor: {
    owner: "创建者已离开，或已无权使用 Deskhand",
    room: "创建者或 Deskhand 已无法访问它发送到的会话",
    failures: "已连续失败三次",
  },
};

export const SCHEDULE_WORDING: Record<Language, typeof en> = { en, zh };
