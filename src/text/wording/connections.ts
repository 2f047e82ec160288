import type { Language } from "../language.ts";

type Owner = { id: string; name: string };

const en = {
  link: {
    open: (service: string): string => `Sign in to ${service}`,
    openShared: (service: string): string => `Sign in to ${service} with the account that everyone will use`,
    terms: (until: string): string => `The link is yours alone. It works once, until ${until}.`,
    paste:
      "If your browser ends on a page that does not load, copy that page's whole address and send it to me here.",
  },
  refused: {
    anonymous: "I cannot tell who you are here, so you cannot connect an account.",
    delegated: "A program cannot sign in. Connect the account in a chat with me, or in the console.",
    notAdmin: "Everyone shares this account, so only an admin can connect or disconnect it.",
    noService: (services: string[]): string =>
      services.length > 0
        ? `That is no service to sign in to. Name one of these: ${services.join(", ")}.`
        : "No service here needs you to sign in.",
    noLink: (service: string, why: string): string =>
      `I could not get a sign-in link for ${service}. Tell the operator: ${why}`,
  },
  ending: {
    connected: (service: string, account: string, shared: boolean): string =>
      `${service} is connected${account && ` as ${account}`}${shared ? " for everyone" : ""}.`,
    stale: "That link or code has been used or has expired.",
    outdated: "The bot's settings have changed since this link was made, so it no longer works.",
    declined: (service: string): string => `The sign-in to ${service} was declined.`,
    failed: (service: string, why: string): string => `The sign-in to ${service} failed: ${why}`,
    anothers: (service: string): string =>
      `That ${service} account is someone else's, so it was not connected. If it is yours, tell an admin.`,
    notYours:
      "The sign-in was finished by someone other than the person whom its link was sent to, so it is cancelled.",
    wrongCode:
      "That is not the code. Copy it from the page that you saw after signing in, and send it again.",
    tooManyTries: "The code was wrong too many times, so the sign-in is cancelled.",
  },
  page: {
    title: {
      connected: "You are signed in",
      unproved: "One more step",
      failed: "Nothing was connected",
      stale: "This link no longer works",
    },
    goBack: "You can close this page. If a request was waiting for this, it now goes on by itself.",
    tryAgain: "For a new link, ask the bot again.",
    wouldConnect: (service: string, account: string, { id, name }: Owner, shared: boolean): string =>
      `This would let ${shared ? "everyone who uses the bot" : `${name} (${id})`} act in ${service} as ${account || "the account that you have just signed in with"}.${shared ? ` The link was sent to ${name} (${id}).` : ""}`,
    warning: (name: string): string => `If you are not ${name}, close this page. Give this code to nobody.`,
    send: (minutes: number): string =>
      `To finish, send this code to the bot in a direct message within ${minutes} minutes, or enter it on the console's Connections page:`,
  },
  command: {
    title: "Your connections",
    lead: "The accounts with which I act for you.",
    none: "No service here needs you to sign in.",
    shared: (service: string): string => `${service} (shared)`,
    connected: (account: string, since: string): string =>
      `connected${account && ` as ${account}`}, since ${since}`,
    lapsed: "needs signing in again",
    notConnected: "not connected",
    connect: (service: string): string => `Connect ${service}`,
    disconnect: (service: string): string => `Disconnect ${service}`,
    down: (state: string): string => `${state}; the service is down just now`,
    revoked: (service: string): string =>
      `${service} is disconnected, and its sign-in is deleted and revoked.`,
    notRevoked: (service: string): string =>
      `${service} is disconnected, and its sign-in is deleted here. I could not revoke it, so it remains at the service until you remove Deskhand in the account's settings there.`,
    awaitsCode: (service: string, minutes: number): string =>
      `One more step to connect ${service}: send me the code that your browser shows, within ${minutes} minutes. If you have not just signed in, do nothing.`,
    nothingToDisconnect: "You have no connection of that name.",
    newLink: (command: string): string => `For a new link, send ${command}.`,
    usage: (list: string, connect: string, disconnect: string): string =>
      `Send ${list}, ${connect} or ${disconnect}. To finish a sign-in, send the whole address or the code from your browser.`,
    name: "NAME",
    noProof: "That does not finish a sign-in. Send the whole address or code, just as your browser shows it.",
  },
};

const zh: typeof en = {
  link: {
    open: (service) => `登录 ${service}`,
    openShared: (service) => `用大家共用的账号登录 ${service}`,
    terms: (until) => `链接仅供你本人使用，只能用一次，${until} 前有效。`,
    paste: "如果浏览器最后停在一个打不开的页面，请复制该页面的完整网址，在这里发给我。",
  },
  refused: {
    anonymous: "在这里无法确认你的身份，因此不能连接账号。",
    delegated: "程序不能登录。请在与我的聊天或控制台中连接账号。",
    notAdmin: "这是大家共用的账号，只有管理员可以连接或断开。",
    noService: (services) =>
      services.length > 0
        ? `没有这个可登录的服务。可选：${services.join("、")}。`
        : "这里没有需要登录的服务。",
    noLink: (service, why) => `无法获取 ${service} 的登录链接。请告知运维人员：${why}`,
  },
  ending: {
    connected: (service, account, shared) =>
      `已${shared ? "为所有人" : ""}连接 ${service}${account && `，账号为 ${account}`}。`,
    stale: "链接或验证码已用过或已过期。",
    outdated: "生成链接后机器人的设置已更改，链接已失效。",
    declined: (service) => `${service} 的登录授权被拒绝。`,
    failed: (service, why) => `登录 ${service} 失败：${why}`,
    anothers: (service) => `这个 ${service} 账号属于其他人，因此没有连接。如果它确实是你的，请告知管理员。`,
    notYours: "完成登录的人不是链接的接收人，这次登录已取消。",
    wrongCode: "验证码不对。请从登录后看到的页面上复制，再发一次。",
    tooManyTries: "验证码错误次数过多，这次登录已取消。",
  },
  page: {
    title: { connected: "登录成功", unproved: "还差一步", failed: "没有连接任何账号", stale: "链接已失效" },
    goBack: "可以关闭本页了。如有请求在等待登录，它会自动继续。",
    tryAgain: "如需新链接，请再次向机器人提出请求。",
    wouldConnect: (service, account, { id, name }, shared) =>
      `完成后，${shared ? "所有使用机器人的人" : `${name}（${id}）`}将能以${account ? ` ${account} ` : "你刚登录的账号"}的身份操作 ${service}。${shared ? `链接的接收人是 ${name}（${id}）。` : ""}`,
    warning: (name) => `如果你不是“${name}”，请关闭本页。不要把验证码告诉任何人。`,
    send: (minutes) => `请在 ${minutes} 分钟内把下面的验证码私信发给机器人，或填入控制台的“连接”页：`,
  },
  command: {
    title: "我的连接",
    lead: "我替你办事时使用的账号。",
    none: "这里没有需要登录的服务。",
    shared: (service) => `${service}（共用）`,
    connected: (account, since) => `${since} 起已连接${account && `，账号为 ${account}`}`,
    lapsed: "需要重新登录",
    notConnected: "未连接",
    connect: (service) => `连接 ${service}`,
    disconnect: (service) => `断开 ${service}`,
    down: (state) => `${state}；该服务当前不可用`,
    revoked: (service) => `已断开 ${service}，登录凭据已删除，授权已撤销。`,
    notRevoked: (service) =>
      `已断开 ${service}，这里的登录凭据已删除。但我无法撤销授权，它仍保留在该服务中，请到该账号的设置里移除 Deskhand。`,
    awaitsCode: (service, minutes) =>
      `连接 ${service} 还差一步：请在 ${minutes} 分钟内把浏览器中显示的验证码发给我。如果你刚才没有登录，请忽略。`,
    nothingToDisconnect: "你没有这个名称的连接。",
    newLink: (command) => `如需新链接，请发送 ${command}。`,
    usage: (list, connect, disconnect) =>
      `请发送 ${list}、${connect} 或 ${disconnect}。如要完成登录，请发送浏览器中的完整网址或验证码。`,
    name: "名称",
    noProof: "这无法完成登录。请照浏览器中显示的，发送完整的网址或验证码。",
  },
};

export const CONNECTION_WORDING: Record<Language, typeof en> = { en, zh };
