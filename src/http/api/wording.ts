import type { Language } from "../../text/language.ts";

const en = {
  signedOut:
    "Sign in first. For a link, type /deskhand console in your chat, or else send /console to the bot directly. Or use a token from clients.",
  badToken: "That token is not one of those under clients in deskhand.yaml.",
  badLink:
    "This link has been used or has expired. For a new one, type /deskhand console in your chat, or else send /console to the bot directly.",
  oldDemoLink: "This link no longer works. The demo prints a new one in the terminal each time it starts.",
  demoElsewhere: "The demo's link works only on the machine that runs it, at the address that it printed.",
  demoOnly: "Only the demo's own session can switch, and only to a sample person.",
  tooManyTries: "Too many failed sign-ins. Try again in a minute.",
  badHost: "This Host is not allowed. Set publicUrl in deskhand.yaml to the address that people open.",
  crossSite:
    "A change made with a cookie needs this site's Origin and the header X-Deskhand: 1. Behind a reverse proxy, set publicUrl.",
  noRoute: "There is no such route. docs/api.md lists them.",
  noRun: "There is no such run, or it is someone else's.",
  noSchedule: "There is no such schedule, or it is someone else's.",
  noFile: "There is no such file. It may have expired; ask for it again.",
  badRequest: (problem: string): string => `The request is not valid: ${problem}`,
  badBody: "The request cannot be read. Send valid JSON in UTF-8, to a valid URL.",
  tooLarge: "The request is too large. Send less.",
  badForm: "The form cannot be read. Send key and text as fields, and each file as a field named file.",
  filesTooLarge: (files: number, size: string): string =>
    `Nothing was sent. The limit is ${size} for a file, and ${files} for the number of files. Send fewer or smaller ones.`,
  failed: "Something went wrong. Try again; the server's log has the cause.",
  suggestion: {
    refund: "Refund an order",
    report: "Write the weekly report",
    assign: "Take a ticket",
    largeRefund: "Refund an order over 500",
    help: "See what I can do",
  },
};

export const API_WORDING: Record<Language, typeof en> = {
  en,
  zh: {
    signedOut:
      "请先登录。在聊天里输入 /deskhand console，或私聊机器人发送 /console，即可获取链接；也可以使用 clients 中的令牌。",
    badToken: "deskhand.yaml 的 clients 中没有这个令牌。",
    oldDemoLink: "链接已失效。演示每次启动都会在终端里给出新链接。",
    badLink: "链接已用过或已过期。请在聊天里输入 /deskhand console，或私聊机器人发送 /console 重新获取。",
    demoElsewhere: "演示链接只能在运行演示的电脑上，通过启动时显示的地址打开。",
    demoOnly: "只有通过演示链接登录才能切换身份，且只能切换到示例用户。",
    tooManyTries: "登录失败次数过多，请一分钟后再试。",
    badHost: "不允许通过这个 Host 访问。请在 deskhand.yaml 中把 publicUrl 设为实际访问的地址。",
    crossSite:
      "使用 Cookie 的修改请求必须带本站的 Origin 和请求头 X-Deskhand: 1。如有反向代理，请设置 publicUrl。",
    noRoute: "没有这个接口，请查阅 docs/api.md。",
    noRun: "这条运行记录不存在，或属于其他人。",
    noSchedule: "这个定时任务不存在，或属于其他人。",
    noFile: "文件不存在或已过期，请重新生成。",
    badRequest: (problem) => `请求有误：${problem}`,
    badBody: "无法解析请求。请检查 URL，并发送 UTF-8 编码的 JSON。",
    tooLarge: "请求过大，请减少内容。",
    badForm: "无法解析表单。请把 key 和 text 作为字段发送，每个文件的字段名为 file。",
    filesTooLarge: (files, size) =>
      `消息未发送。每条消息最多带 ${files} 个文件，每个不超过 ${size}。请减少或缩小文件。`,
    failed: "出错了，请重试。原因见服务器日志。",
    suggestion: {
      refund: "给订单退款",
      report: "生成周报",
      assign: "认领工单",
      largeRefund: "申请超过 500 的退款",
      help: "看看我能做什么",
    },
  },
};
