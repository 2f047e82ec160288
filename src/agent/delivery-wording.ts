import type { Language } from "../core/language.ts";

const en = {
  typeOne: (commands: string[], mention: boolean): string =>
    `To decide, ${mention ? "mention me and " : ""}send "${commands.join('" or "')}".`,
  onlyYou: "I could not post this where you asked, so only you see it.",
  replyLost: (runId: string): string =>
    `One of my messages may not have reached you. Its text is in the console, under run ${runId}.`,
  cardLost: (code: string): string =>
    `I could not post the card for ${code}. It is waiting in the console, under Approvals.`,
  copyLost: (code: string, name: string): string =>
    `I could not send the card for ${code} to ${name}. Please tell them that it is waiting in the console, under Approvals.`,
  directLost: (why: string): string => `My direct message to you did not arrive. ${why}`,
  fileLost: (name: string, why: string): string => `I could not send ${name}. ${why}`,
  fileWaits: (name: string, why: string): string =>
    `I could not send ${name} yet, and will keep trying. ${why}`,
};

const zh: typeof en = {
  typeOne: (commands, mention) => `请${mention ? " @我 并" : ""}发送“${commands.join("”或“")}”。`,
  onlyYou: "这条消息无法发到你提问的地方，所以只发给了你。",
  replyLost: (runId) => `我有一条消息可能没有送达，内容可在控制台的运行记录 ${runId} 中查看。`,
  cardLost: (code) => `${code} 的卡片没能发出，请到控制台的“审批”页处理。`,
  copyLost: (code, name) => `${code} 的卡片没能发给 ${name}，请转告对方到控制台的“审批”页处理。`,
  directLost: (why) => `发给你的私信没有送达。${why}`,
  fileLost: (name, why) => `文件 ${name} 没能发出。${why}`,
  fileWaits: (name, why) => `文件 ${name} 暂时没能发出，我会继续尝试。${why}`,
};

export const DELIVERY_WORDING: Record<Language, typeof en> = { en, zh };
