import type { Language } from "../../text/language.ts";

const en = {
  colon: ": ",
  aside: (text: string): string => ` (${text})`,
  typeOne: (commands: string[]): string =>
    `To decide by message, send me: ${commands.join(" or ")} (in a group, mention me)`,
  replyWith: (commands: string[]): string => `Reply "${commands.join('" or "')}" (in a group, mention me).`,
  orSend: (commands: string[]): string => `Or send "${commands.join('" or "')}".`,
  moreApart: "More details are in a separate message.",
  detailsAbove: "The full request is in the text above.",
  readFirst: "The full request is in the text above. Read it before you decide.",
  working: "Working on it…",
  answerBelow: "The answer follows.",
  requestBelow: "This needs approval. The request follows.",
  questionBelow: "I have a question. It follows.",
  finished: "Finished.",
  someone: "someone in the chat",
  clickFailed: "Your click may not have been recorded. If the card does not change, press the button again.",
  contentRefused: "DingTalk's content check refused my message. Try asking in another way.",
  fileForGuest: "DingTalk lets me send files only to groups and to staff. Ask in a group.",
  fileTooLarge: "DingTalk takes files of up to 20 MB, and this one is larger. Ask for less.",
  record: "a forwarded chat record",
  unread: {
    unheard: "That voice message came without a transcript. Please type it.",
    notTyped:
      "A voice message can be misheard, so it decides nothing and runs no command. Please type it, or press the button.",
    video: "I cannot watch videos. Send a screenshot, or describe it.",
    document:
      "DingTalk gives me only a link to a shared document. Download it, and send me the file in a direct message.",
    withheld:
      "DingTalk did not pass on what that message holds. Paste its text, or send me the file in a direct message.",
    encrypted: "That message is encrypted, so I cannot read it. Paste its text.",
    noCode: "DingTalk gave me no way to fetch it. Send it to me in a direct message.",
    onlySummary:
      "DingTalk gave me only the summary of that chat record. Forward the record to me in a direct message, or paste its text.",
    tooDeep: "That chat record lies too deep inside others. Forward it by itself.",
    tooLong: (count: number): string =>
      `The last ${count} messages of that chat record are left out. Forward them separately.`,
    expired: "DingTalk no longer lets me download it. Send it again.",
    unreachable: "I could not download it from DingTalk just now. Send it again in a moment.",
    elsewhere: "DingTalk keeps it at an address that I do not fetch from. Paste its text.",
    noPermission:
      "I may not download files yet. Ask an administrator to give my DingTalk app the permission qyapi_robot_sendmsg, or paste the text.",
    noQuota:
      "I cannot download it, because this month's DingTalk API quota is spent. Tell an administrator, or paste the text.",
    turnedAway:
      "DingTalk refuses my server's calls, so I cannot download it. Ask an administrator to look at /readyz, or paste the text.",
  },
  blanked:
    "I cannot read your message: DingTalk left out its text, because this month's Stream quota is spent. Please tell an administrator.",
};

const zh: typeof en = {
  colon: "：",
  aside: (text) => `（${text}）`,
  typeOne: (commands) => `也可以发消息给我：${commands.join(" 或 ")}（群里需 @我）`,
  replyWith: (commands) => `请回复“${commands.join("”或“")}”（群里需 @我）`,
  orSend: (commands) => `还可以回复“${commands.join("”或“")}”。`,
  moreApart: "其余信息见另一条消息。",
  detailsAbove: "完整内容见上方消息。",
  readFirst: "完整内容见上方消息，请核对后再审批。",
  working: "正在处理…",
  answerBelow: "回复见下方消息。",
  requestBelow: "这项操作需要审批，详情见下方。",
  questionBelow: "有个问题需要确认，见下方。",
  finished: "处理完毕。",
  someone: "某位成员",
  clickFailed: "刚才的点击可能没有生效。如果卡片没有变化，请再点一次。",
  contentRefused: "回复未通过钉钉的内容审核，请换个问法再试。",
  fileForGuest: "钉钉机器人只能向群或企业成员发送文件，请到群里再试。",
  fileTooLarge: "钉钉限制文件不超过 20 MB，这个文件超出了限制，请缩小范围再试。",
  record: "转发的聊天记录",
  unread: {
    unheard: "这条语音没能转成文字，请打字发给我。",
    notTyped: "语音可能转写有误，不能用来审批或执行命令。请打字发给我，或点击按钮。",
    video: "我看不了视频，请发截图，或用文字描述。",
    document: "分享的钉钉文档我只能拿到链接。请下载后，在单聊中把文件发给我。",
    withheld: "钉钉没有提供那条消息的内容。请粘贴其中的文字，或在单聊中把文件发给我。",
    encrypted: "那条消息已加密，我无法读取，请粘贴其中的文字。",
    noCode: "钉钉没有提供下载方式，请在单聊中直接发给我。",
    onlySummary: "钉钉只提供了这份聊天记录的摘要。请在单聊中把记录转发给我，或粘贴其中的文字。",
    tooDeep: "这份聊天记录嵌套得太深，请单独转发。",
    tooLong: (count) => `这份聊天记录的最后 ${count} 条消息没有读取，请另行转发。`,
    expired: "钉钉的下载链接已失效，请重新发送。",
    unreachable: "暂时无法从钉钉下载，请稍后重新发送。",
    elsewhere: "钉钉给出的下载地址不在我可以访问的范围内，请粘贴其中的文字。",
    noPermission: "我还没有下载文件的权限。请管理员为钉钉应用开通 qyapi_robot_sendmsg，或直接粘贴文字。",
    noQuota: "本月的钉钉 API 额度已用完，无法下载。请联系管理员，或直接粘贴文字。",
    turnedAway: "钉钉拒绝了服务器的调用，无法下载。请管理员查看 /readyz，或直接粘贴文字。",
  },
  blanked: "本月的钉钉 Stream 额度已用完，我收不到消息内容，请联系管理员。",
};

export type Words = typeof en;

/** What only this channel has to say. */
export const WORDS: Record<Language, Words> = { en, zh };

/** An answer is in the asker's language, which need not be the bot's. */
export function punctuationOf(text: string): Pick<Words, "colon" | "aside"> {
  return /\p{sc=Han}/u.test(text) ? zh : en;
}
