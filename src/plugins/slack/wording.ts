import type { Language } from "../../text/language.ts";
import { REINSTALL } from "./scopes.ts";

const en = {
  // A problem is shown as plain text, so the command cannot be marked as code.
  lacks: (scopes: string): string =>
    `The Slack app lacks ${scopes}. Pass this on to whoever runs Deskhand: ${REINSTALL.replaceAll("`", '"')}`,
  limited: (seconds: number): string => `Slack is limiting requests. Ask again in ${seconds} seconds.`,
  unreachable: "Slack did not answer. Try again in a moment.",
  refused: (code: string): string => `Slack refused to show it (${code}).`,

  file: {
    external: "The file is kept outside Slack, where I cannot open it. Upload the file itself.",
    gone: "The file was deleted. Upload it again.",
    hidden: "Slack hides the file, since it is past the workspace's limit. Upload it again.",
    denied: "Slack does not let me open the file. Upload it here again.",
    elsewhere: "The file's address is not Slack's, so I did not fetch it. Upload the file itself.",
  },

  forward: {
    label: "Forwarded message",
    tooDeep: "A message was forwarded too many times over to be read. Forward the original.",
  },

  thread: {
    label: "This thread",
    cut: (left: number, kept: number): string =>
      `I read this thread's first post and the newest ${kept}, and left out the ${left} between them. Forward any that matter.`,
    partly: (why: string): string => `I could not read this thread's newest posts. ${why}`,
    unread: (why: string): string => `I could not read this thread's earlier posts. ${why}`,
    endless: "It is too long. Forward those that matter.",
  },

  history: {
    notOnSlack: "I read Slack's channels only for people who ask on Slack.",
    notYours: "I cannot read that channel for you here.",
    rule: "I read only a channel that you are in. A private one I read only when you ask in that channel, or in a direct message to me, and only once I am invited to it.",
    outsiders: "People who cannot read that channel may be able to read this conversation.",
    askByDm: "Ask me in a direct message.",
    which: "Name the channel, as in #incidents.",
    invite: (name: string): string => `I am not in #${name}. Type /invite @Deskhand there, then ask again.`,
    unreadableDate: (text: string): string => `"${text}" is not a time that I can read in just one way.`,
    backwards: "That period ends before it begins, or has not begun.",
    dateHint: 'Write a day such as "Monday", "yesterday" or 2025-06-16, or a span such as "last 3 days".',
    postsCut: (kept: number, from: string): string =>
      `Only the newest ${kept} posts were read, back to ${from}. Ask for the time before that separately.`,
    threadsCut: (count: number): string =>
      `The replies in ${count} ${count === 1 ? "thread" : "threads"} were not read, or not all of them. Ask for a shorter period.`,
  },
};

export type SlackWording = typeof en;

const zh: SlackWording = {
  lacks: (scopes) =>
    `Slack 应用缺少 ${scopes} 权限。请让 Deskhand 的管理员按“deskhand slack manifest”更新应用，然后重新安装。`,
  limited: (seconds) => `Slack 正在限流，请在 ${seconds} 秒后再问一次。`,
  unreachable: "Slack 没有响应，请稍后再试。",
  refused: (code) => `Slack 拒绝提供该内容（${code}）。`,

  file: {
    external: "文件存放在 Slack 之外，我打不开。请直接上传文件。",
    gone: "文件已被删除，请重新上传。",
    hidden: "文件超出了工作区的限额，已被 Slack 隐藏。请重新上传。",
    denied: "Slack 不允许我打开该文件，请在这里重新上传。",
    elsewhere: "文件的地址不属于 Slack，所以我没有下载。请直接上传文件。",
  },

  forward: { label: "转发的消息", tooDeep: "有一条消息的转发层数太多，无法读取。请转发原始消息。" },

  thread: {
    label: "本消息列",
    cut: (left, kept) =>
      `我读了本消息列的第一条和最新的 ${kept} 条，中间的 ${left} 条没有读。如有需要，请转发给我。`,
    partly: (why) => `没能读到本消息列最新的消息。${why}`,
    unread: (why) => `没能读到本消息列之前的消息。${why}`,
    endless: "消息太多了，请把需要的转发给我。",
  },

  history: {
    notOnSlack: "只有在 Slack 上提问，我才能读取 Slack 的频道。",
    notYours: "我不能在这里为你读取该频道。",
    rule: "我只读取你已加入的频道。私有频道需要先邀请我加入，并且只能在该频道内或与我的私信中提问。",
    outsiders: "无权查看该频道的人可能看得到这段对话。",
    askByDm: "请私信问我。",
    which: "请指明频道，例如 #incidents。",
    invite: (name) => `我还没有加入 #${name}。请在那里输入 /invite @Deskhand，然后再问一次。`,
    unreadableDate: (text) => `无法确定“${text}”指的是什么时间。`,
    backwards: "这个时间段的结束早于开始，或者还没有开始。",
    dateHint: "请写某一天（如“周一”“昨天”或 2025-06-16），或一段时间（如“最近 3 天”）。",
    postsCut: (kept, from) => `只读取了最新的 ${kept} 条消息，最早到 ${from}。更早的请另外再问。`,
    threadsCut: (count) => `有 ${count} 个消息列的回复没有读取，或没有读完。请缩短时间范围。`,
  },
};

export const WORDING: Record<Language, SlackWording> = { en, zh };
