import type { Language } from "../language.ts";

/** Plain text, for a card. `values` names each with its argument. */
const en = {
  noSource: "⚠️ No source",
  nowhere: (values: string): string =>
    `${values}. Not found in this conversation's messages, files or results. Check before you approve.`,
  notInText: (values: string): string =>
    `${values}. Not found in any text here, but may come from a picture. Compare before you approve.`,
  notNamed: "⚠️ Not the one named",
  other: (values: string, named: string): string => `${values}. The request names ${named}.`,
  another: "a different one",
  more: (count: number): string => `and ${count} more`,
};

const zh: typeof en = {
  noSource: "⚠️ 未找到出处",
  nowhere: (values) => `${values}。此对话的消息、文件和查询结果中均未出现，批准前请核对。`,
  notInText: (values) => `${values}。此对话的文字中未出现，可能来自图片，批准前请对照核对。`,
  notNamed: "⚠️ 与请求不符",
  other: (values, named) => `${values}。请求中提到的是：${named}。`,
  another: "另一个编号",
  more: (count) => `另有 ${count} 项`,
};

export const GROUNDING_WORDING: Record<Language, typeof en> = { en, zh };
