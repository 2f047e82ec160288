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
  again: {
    why: {
      label: "Why this card",
      value: "An answer can alter what a change does, so it needs approval too.",
    },
    ifApproved: "If approved",
    sends: (asker: string): string => `The answer goes to ${asker} as it stands, even if it is a no.`,
    ifDenied: "If denied",
    ends: "No answer is sent, and the change is not made.",
    goesOn: "No answer is sent. That is not the same as a no: the tool may stop, or go on without one.",
  },
  underWay: "The change is already under way, and its result follows.",
  wasUnderWay: "The change was already under way.",
  votesLapsed: "The rule or the approvers have changed, so the answer needs approval again.",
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
  again: {
    why: { label: "审批原因", value: "回答可能改变操作的内容，因此也需要审批。" },
    ifApproved: "如果批准",
    sends: (asker) => `回答将原样转交给 ${asker}，即使回答是“否”。`,
    ifDenied: "如果拒绝",
    ends: "不转交回答，此操作也不会执行。",
    goesOn: "不转交回答。这不等于回答“否”：工具可能停止，也可能在没有回答的情况下继续。",
  },
  underWay: "此操作已经开始，结果随后告知。",
  wasUnderWay: "此操作此前已经开始。",
  votesLapsed: "规则或审批人有变动，此回答需要重新审批。",
  ended: "工具没有继续等待，已经结束。",
  withdrawn: "工具已不再等待回答。",
  lost: "工具等待回答期间，机器人重启或连接中断。",
  overdue: (time) => `工具已等待回答 ${time}，无法继续等待。`,
};

export const DIALOGUE_WORDING: Record<Language, typeof en> = { en, zh };
