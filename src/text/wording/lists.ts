import type { Language } from "../language.ts";
import { writeLineNumbers } from "../line-numbers.ts";

/** For cards that list several changes, their receipts, and approvers' copies. Only `receipt` is Markdown. */
const en = {
  numbers: (lines: readonly number[]) => writeLineNumbers(lines),
  about: (numbers: string, text: string) => `No. ${numbers}: ${text}`,
  summary: (count: number) => `${count} changes`,
  title: { partly: "Partly approved", none: "Nothing approved" },
  button: { approve: "Approve all", leaveOut: "Leave some out", deny: "Deny all" },
  waiting: "Waiting",
  leftOut: "Left out",
  leftOutBy: (name: string, at: string) => `Left out by ${name}, ${at}.`,
  /** In place of a lone card's, which add that nothing was changed. On a list, another line may have run. */
  status: {
    waitingFor: (name: string) => `Waiting for ${name}.`,
    deniedBy: (name: string, at: string) => `Denied by ${name}, ${at}.`,
    withdrawnBy: (name: string, at: string) => `Withdrawn by ${name}, ${at}.`,
    expiredAt: (at: string) => `Expired ${at} with no decision.`,
  },
  oneAlone: {
    label: "To decide one alone",
    value: "Approve, deny or edit it by the code on its line.",
  },
  form: {
    intro: "Pick the changes that must NOT be made. They are turned down, and you approve all the others.",
    field: "Changes to leave out",
    submit: "Approve the rest",
  },
  click: {
    howToLeaveOut: (command: string) =>
      `To leave some out and approve the rest, send "${command}", with numbers such as 3, 7 or 3-5.`,
    badNumbers: (numbers: string) =>
      `Nothing was decided. Name what to leave out by its number on this card: ${numbers}.`,
    denySome: (command: string) =>
      `Nothing was decided, since that would deny them all. To turn down only some, send "${command}", or deny each by its own code.`,
    editOne: "To edit one change, use the code on its line.",
    recorded: "Recorded, and more approvals are needed",
    notCounted: (numbers: string, why: string) => `Not counted for no. ${numbers}: ${why}`,
    already: (title: string) => `Already settled (${title}).`,
    edited: "It has been edited, and its new arguments have a card of their own.",
    done: (what: string, numbers: string) => `${what}: no. ${numbers}.`,
  },
  copy: {
    asked: (name: string) => `In ${name}'s own words (not checked)`,
    link: "Open the conversation",
    outcome: (what: string) => `Outcome: ${what}.`,
  },
  outcome: { done: "done", failed: "failed", unknown: "unknown", notRun: "not made" },
  receipt: {
    heading: (counts: readonly string[]) => `↩️ Result: ${counts.join(", ")}.`,
    count: (count: number, fate: string) => `${count} ${fate.toLowerCase()}`,
    line: (fate: string, summary: string, detail: string) => `${fate}: ${summary}${detail && ` — ${detail}`}`,
    fate: {
      ran: "Ran",
      happened: "Confirmed",
      failed: "Failed",
      leftOff: "Not on the card",
      refused: "Refused",
      leftOut: "Left out",
      denied: "Denied",
      withdrawn: "Withdrawn",
      expired: "Expired",
      cancelled: "Cancelled",
      unknown: "Unknown",
      held: "Held",
      waiting: "Still waiting",
    },
    unknown: (code: string) => `It may or may not have happened. Check, and answer the card ${code}.`,
    held: (resume: string) =>
      `All writes are paused. Those that are held run after an admin sends ${resume}.`,
    overLimit: (limit: number, over: number) =>
      `I can take on ${limit} calls at a time. ${over} more were asked for, which are on no card and have not been made.`,
  },
};

const zh: typeof en = {
  numbers: (lines) => writeLineNumbers(lines, "、"),
  about: (numbers, text) => `第 ${numbers} 项：${text}`,
  summary: (count) => `${count} 项变更`,
  title: { partly: "部分批准", none: "均未批准" },
  button: { approve: "全部批准", leaveOut: "排除部分", deny: "全部拒绝" },
  waiting: "待审批",
  leftOut: "已排除",
  leftOutBy: (name, at) => `${name} 已于 ${at} 排除。`,
  status: {
    waitingFor: (name) => `等待 ${name} 审批。`,
    deniedBy: (name, at) => `${name} 已于 ${at} 拒绝。`,
    withdrawnBy: (name, at) => `${name} 已于 ${at} 撤回。`,
    expiredAt: (at) => `截至 ${at} 无人审批，已过期。`,
  },
  oneAlone: { label: "单独处理", value: "用该行的审批码批准、拒绝或修改。" },
  form: {
    intro: "请选出不要执行的变更。选中的将被拒绝，其余的视为你已批准。",
    field: "要排除的变更",
    submit: "批准其余各项",
  },
  click: {
    howToLeaveOut: (command) => `如需排除部分并批准其余，请回复“${command}”，序号写成 3、7 或 3-5。`,
    badNumbers: (numbers) => `未做任何决定。请用这张卡片上的序号指明要排除的项：${numbers}。`,
    denySome: (command) =>
      `这样会全部拒绝，因此未做任何决定。如只想排除部分，请回复“${command}”，或用各项的审批码逐项拒绝。`,
    editOne: "如需修改某一项，请使用该行的审批码。",
    recorded: "已记录，还需其他人审批",
    notCounted: (numbers, why) => `第 ${numbers} 项未计入：${why}`,
    already: (title) => `已经处理过了（${title}）。`,
    edited: "已被修改，新参数另有一张卡片。",
    done: (what, numbers) => `${what}：第 ${numbers} 项。`,
  },
  copy: {
    asked: (name) => `${name} 的原话（未经核实）`,
    link: "查看会话",
    outcome: (what) => `执行结果：${what}。`,
  },
  outcome: { done: "已执行", failed: "失败", unknown: "未知", notRun: "未执行" },
  receipt: {
    heading: (counts) => `↩️ 结果：${counts.join("，")}。`,
    count: (count, fate) => `${fate} ${count} 项`,
    line: (fate, summary, detail) => `${fate}：${summary}${detail && ` — ${detail}`}`,
    fate: {
      ran: "已调用",
      happened: "已确认生效",
      failed: "未能完成",
      leftOff: "未列入卡片",
      refused: "不予执行",
      leftOut: "已排除",
      denied: "已拒绝",
      withdrawn: "已撤回",
      expired: "已过期",
      cancelled: "已作废",
      unknown: "结果未知",
      held: "暂缓执行",
      waiting: "仍在等待",
    },
    unknown: (code) => `无法确定是否生效。请核实后回答卡片 ${code}。`,
    held: (resume) => `所有写操作已暂停。等管理员发送 ${resume}，暂缓的各项就会继续。`,
    overLimit: (limit, over) => `我一次最多处理 ${limit} 项调用。另有 ${over} 项不在卡片上，也没有执行。`,
  },
};

export const LIST_WORDING: Record<Language, typeof en> = { en, zh };
