import type { Language } from "../../text/language.ts";

const en = {
  colon: ": ",
  states: { open: "Open", done: "Done", dropped: "Dropped" },
  urgencies: { urgent: "Urgent", high: "High", medium: "Medium", low: "Low" },
  labels: {
    status: "Status",
    priority: "Priority",
    type: "Type",
    assignee: "Assignee",
    project: "Project",
    labels: "Labels",
    parent: "Part of",
    subtasks: "Sub-tasks",
    created: "Created",
    due: "Due",
    resolved: "Resolved",
  },
  unassigned: "Unassigned",
  subtasks: (total: number, open: number): string => `${total}, of which ${open} open`,

  noSuchTicket: (ticketNo: string): string => `There is no ticket ${ticketNo}.`,
  checkNumber: "Check the number, or search for words from its title.",
  importFirst:
    "There are no tickets yet. Add trackers to deskhand.yaml, or load an export with: deskhand tickets import FILE",
  alreadyAssigned: (ticketNo: string, assignee: string): string =>
    `${ticketNo} is already assigned to ${assignee}, so nothing would change.`,
  alreadyClosed: (ticketNo: string, status: string): string =>
    `${ticketNo} is already closed (${status}), so nothing would change.`,
  alreadyIn: (ticketNo: string, status: string): string =>
    `${ticketNo} already has the status ${status}, so nothing would change.`,
  changedHands: (ticketNo: string, assignee: string): string =>
    `${ticketNo} has changed hands since the card was made. It is now: ${assignee}.`,
  askAgain: "Ask again if it should still be reassigned.",
  severalTickets: (ticketNo: string, choices: string[]): string =>
    `${ticketNo} could be ${choices.join(" or ")}.`,
  whichPerson: (name: string): string => `${name} could be several people. Which one do you mean?`,
  sayWhich: "Say which one you mean.",
  goneFrom: (ticketNo: string, tracker: string): string =>
    `${tracker} no longer shows ${ticketNo}. It was deleted, moved or made private.`,
  noSuchTracker: (name: string): string => `There is no tracker ${name} that you may use.`,
  movedAway: (name: string): string => `The tracker ${name} now has another address, so ask again.`,
  noSuchProject: (name: string): string => `There is no project ${name}.`,
  whichProject: "Which project is the ticket for?",
  projectsAre: (choices: string[]): string => `Name one of: ${choices.join(", ")}.`,
  noSuchPerson: (name: string, tracker: string, project: string): string =>
    `Nobody called ${name} can be assigned in the project ${project} of ${tracker}.`,
  nameAsThere: "Give their name or login as the tracker shows it.",
  whoAreYou: (tracker: string, project?: string): string =>
    `I could not find your account in ${tracker}${project ? ` among those who can be assigned in ${project}` : ""}.`,
  linkAccount: (userId: string, tracker: string): string =>
    `The tracker may be hiding your e-mail address: make it visible in your account there, or ask the operator to list [${userId}, ${tracker}:YOUR_NAME_THERE] under people in deskhand.yaml.`,
  cannotGoTo: (ticketNo: string, status: string): string => `${ticketNo} cannot go to "${status}".`,
  canGoTo: (choices: string): string => `From where it is, it can go to: ${choices}.`,
  leftUnchanged: (tracker: string, ticketNo: string): string =>
    `${tracker} took the request but left ${ticketNo} as it was.`,
  whyUnchanged: "The tracker's account may lack the right, or open sub-tasks or its workflow may forbid it.",
  cannotSee: (tracker: string, ticketNo: string): string =>
    `${tracker} took the request for ${ticketNo}, but does not show the result.`,

  asOf: (tracker: string, time: string): string => `${tracker} as of ${time}.`,
  behind: (tracker: string, time: string): string =>
    `${tracker} cannot be read just now, so this is as of ${time}.`,
  beingPulled: (tracker: string): string =>
    `The first pull from ${tracker} is not finished, so tickets are missing.`,
  neverPulled: (tracker: string): string =>
    `${tracker} could not be read, so its tickets are missing. The operator can see why with deskhand doctor.`,
  stillCounted: (tracker: string, count: number): string =>
    `${tracker} no longer lists ${count} of the stored tickets, which count until the operator confirms that they are gone.`,
  isLocal: "This ticket is kept in Deskhand alone, and in no tracker.",
  onlyLocal: "This changes Deskhand's own copy, and no tracker.",
  nowIn: (tracker: string, facts: string): string => `Now in ${tracker}: ${facts}`,
  hasNoField: " (this tracker has no such field, so it is left out)",
  notSet: (fields: string[]): string => `The tracker did not take these as given: ${fields.join(", ")}.`,
  signature: (name: string, marker: string): string => `(From ${name}, through Deskhand: ${marker})`,

  assign: (ticket: string, change: string): string => `Assign ${ticket}: ${change}`,
  close: (ticket: string, change: string): string => `Close ${ticket}: ${change}`,
  move: (ticket: string, change: string): string => `Move ${ticket}: ${change}`,
  comment: (ticket: string, text: string): string => `Comment on ${ticket}: ${text}`,
  create: (title: string): string => `Create the ticket "${title}"`,
  named: (ticketNo: string, title: string): string => `${ticketNo} "${title}"`,
  leavesOpen: (count: number): string =>
    count === 1 ? "Its open sub-task stays open." : `Its ${count} open sub-tasks stay open.`,
  assigned: (ticket: string, change: string): string => `Assigned ${ticket}: ${change}`,
  closed: (ticket: string, change: string): string => `Closed ${ticket}: ${change}`,
  moved: (ticket: string, change: string): string => `Moved ${ticket}: ${change}`,
  commented: (ticket: string): string => `Commented on ${ticket}`,
  created: (ticket: string): string => `Created ${ticket}`,

  matches: (total: number): string => (total === 1 ? "1 ticket matches." : `${total || "No"} tickets match.`),
  related: (total: number): string =>
    total === 1 ? "1 open ticket looks related." : `${total || "No"} open tickets look related.`,
  closedBetween: (total: number, from: string, to: string): string =>
    `${total === 1 ? "1 ticket was" : `${total || "No"} tickets were`} closed from ${from} to ${to}.`,
  undated: (count: number): string =>
    `Closed tickets with no resolved date, which no period can count: ${count}.`,
  page: (page: number, pages: number): string =>
    `This is page ${page} of ${pages}.${page < pages ? ` Ask for page ${page + 1} to see more.` : ""}`,
  pastLastPage: (page: number, pages: number): string => `There is no page ${page}: the last is ${pages}.`,
};

const zh: typeof en = {
  colon: "：",
  states: { open: "未结", done: "已完成", dropped: "已取消" },
  urgencies: { urgent: "紧急", high: "高", medium: "中", low: "低" },
  labels: {
    status: "状态",
    priority: "优先级",
    type: "类型",
    assignee: "负责人",
    project: "项目",
    labels: "标签",
    parent: "父工单",
    subtasks: "子任务",
    created: "创建日期",
    due: "截止日期",
    resolved: "解决日期",
  },
  unassigned: "未分配",
  subtasks: (total, open) => `${total} 个，其中 ${open} 个未结`,

  noSuchTicket: (ticketNo) => `没有找到工单 ${ticketNo}。`,
  checkNumber: "请核对工单号，或按标题中的关键词搜索。",
  importFirst: "目前还没有工单。请在 deskhand.yaml 中添加 trackers，或导入：deskhand tickets import FILE",
  alreadyAssigned: (ticketNo, assignee) => `${ticketNo} 的负责人已经是 ${assignee}，无需变更。`,
  alreadyClosed: (ticketNo, status) => `${ticketNo} 已经关闭（${status}），无需变更。`,
  alreadyIn: (ticketNo, status) => `${ticketNo} 的状态已经是 ${status}，无需变更。`,
  changedHands: (ticketNo, assignee) => `卡片发出后，${ticketNo} 的负责人已变为：${assignee}。`,
  askAgain: "如果仍要改派，请重新发起。",
  severalTickets: (ticketNo, choices) => `${ticketNo} 可能是 ${choices.join(" 或 ")}。`,
  whichPerson: (name) => `有多个人符合 ${name}，你指的是哪一位？`,
  sayWhich: "请说明是哪一个。",
  goneFrom: (ticketNo, tracker) => `${tracker} 中已看不到 ${ticketNo}，它已被删除、移走或设为私有。`,
  noSuchTracker: (name) => `没有你可以使用的工单系统 ${name}。`,
  movedAway: (name) => `工单系统 ${name} 的地址已经变了，请重新发起。`,
  noSuchProject: (name) => `没有找到项目 ${name}。`,
  whichProject: "这个工单属于哪个项目？",
  projectsAre: (choices) => `可选：${choices.join("、")}。`,
  noSuchPerson: (name, tracker, project) => `${tracker} 的项目 ${project} 中没有可分配的 ${name}。`,
  nameAsThere: "请使用对方在工单系统中的姓名或登录名。",
  whoAreYou: (tracker, project) =>
    `在 ${tracker} ${project ? `的项目 ${project} 的可分配人员` : ""}中没有找到你的账号。`,
  linkAccount: (userId, tracker) =>
    `工单系统可能隐藏了你的邮箱：请在那里的账号设置中公开它，或请管理员在 deskhand.yaml 的 people 下写上 [${userId}, ${tracker}:你在那里的姓名]。`,
  cannotGoTo: (ticketNo, status) => `${ticketNo} 不能转到「${status}」。`,
  canGoTo: (choices) => `它现在可以转到：${choices}。`,
  leftUnchanged: (tracker, ticketNo) => `${tracker} 接受了请求，但 ${ticketNo} 没有任何变化。`,
  whyUnchanged: "可能是工单系统的账号没有权限，也可能是未结子任务或工作流不允许。",
  cannotSee: (tracker, ticketNo) => `${tracker} 接受了 ${ticketNo} 的请求，但看不到结果。`,

  asOf: (tracker, time) => `${tracker} 数据截至 ${time}。`,
  behind: (tracker, time) => `暂时无法读取 ${tracker}，这里的数据截至 ${time}。`,
  beingPulled: (tracker) => `${tracker} 的首次同步尚未完成，工单不全。`,
  neverPulled: (tracker) => `无法读取 ${tracker}，其中的工单不全。管理员可运行 deskhand doctor 查看原因。`,
  stillCounted: (tracker, count) =>
    `${tracker} 已不再列出其中 ${count} 个工单；运维确认它们已删除之前，仍计算在内。`,
  isLocal: "这个工单只保存在 Deskhand 中，不属于任何工单系统。",
  onlyLocal: "只改动 Deskhand 自己保存的副本，不涉及任何工单系统。",
  nowIn: (tracker, facts) => `${tracker} 中的现状：${facts}`,
  hasNoField: "（该工单系统没有此字段，不会写入）",
  notSet: (fields) => `工单系统没有按要求写入：${fields.join("、")}。`,
  signature: (name, marker) => `（${name} 通过 Deskhand 提交：${marker}）`,

  assign: (ticket, change) => `分配 ${ticket}：${change}`,
  close: (ticket, change) => `关闭 ${ticket}：${change}`,
  move: (ticket, change) => `变更 ${ticket} 的状态：${change}`,
  comment: (ticket, text) => `评论 ${ticket}：${text}`,
  create: (title) => `新建工单「${title}」`,
  named: (ticketNo, title) => `${ticketNo}「${title}」`,
  leavesOpen: (count) => `它的 ${count} 个未结子任务不会随之关闭。`,
  assigned: (ticket, change) => `已分配 ${ticket}：${change}`,
  closed: (ticket, change) => `已关闭 ${ticket}：${change}`,
  moved: (ticket, change) => `已变更 ${ticket} 的状态：${change}`,
  commented: (ticket) => `已评论 ${ticket}`,
  created: (ticket) => `已新建 ${ticket}`,

  matches: (total) => (total ? `共 ${total} 个工单符合条件。` : "没有符合条件的工单。"),
  related: (total) => (total ? `有 ${total} 个未结工单可能相关。` : "没有找到相关的未结工单。"),
  closedBetween: (total, from, to) => `${from} 至 ${to} 共关闭 ${total} 个工单。`,
  undated: (count) => `另有 ${count} 个已关闭工单没有解决日期，无法计入任何时段。`,
  page: (page, pages) =>
    `这是第 ${page} 页，共 ${pages} 页。${page < pages ? `要看更多，请说“第 ${page + 1} 页”。` : ""}`,
  pastLastPage: (page, pages) => `没有第 ${page} 页，最后一页是第 ${pages} 页。`,
};

export const WORDING: Record<Language, typeof en> = { en, zh };
