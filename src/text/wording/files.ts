import type { Language } from "../language.ts";
import { en as english } from "./en.ts";
import { zh as chinese } from "./zh.ts";

const en = {
  typedTable: (headings: string): string => `a table in a message's text: ${headings}`,
  thread: "this thread",
  attached: "what came with your message",
  resultOf: (tool: string): string => `the result of ${tool}`,
  pictureFrom: (source: string): string => `A picture from ${source}`,
  about: english.labelled,
  more: (names: string): string =>
    `These could not be read in full either: ${names}. Send one by itself to see why.`,
  caveat: {
    totals: (count: number, rows: string): string => `I left out rows that total others (${count}): ${rows}.`,
    doubtful: (count: number, rows: string): string =>
      `I counted rows that may be totals (${count}): ${rows}.`,
    number: (count: number, cells: string): string =>
      `I left out cells that are not numbers (${count}): ${cells}.`,
    date: (count: number, cells: string): string =>
      `I left out cells that are not dates (${count}): ${cells}.`,
  },
  onlyPart: (name: string): string => `I read only part of ${name}, which is long. Ask me to look further.`,
  endLost: (name: string): string => `I could not keep all of ${name}, so its end is left out.`,
  overflowed: "The request was too long for the model, so I left out what came with your message.",
  unused: (name: string): string => `This command takes only typed words, so it did not use ${name}.`,
  fileFollows: "The spreadsheet follows.",
  pictureFollows: "A picture follows.",
  notPosted: "I can post only PNG, JPEG and GIF pictures.",
  unfetchable: "I cannot fetch it here. Please paste the part that matters.",
  notFetched: "I could not fetch it. Please send it again.",
  notRead: "I could not read it. Please paste the part that matters.",
  tooSlow: "Reading it took too long. Please send it again, or a smaller part of it.",
  tooLarge: (limit: string): string => `It is over the limit of ${limit}. Please send a smaller part of it.`,
  tooMany: (most: number): string =>
    `I read at most ${most} files at a time. Send it again by itself if it matters.`,
  blind: "I cannot see pictures with this model. Please type out the part that matters.",
  picturesUnseen: "The model could not take the pictures, so I answered without them.",
};

const zh: typeof en = {
  typedTable: (headings) => `消息文字中的表格：${headings}`,
  thread: "之前的讨论",
  attached: "消息附带的内容",
  resultOf: (tool) => `${tool} 的结果`,
  pictureFrom: (source) => `来自 ${source} 的图片`,
  about: chinese.labelled,
  more: (names) => `以下内容也未能完整读取：${names}。单独发送可以看到原因。`,
  caveat: {
    totals: (count, rows) => `有 ${count} 行是小计或合计，未计入：${rows}。`,
    doubtful: (count, rows) => `有 ${count} 行可能是小计或合计，但已计入：${rows}。`,
    number: (count, cells) => `有 ${count} 个单元格不是数字，未计入：${cells}。`,
    date: (count, cells) => `有 ${count} 个单元格不是日期，未计入：${cells}。`,
  },
  onlyPart: (name) => `“${name}”较长，我只读了一部分。需要的话可以让我继续查看。`,
  endLost: (name) => `“${name}”太长，无法完整保存，末尾已略去。`,
  overflowed: "请求超出了模型的长度上限，我略去了消息附带的内容。",
  unused: (name) => `这条命令只接受输入的文字，没有用到“${name}”。`,
  fileFollows: "表格随后发出。",
  pictureFollows: "图片随后发出。",
  notPosted: "我只能发送 PNG、JPEG 和 GIF 图片。",
  unfetchable: "我在这里无法获取它。请把关键内容以文字发给我。",
  notFetched: "获取失败，请重新发送。",
  notRead: "读取失败。请把关键内容以文字发给我。",
  tooSlow: "读取超时。请重新发送，或只发其中一部分。",
  tooLarge: (limit) => `超过了 ${limit} 的上限。请只发其中一部分。`,
  tooMany: (most) => `我一次最多读 ${most} 个文件。如有需要，请单独再发一次。`,
  blind: "当前模型看不了图片。请把关键内容以文字发给我。",
  picturesUnseen: "模型无法接收这些图片，我的回答没有参考它们。",
};

export type FileWording = typeof en;

export const FILE_WORDING: Record<Language, FileWording> = { en, zh };
