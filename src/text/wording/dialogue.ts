import type { Language } from "../language.ts";

/** For the questions that a tool asks as it runs. Plain text, except where `summary` is given as Markdown. */
const en = {
  askedBy: "Asked by",
  server: (name: string): string => `the server ${name}`,
  during: "During",
  question: "Question",
  answer: "Answer",
  cannotEdit: "This change comes with answers, so it cannot be edited. Deny it, and ask again.",
  withheld: (summary: string, why: string): string =>
    `🚫 The answer was not passed on: ${summary}\n\n${why} The change was already under way, and its result follows.`,
  ended: "The tool finished without waiting for this.",
  withdrawn: "The tool stopped waiting for an answer.",
  lost: "The bot was restarted or cut off while the tool waited for an answer.",
  overdue: (time: string): string => `The tool waited ${time} for an answer, and can wait no longer.`,
};

const zh: typeof en = {
  askedBy: "提问方",
  server: (name) => `服务器 ${name}`,
  during: "相关操作",
  question: "问题",
  answer: "回答",
  cannotEdit: "此操作附带了回答，不能修改。请先拒绝，再重新提出。",
  withheld: (summary, why) => `🚫 回答没有转交：${summary}\n\n${why}此操作已经开始，结果随后告知。`,
  ended: "工具没有继续等待，已经结束。",
  withdrawn: "工具已不再等待回答。",
  lost: "工具等待回答期间，机器人重启或连接中断。",
  overdue: (time) => `工具已等待回答 ${time}，无法继续等待。`,
};

export const DIALOGUE_WORDING: Record<Language, typeof en> = { en, zh };
