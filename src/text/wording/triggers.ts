import type { Language } from "../language.ts";

/** Names and values come as their place needs them: plain on a card, and escaped in Markdown. */
const en = {
  title: (trigger: string) => `Trigger: ${trigger}`,
  askedBy: (trigger: string, person: string) => `The trigger ${trigger}, with the rights of ${person}`,
  once: (at: string) => `Received ${at}.`,
  repeated: (count: string, first: string, last: string) =>
    `Received ${count} times, first ${first} and last ${last}.`,
  missing: "(none)",
  changed: "**The payload has changed.**",
  hiddenChange: "A masked value, or a part that is too long to show",
  moreChanges: (count: string) => `${count} more changes are not shown.`,
  noInput: (usage: string) =>
    `Nothing was done, because this payload did not give ${usage} what it needs. An operator should check the trigger's \`input\`. The log names the field that is missing.`,
  ceiling: (trigger: string, most: number) =>
    `The trigger ${trigger} has started ${most} runs within an hour, which is its ceiling. Until there is room again, new events start nothing, so look at their source. Repeats are still counted. An operator can raise \`perHour\`, or group events with \`key\`.`,
  accounts: {
    notLent: (trigger: string, person: string, service: string, command: string) =>
      `${person} has not let the trigger ${trigger} use their ${service} account. They can, by sending ${command}.`,
    notConnected: (person: string, service: string, command: string) =>
      `${person} must connect their ${service} account first, by sending ${command}.`,
    lent: "It runs as you, and may use your accounts.",
    withheld: "It runs as you, and may not use your accounts.",
    allow: (trigger: string) => `Allow ${trigger}`,
    disallow: (trigger: string) => `Disallow ${trigger}`,
    allowed: (trigger: string, room: string) =>
      `The trigger ${trigger} may now use your accounts. What it finds with them is posted in ${room}.`,
    disallowed: (trigger: string) => `The trigger ${trigger} may no longer use your accounts.`,
    notYours: (trigger: string) => `No trigger named ${trigger} runs as you.`,
  },
};

const zh: typeof en = {
  title: (trigger) => `触发器：${trigger}`,
  askedBy: (trigger, person) => `触发器 ${trigger}（使用 ${person} 的权限）`,
  once: (at) => `收到时间：${at}。`,
  repeated: (count, first, last) => `共收到 ${count} 次，首次 ${first}，最近 ${last}。`,
  missing: "（无）",
  changed: "**收到的内容有变化。**",
  hiddenChange: "被脱敏的值，或过长而无法显示的部分",
  moreChanges: (count) => `另有 ${count} 处变化未显示。`,
  noInput: (usage) =>
    `收到的内容没有提供 ${usage} 所需的输入，因此没有处理。请运维人员检查触发器的 \`input\`，日志中列出了缺少的字段。`,
  ceiling: (trigger, most) =>
    `触发器 ${trigger} 一小时内已启动 ${most} 次，达到上限。在有空余之前，新事件不会再处理，请直接到来源处查看。重复事件仍会计数。运维人员可以调高 \`perHour\`，或用 \`key\` 合并事件。`,
  accounts: {
    notLent: (trigger, person, service, command) =>
      `${person} 尚未允许触发器 ${trigger} 使用其 ${service} 账号。本人发送 ${command} 即可允许。`,
    notConnected: (person, service, command) => `${person} 需要先发送 ${command} 连接其 ${service} 账号。`,
    lent: "它以你的身份运行，可以使用你的账号。",
    withheld: "它以你的身份运行，不能使用你的账号。",
    allow: (trigger) => `允许 ${trigger}`,
    disallow: (trigger) => `禁止 ${trigger}`,
    allowed: (trigger, room) => `触发器 ${trigger} 现在可以使用你的账号，查到的内容会发到 ${room}。`,
    disallowed: (trigger) => `触发器 ${trigger} 不能再使用你的账号。`,
    notYours: (trigger) => `没有名为 ${trigger} 且以你的身份运行的触发器。`,
  },
};

export const TRIGGER_WORDING: Record<Language, typeof en> = { en, zh };
