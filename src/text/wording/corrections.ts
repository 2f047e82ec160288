import type { Language } from "../language.ts";

/** Under `card` they are plain text, and elsewhere Markdown. `changes` is one summary, or a list on lines of its own. */
const en = {
  card: {
    replaced: (name: string, at: string): string =>
      `Withdrawn by ${name}, ${at}, to be replaced. This will not run, and votes for it no longer count.`,
    replaces: "Replaces",
    besides: "In addition to",
    bothRun: (others: string): string => `${others}. Both run if both are approved.`,
    more: (count: number): string => `and ${count} more`,
  },
  recalled: (changes: string): string => `🚫 Withdrawn, and not done:${changes}`,
  replaced: (changes: string): string => `🚫 Withdrawn to be replaced, and not done:${changes}`,
  tooLate: (changes: string): string =>
    `⚠️ It is too late to withdraw or replace this:${changes}\n\nI have proposed nothing in its place. If you still want a change, ask for it again.`,
  turnedDown: "Nothing on that card was approved, so I have not taken the steps that follow it.",
  passedOver: "My question got no answer, so that request has ended. Make it again if you still want it.",
  nothingWaits: (command: string): string =>
    `Nothing of yours waits in this conversation. To see what waits elsewhere, send ${command}.`,
  besides: (summary: string, others: string): string =>
    `${summary}\n\nThis is in addition to ${others}, which I have not withdrawn.`,
};

const zh: typeof en = {
  card: {
    replaced: (name, at) => `${name} 已于 ${at} 撤回，以便替换。此请求不会执行，已有的批准不再有效。`,
    replaces: "替换",
    besides: "此前另有",
    bothRun: (others) => `${others}。如果都获批准，都会执行。`,
    more: (count) => `另有 ${count} 项`,
  },
  recalled: (changes) => `🚫 已撤回，未执行：${changes}`,
  replaced: (changes) => `🚫 已撤回以便替换，未执行：${changes}`,
  tooLate: (changes) => `⚠️ 已来不及撤回或替换：${changes}\n\n我没有提出新的请求。如果仍需修改，请重新提出。`,
  turnedDown: "这张卡片上没有任何一项获得批准，后续步骤均未执行。",
  passedOver: "我的问题没有得到回答，该请求已结束。如仍需要，请重新提出。",
  nothingWaits: (command) => `此对话中没有你的待处理请求。发送 ${command} 可查看别处的请求。`,
  besides: (summary, others) => `${summary}\n\n此前的 ${others} 没有撤回，这一项是另加的。`,
};

export const CORRECTION_WORDING: Record<Language, typeof en> = { en, zh };
