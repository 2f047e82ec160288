import type { Language } from "../language.ts";

/** Plain text. Commands are given as they are typed. */
const en = {
  cancel: "Cancel",
  cancelCommand: (code: string): string => `cancel ${code}`,
  code: "Code",
  notYours: (name: string): string => `Only ${name} can answer this question.`,
  send: "Send",
  yourAnswer: "Your answer",
  kinds: { text: "text", number: "a number" },
  optional: "optional",
  atLeast: (min: number): string => `at least ${min}`,
  atMost: (max: number): string => `at most ${max}`,
  field: (label: string, notes: string[]): string => `${label} (${notes.join(", ")})`,
  waiting: (name: string, how: string): string => `Waiting for ${name}. ${how} An answer approves nothing.`,
  how: {
    pick: "Pick one, or reply with its number.",
    type: "You can just reply here.",
    list: "You can just reply here, with one value on each line or with commas between them.",
  },
  answered: (name: string, at: string, answer: string): string => `${name} answered, ${at}: ${answer}`,
  passed: (name: string, at: string): string => `Closed by ${name}'s next message, ${at}.`,
  cancelled: (name: string, at: string): string => `Cancelled by ${name}, ${at}.`,
  expired: (at: string): string => `Expired ${at} with no answer. Ask again when you need it.`,
  missing: "This needs an answer.",
  notANumber: "That is not a number. Write it in digits, such as 80 or 1,250.50.",
  pointInDoubt:
    "That point could mark thousands or decimals. Write 1200 for the one, or 1.2000 for the other.",
  tooManyDigits: "That number has too many digits.",
  outOfRange: (bounds: string): string => `The number must be ${bounds}.`,
  notAChoice: (first: string, last: string): string =>
    `That is not one of the choices. Give its number, from ${first} to ${last}, or its words.`,
  tooLong: (limit: number): string => `Please keep it within ${limit} characters.`,
  stillOpen: 'The question is still open. Answer again, or say "never mind".',
  dropped: "All right, I have dropped that.",
};

const zh: typeof en = {
  cancel: "取消",
  cancelCommand: (code) => `取消 ${code}`,
  code: "问题编号",
  notYours: (name) => `这个问题只能由 ${name} 回答。`,
  send: "提交",
  yourAnswer: "你的回答",
  kinds: { text: "文字", number: "数字" },
  optional: "选填",
  atLeast: (min) => `不小于 ${min}`,
  atMost: (max) => `不大于 ${max}`,
  field: (label, notes) => `${label}（${notes.join("，")}）`,
  waiting: (name, how) => `等待 ${name} 回答。${how}回答不等于批准。`,
  how: {
    pick: "请选择一项，或直接回复序号。",
    type: "直接回复即可。",
    list: "直接回复即可，每行一项，或用逗号隔开。",
  },
  answered: (name, at, answer) => `${name} 已于 ${at} 回答：${answer}`,
  passed: (name, at) => `${name} 于 ${at} 发来了新消息，此问题已关闭。`,
  cancelled: (name, at) => `${name} 已于 ${at} 取消。`,
  expired: (at) => `已于 ${at} 过期，无人回答。需要时请重新提出。`,
  missing: "这一项需要填写。",
  notANumber: "这不是数字。请用数字填写，例如 80 或 1,250.50。",
  pointInDoubt: "分不清这个点是千位分隔符还是小数点。整数请写成 1200，小数请在末尾补零，如 1.2000。",
  tooManyDigits: "这个数字位数太多。",
  outOfRange: (bounds) => `数字必须${bounds}。`,
  notAChoice: (first, last) => `没有这个选项。请回复序号（${first} 到 ${last}）或选项的文字。`,
  tooLong: (limit) => `请不要超过 ${limit} 个字符。`,
  stillOpen: "问题仍然有效。请重新回答，或回复“算了”。",
  dropped: "好的，已取消。",
};

export const QUESTION_WORDING: Record<Language, typeof en> = { en, zh };
