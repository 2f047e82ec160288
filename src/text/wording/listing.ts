import type { Language } from "../language.ts";

type Most = { count?: number; total?: number; for: "person" | "everyone" };

const en = {
  allow: "runs at once",
  refuse: "refused",
  ask: (who: string, quorum: number): string => (quorum > 1 ? `asks ${quorum} of ${who}` : `asks ${who}`),
  requester: "the requester",
  noRule: "runs at once, and no rule applies",
  byRule: (does: string, number: number, name: string | null): string =>
    `${does} (rule ${number}${name ? `, ${name}` : ""})`,
  when: (condition: string, does: string): string => `if ${condition}: ${does}`,
  otherwise: (does: string): string => `otherwise ${does}`,
  cap: ({ count, total, ...cap }: Most, per: string): string => {
    const most = [count && `${count} writes`, total && `a total of ${total}`].filter(Boolean).join(" and ");
    return `${most} in ${per}, for ${cap.for === "person" ? "each person" : "everyone"}`;
  },
  effects: { read: "read ", write: "write" },
  heading: (source: string, kind: string): string => `${source} (${kind})`,
  kinds: {
    builtin: "built in",
    shipped: "shipped",
    plugin: "plugin",
    module: "module",
    mcp: "MCP server",
    api: "API",
  },
  capped: (cap: string): string => `cap: ${cap}`,
  skills: (names: string[]): string => `skills: ${names.join(", ")}`,
  noSkill: "no skill lists it",
  noTools: "It offers no tools.",
  unusable: (tool: string, reason: string): string => `Cannot offer ${tool}: ${reason}`,
};

/** The list of tools and their rules. All of it is plain text. */
export const LISTING_WORDING: Record<Language, typeof en> = {
  en,
  zh: {
    allow: "直接执行",
    refuse: "拒绝",
    ask: (who, quorum) => (quorum > 1 ? `需 ${who} 中的 ${quorum} 人批准` : `需 ${who} 批准`),
    requester: "申请人",
    noRule: "直接执行，不受规则限制",
    byRule: (does, number, name) => `${does}（规则 ${number}${name ? `，${name}` : ""}）`,
    when: (condition, does) => `若 ${condition}：${does}`,
    otherwise: (does) => `否则${does}`,
    cap: ({ count, total, ...cap }, per) => {
      const most = [count && `${count} 次`, total && `总额 ${total}`].filter(Boolean).join("、");
      return `${cap.for === "person" ? "每人" : "所有人合计"} ${per}内最多 ${most}`;
    },
    effects: { read: "读取 ", write: "写入 " },
    heading: (source, kind) => `${source}（${kind}）`,
    kinds: { builtin: "内置", shipped: "自带", plugin: "插件", module: "模块", mcp: "MCP 服务", api: "API" },
    capped: (cap) => `上限：${cap}`,
    skills: (names) => `技能：${names.join("、")}`,
    noSkill: "没有技能使用它",
    noTools: "它没有提供任何工具。",
    unusable: (tool, reason) => `无法提供 ${tool}：${reason}`,
  },
};
