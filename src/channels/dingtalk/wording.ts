import type { CardAction } from "../../core/card.ts";
import type { Language } from "../../core/language.ts";

const en = {
  command: { approve: "approve", deny: "deny" } satisfies Record<CardAction, string>,
  typeOne: (commands: string[]): string => `To decide by message, send me: ${commands.join(" or ")}`,
  detailsAbove: "The full request is in the text above. Read it before you decide.",
  working: "Working on it…",
  answerBelow: "The answer follows.",
  requestBelow: "This needs approval. The request follows.",
  finished: "Finished.",
  someone: "someone in the chat",
  clickFailed: "Your click may not have been recorded. If the card does not change, press the button again.",
  contentRefused: "DingTalk's content check refused my message. Try asking in another way.",
  blanked:
    "I cannot read your message: DingTalk left out its text, because this month's Stream quota is spent. Please tell an administrator.",
};

const zh: typeof en = {
  command: { approve: "批准", deny: "拒绝" },
  typeOne: (commands) => `也可以发消息给我：${commands.join(" 或 ")}`,
  detailsAbove: "完整内容见上方消息，请核对后再审批。",
  working: "正在处理…",
  answerBelow: "回复见下方消息。",
  requestBelow: "这项操作需要审批，详情见下方。",
  finished: "处理完毕。",
  someone: "某位成员",
  clickFailed: "刚才的点击可能没有生效。如果卡片没有变化，请再点一次。",
  contentRefused: "回复未通过钉钉的内容审核，请换个问法再试。",
  blanked: "本月的钉钉 Stream 额度已用完，我收不到消息内容，请联系管理员。",
};

export type Words = typeof en;

/** What only this channel has to say. */
export const WORDS: Record<Language, Words> = { en, zh };
