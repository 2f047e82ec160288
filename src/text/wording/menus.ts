import type { Language } from "../language.ts";

/** For answers that only their asker may see. */
const en = {
  sent: "I have answered in a direct message.",
  noDirect: "I cannot answer you privately here. Ask me in a direct chat, or use the console.",
  gone: "This list is no longer kept, or is someone else's. Ask for it again.",
};

const zh: typeof en = {
  sent: "已私信回复你。",
  noDirect: "这里无法单独回复你。请私聊我，或使用控制台。",
  gone: "这份列表已不再保留，或属于其他人。请重新获取。",
};

export const MENU_WORDING: Record<Language, typeof en> = { en, zh };
