import type { CardLine } from "../../core/card.ts";
import type { Language } from "../../core/language.ts";

export const RESTORE_WORDING: Record<Language, { cancelled: string; warning: CardLine }> = {
  en: {
    cancelled: "Deskhand was restored from a backup, and this change may have been made since.",
    warning: {
      label: "Check first",
      value: "This request was restored from a backup. The change may already have been made.",
    },
  },
  zh: {
    cancelled: "Deskhand 已从备份恢复，此操作可能在备份之后已经执行。",
    warning: { label: "请先核实", value: "此请求是从备份中恢复的，该操作可能已经执行过。" },
  },
};
