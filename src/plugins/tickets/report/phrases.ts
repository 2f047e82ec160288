import type { DateTime } from "luxon";
import type { Span } from "../../../text/calendar.ts";
import type { Language } from "../../../text/language.ts";
import type { TicketState } from "../schema.ts";
import { daysIn, type Period } from "./period.ts";
import type { Kind } from "./scope.ts";

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

const inEnglish = (day: DateTime, format: string): string => day.setLocale("en-US").toFormat(format);

const shortDay = (day: DateTime, asOf: DateTime): string =>
  inEnglish(day, day.hasSame(asOf, "year") ? "d MMM" : "d MMM yyyy");

function englishDates({ start, end }: Span): string {
  const last = end.minus(1);
  if (start.hasSame(last, "day")) return inEnglish(last, "d MMMM yyyy");
  if (start.hasSame(last, "month")) return `${start.day}–${inEnglish(last, "d MMMM yyyy")}`;
  return `${inEnglish(start, start.hasSame(last, "year") ? "d MMMM" : "d MMMM yyyy")} – ${inEnglish(last, "d MMMM yyyy")}`;
}

function chineseDates({ start, end }: Span): string {
  const last = end.minus(1);
  if (start.hasSame(last, "day")) return start.toFormat("yyyy年M月d日");
  const format = start.hasSame(last, "month")
    ? "d日"
    : start.hasSame(last, "year")
      ? "M月d日"
      : "yyyy年M月d日";
  return `${start.toFormat("yyyy年M月d日")}至${last.toFormat(format)}`;
}

const en = {
  /** A "-" or "##" counts as a word, and so does each Chinese character, so any count stays in the limit. */
  lengthOf: (markdown: string): number => markdown.match(/\p{sc=Han}|[^\s\p{sc=Han}]+/gu)?.length ?? 0,
  /** Whether a ticket's number and the marks of Markdown take up room. */
  countsMarkup: true,
  /** Titles are cut to the first of these widths at which every section gets its share. */
  titleWidths: [90, 50],

  title: (period: Period): string =>
    ({
      week: `Weekly report: ${englishDates(period)}`,
      month: `Monthly report: ${inEnglish(period.start, "MMMM yyyy")}`,
      quarter: `Quarterly report: ${inEnglish(period.start, "'Q'q yyyy")}`,
      year: `Yearly report: ${period.start.year}`,
      sprint: `Sprint report: ${period.name}, ${englishDates(period)}`,
      range: `Report: ${englishDates(period)}`,
    })[period.unit],
  scope: (kind: Kind, names: string[]): string =>
    `${{ project: "project", label: "label", assignee: "assigned to", role: "role" }[kind]} ${names.join(" or ")}`,
  allTickets: "all tickets",
  onlyVisible: "only the tickets that you may see",
  notBegun: "This period has not begun.",
  imported: (time: string): string => `Last import: ${time}.`,
  neverImported: "Deskhand's own tickets, with no import on record.",
  sections: (isThisWeek: boolean): Record<"done" | "risks" | "next" | "also", string> => ({
    done: isThisWeek ? "Done this week" : "Done",
    risks: "Risks",
    next: isThisWeek ? "Next week" : "Next",
    also: "Also",
  }),
  groups: { changes: "System changes", incidents: "Incidents", routine: "Routine operations" },
  line: (text: string, ticketNo: string, notes: string[]): string =>
    `${text} (${ticketNo})${notes.length > 0 ? `: ${notes.join(", ")}` : ""}`,
  more: (count: number, shown: number): string => (shown > 0 ? `…and ${count} more` : `${count} not listed`),
  none: "None",
  clauses: (clauses: string[]): string => `${clauses.join(", ")}.`,
  space: " ",

  opened: (count: number): string => `${counted(count, "ticket")} opened`,
  closed: (count: number, dropped: number, reopened: number): string => {
    const notDone = [dropped > 0 && `${dropped} dropped`, reopened > 0 && `${reopened} open again`].filter(
      Boolean,
    );
    return `${count} closed${notDone.length > 0 ? ` (${notDone.join(", ")})` : ""}`;
  },
  open: (count: number, ended: Period | null, atLeast: boolean): string =>
    `${atLeast ? "at least " : ""}${count} ${ended ? `open at the ${ended.unit === "range" ? "period" : ended.unit}'s end` : "still open"}`,
  before: (period: Period, isPast: boolean): string => {
    const { unit } = period;
    const name = unit === "range" || unit === "sprint" ? counted(daysIn(period), "day") : unit;
    return isPast ? `The ${name} before: ` : `At this point in the ${name} before: `;
  },
  was: {
    opened: (count: number): string => `${count} opened`,
    closed: (count: number): string => `${count} closed`,
    open: (count: number, atLeast: boolean): string => `${atLeast ? "at least " : ""}${count} open`,
  },
  unclear: (statuses: [string, number][], others: number, flag: string): string =>
    `Counted as open, though their status may mean closed: ${statuses.map(([status, count]) => `${counted(count, "ticket")} in "${status}"`).join(", ")}${others > 0 ? `, and ${others} in other statuses` : ""}. If it does, import again with ${flag}.`,

  noTickets:
    "There are no tickets yet. Add your tracker to deskhand.yaml, or load its export with `deskhand tickets import FILE`.",
  noneInScope: "There are no such tickets.",
  emptyWeek: (latest: Span, command: string): string =>
    `The latest week with activity is ${englishDates(latest)}: ${command}.`,
  noCreatedDates: "The tickets have no created dates, so the number opened is unknown.",
  someUncreated: (count: number): string =>
    `Not counted as opened: ${counted(count, "ticket")} with no created date.`,
  noResolvedDates:
    "Unknown: the tickets have no resolved dates. Import an export that has that column to see what was closed.",
  someUnresolved: (count: number): string =>
    `Not counted: ${counted(count, "closed ticket")} with no resolved date.`,
  someUnread: (count: number): string => `Not listed: ${counted(count, "more ticket")} of lower priority.`,
  nothingDone: "No tickets were completed.",
  noPriorities: "Unknown: the open tickets have no priorities.",
  someUnranked: (count: number): string => `Not assessed: ${counted(count, "open ticket")} with no priority.`,
  noRisks: "No open ticket has high priority or above.",
  risksUnknown: "Unknown: without resolved dates, there is no telling what was open at the end.",
  risksMayMiss: "Tickets closed on an unknown date may have been risks then, and are not listed.",
  nothingOpen: "No tickets are open.",
  nothingKnownOpen: "Every ticket from then has since been closed.",
  asImported: "Priorities and owners are the latest known, and may have changed since then.",

  withSubtasks: (count: number): string | null => `including ${counted(count, "sub-task")}`,
  inPart: (count: number): string | null => `in part, ${counted(count, "sub-task")} done`,
  urgent: "urgent",
  high: "high priority" as string | null,
  unassigned: "unassigned",
  overdue: (days: number): string => `${counted(days, "day")} overdue`,
  age: (days: number): string | null => (days > 0 ? `open ${counted(days, "day")}` : null),
  owner: (name: string): string | null => name,
  needsOwner: "needs an owner" as string | null,
  due: (day: DateTime, late: boolean, asOf: DateTime): string | null =>
    `${late ? "was due" : "due"} ${shortDay(day, asOf)}`,
  state: (state: TicketState, day: DateTime | null, asOf: DateTime): string =>
    state === "open" || !day ? state : `${state} ${shortDay(day, asOf)}`,
  outOfScope: "outside this report's scope",
};

export type Phrases = typeof en;

/** 300 characters hold about fifteen lines, so what a reader can do without is left unsaid. */
const zh: Phrases = {
  // As a word processor counts: each character and sign of Chinese, and each word or number in other letters.
  lengthOf: (text) =>
    text.match(/[\p{sc=Han}\u3001-\u303f\uff01-\uff65]|(?:(?!\p{sc=Han})[\p{L}\p{N}])+/gu)?.length ?? 0,
  countsMarkup: false,
  titleWidths: [90],

  title: (period) =>
    ({
      week: `周报 ${chineseDates(period)}`,
      month: `月报 ${period.start.toFormat("yyyy年M月")}`,
      quarter: `季报 ${period.start.toFormat("yyyy年第q季度")}`,
      year: `年报 ${period.start.year}年`,
      sprint: `迭代报告 ${period.name}，${chineseDates(period)}`,
      range: `报告 ${chineseDates(period)}`,
    })[period.unit],
  scope: (kind, names) =>
    `${{ project: "项目", label: "标签", assignee: "负责人", role: "角色" }[kind]} ${names.join("、")}`,
  allTickets: "全部工单",
  onlyVisible: "仅含你有权查看的工单",
  notBegun: "这个时间段还没有开始。",
  imported: (time) => `最近导入：${time}。`,
  neverImported: "本地工单，无导入记录。",
  sections: (isThisWeek) => ({
    done: isThisWeek ? "本周完成" : "本期完成",
    risks: "风险",
    next: isThisWeek ? "下周计划" : "后续计划",
    also: "补充",
  }),
  groups: { changes: "系统变更", incidents: "故障处理", routine: "日常运维" },
  line: (text, ticketNo, notes) => `${text} ${ticketNo}${notes.length > 0 ? `（${notes.join("，")}）` : ""}`,
  more: (count, shown) => (shown > 0 ? `另有${count}项` : `${count}项未列出`),
  none: "无",
  clauses: (clauses) => `${clauses.join("，")}。`,
  space: "",

  opened: (count) => `新建${count}单`,
  closed: (count, dropped, reopened) => {
    const notDone = [dropped > 0 && `取消${dropped}`, reopened > 0 && `重开${reopened}`].filter(Boolean);
    return `关闭${count}单${notDone.length > 0 ? `（含${notDone.join("、")}）` : ""}`;
  },
  open: (count, ended, atLeast) => `${ended ? "期末" : ""}未结${atLeast ? "至少" : ""}${count}单`,
  before: (period, isPast) => {
    const days = `前${daysIn(period)}天`;
    const names = {
      week: "前一周",
      month: "前一月",
      quarter: "前一季",
      year: "前一年",
      sprint: days,
      range: days,
    };
    return `${names[period.unit]}${isPast ? "" : "同期"}：`;
  },
  was: {
    opened: (count) => `新建${count}`,
    closed: (count) => `关闭${count}`,
    open: (count, atLeast) => `未结${atLeast ? "至少" : ""}${count}`,
  },
  unclear: (statuses, others, flag) =>
    `以下状态无法判断是否已关闭，暂计为未结：${statuses.map(([status, count]) => `“${status}”${count}单`).join("、")}${others > 0 ? `，其他状态${others}单` : ""}。如表示已关闭，请加上 ${flag} 重新导入。`,

  noTickets:
    "还没有工单。请在 deskhand.yaml 中添加工单系统，或用 `deskhand tickets import FILE` 导入导出文件。",
  noneInScope: "没有符合条件的工单。",
  emptyWeek: (_latest, command) => `最近有记录的一周：${command}`,
  noCreatedDates: "工单缺创建日期，新建数未知。",
  someUncreated: (count) => `${count}单缺创建日期。`,
  noResolvedDates: "无法统计：工单缺解决日期，请导入含该列的文件。",
  someUnresolved: (count) => `${count}单缺解决日期，未计入。`,
  someUnread: (count) => `另有${count}单优先级较低，未列出。`,
  nothingDone: "没有完成的工单。",
  noPriorities: "无法判断：未结工单缺优先级。",
  someUnranked: (count) => `${count}单缺优先级，未评估。`,
  noRisks: "没有高优先级的未结工单。",
  risksUnknown: "无法判断：不知道期末哪些工单未结。",
  risksMayMiss: "缺解决日期的未计入。",
  nothingOpen: "没有未结工单。",
  nothingKnownOpen: "当时的工单现已全部关闭。",
  asImported: "优先级取最新值。",

  withSubtasks: () => null,
  inPart: () => "部分",
  urgent: "紧急",
  high: null,
  unassigned: "未分配",
  overdue: () => "逾期",
  age: () => null,
  owner: () => null,
  needsOwner: null,
  due: () => null,
  state: (state, day) =>
    state === "open"
      ? "未结"
      : `${day?.toFormat("yyyy年M月d日") ?? "已"}${state === "done" ? "完成" : "取消"}`,
  outOfScope: "不在本报告范围内",
};

export const PHRASES: Record<Language, Phrases> = { en, zh };
