import type { Language } from "../language.ts";

interface RestoreWording {
  cancelled: string;
  askAgain: string;
  unknown(summary: string, runId: string): string;
  warning: { label: string; value: string };
}

export const RESTORE_WORDING: Record<Language, RestoreWording> = {
  en: {
    cancelled:
      "Deskhand was restored from a backup, and this change may have been made since, so a new card asks about it.",
    askAgain:
      "Deskhand was restored from a backup that does not have this, so ask again if you still want it.",
    unknown: (summary, runId) =>
      `⚠️ The outcome is unknown: ${summary}\n\nI was restored from a backup in which this was still pending, so it may or may not have happened since. I will not try it until someone has checked. (Run ${runId})`,
    warning: {
      label: "Check first",
      value: "This request was restored from a backup. The change may already have been made.",
    },
  },
  zh: {
    cancelled: "Deskhand 已从备份恢复，此操作可能在备份之后已经执行，请在新卡片上确认。",
    askAgain: "Deskhand 已从备份恢复，备份中没有这一项。如仍需要，请重新提出。",
    unknown: (summary, runId) =>
      `⚠️ 结果未知：${summary}\n\n我刚从备份恢复。备份时此操作尚未完成，之后可能已经执行，也可能没有。在有人核实之前，我不会执行它。（运行编号 ${runId}）`,
    warning: { label: "请先核实", value: "此请求是从备份中恢复的，该操作可能已经执行过。" },
  },
};
