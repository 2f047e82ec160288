import type { Language } from "../text/language.ts";
import { DOCUMENT_LIMITS } from "./limits.ts";

const { pages, seconds } = DOCUMENT_LIMITS;
const cells = DOCUMENT_LIMITS.cells.toLocaleString("en");
const characters = DOCUMENT_LIMITS.characters.toLocaleString("en");

const en = {
  page: (number: number): string => `[Page ${number}]`,
  picture: "Picture",
  comment: "Comment",
  margins: "Headers and footers",
  empty: "The file holds no text. Check that it is the right one, and send it again.",
  tooManyPages: (count: number): string =>
    `The PDF has ${count} pages, and the limit is ${pages}. Send only the pages that matter.`,
  tooManyCells: `The file has more than ${cells} cells, which is the limit. Send fewer rows or columns.`,
  tooLong: `The file has more than ${characters} characters, which is the limit. Send only the part that matters.`,
  unpacksTooFar: "The file unpacks to more than can be read safely. Send a smaller part of it.",
  tooSlow: `The file could not be read within ${seconds} seconds. Send a smaller part of it.`,
  tooHeavy: "Reading the file takes more memory than is allowed. Send a smaller part of it.",
  password: "The file is protected by a password. Send a copy without one.",
  damaged: "The file is damaged or incomplete. Save or download it again, and send the new copy.",
  scan: "The PDF has no text, so it is probably a scan. Send its pages as pictures, or paste the text.",
  pagesWithoutText: (numbers: string): string =>
    `These pages have no text, so they are blank or scanned: ${numbers}. Send any that matter as pictures.`,
  damagedPages: (numbers: string): string =>
    `These pages are damaged and were not read: ${numbers}. Export the PDF again.`,
  garbledPages: (numbers: string): string =>
    `The fonts of these pages do not say which letters they draw, so their text is garbled: ${numbers}. Send any that matter as pictures.`,
  picturesLeftOut: (count: number): string =>
    `The pictures in the document (${count}) were not read. Send any that matter by themselves.`,
  uncalculated: (count: number): string =>
    `Some formulas (${count}) have no saved value. Open the file in Excel, save it, and send it again.`,
  hiddenSheets: (names: string): string =>
    `Hidden sheets were left out: ${names}. Unhide any that matter, and send the file again.`,
  badCharacters:
    "The file is not in UTF-8, so letters outside ASCII are lost or wrong. Save it as UTF-8 if they matter.",
  readAsChinese:
    "The file is not in UTF-8, so it was read as Chinese (GB18030). If it is not Chinese, save it as UTF-8.",
  otherSeparator: (other: string): string =>
    `Every row holds ${JSON.stringify(other)}, so the columns may be split wrongly. If that is the separator, remove the lines above the header, or begin the file with a line of sep= and the separator.`,
  openQuote: (row: number): string =>
    `A quoted cell in row ${row} is not closed properly. Close the quote, and double any " inside it.`,
  shiftedRows: (rows: string): string =>
    `These rows have more cells than the header, so their values may be in the wrong columns: ${rows}. Put quotes around any cell that contains the separator.`,
  oldOffice: "Older Office files, such as .xls and .doc, cannot be read. Save it as .xlsx, .docx or PDF.",
  otherOffice: "This kind of document cannot be read. Save it as PDF, .docx or .xlsx.",
  archive: "Archives cannot be read. Unpack it, and send the files that matter.",
  recording: "Audio and video cannot be read. Send a transcript, or type what matters.",
  otherPicture: "This kind of picture cannot be read. Send it as PNG or JPEG.",
  unknown: "This kind of file cannot be read. Send text, CSV, .xlsx, .docx, PDF or a picture.",
};

const zh: typeof en = {
  page: (number) => `[第 ${number} 页]`,
  picture: "图片",
  comment: "批注",
  margins: "页眉和页脚",
  empty: "文件里没有文字。请确认文件无误后重新发送。",
  tooManyPages: (count) => `这份 PDF 有 ${count} 页，上限是 ${pages} 页。请只发送需要的页面。`,
  tooManyCells: `文件超过了 ${cells} 个单元格的上限。请减少行数或列数后再发送。`,
  tooLong: `文件超过了 ${characters} 个字符的上限。请只发送需要的部分。`,
  unpacksTooFar: "文件解压后过大，无法安全读取。请只发送其中一部分。",
  tooSlow: `未能在 ${seconds} 秒内读完文件。请只发送其中一部分。`,
  tooHeavy: "读取文件所需的内存超过了上限。请只发送其中一部分。",
  password: "文件设有密码。请发送没有密码的副本。",
  damaged: "文件已损坏或不完整。请重新保存或下载后再发送。",
  scan: "这份 PDF 没有文字，可能是扫描件。请把页面作为图片发送，或直接粘贴文字。",
  pagesWithoutText: (numbers) => `第 ${numbers} 页没有文字，可能是空白页或扫描页。如有需要，请作为图片发送。`,
  damagedPages: (numbers) => `第 ${numbers} 页已损坏，未能读取。请重新导出 PDF。`,
  garbledPages: (numbers) => `第 ${numbers} 页的字体缺少文字对照，读出的是乱码。如有需要，请作为图片发送。`,
  picturesLeftOut: (count) => `文档中的 ${count} 张图片未被读取。如有需要，请单独发送。`,
  uncalculated: (count) => `有 ${count} 个公式没有保存计算结果。请用 Excel 打开并保存后重新发送。`,
  hiddenSheets: (names) => `隐藏的工作表未被读取：${names}。如有需要，请取消隐藏后重新发送。`,
  badCharacters: "文件不是 UTF-8 编码，部分字符丢失或有误。如有需要，请另存为 UTF-8。",
  // Excel saves a Chinese team's files in this way, so it is not worth a remark.
  readAsChinese: "",
  otherSeparator: (other) =>
    `每一行都含有 ${JSON.stringify(other)}，分列可能有误。如果它才是分隔符，请删去表头上方的行，或在首行写上 sep= 和该分隔符。`,
  openQuote: (row) => `第 ${row} 行单元格的引号没有正确闭合。请补上引号，并把其中的 " 写成两个。`,
  shiftedRows: (rows) => `第 ${rows} 行的单元格比表头多，内容可能错列。请给含有分隔符的单元格加上引号。`,
  oldOffice: "无法读取 .xls、.doc 等旧版 Office 文件。请另存为 .xlsx、.docx 或 PDF。",
  otherOffice: "无法读取这种文档。请另存为 PDF、.docx 或 .xlsx。",
  archive: "无法读取压缩包。请解压后发送需要的文件。",
  recording: "无法读取音频和视频。请发送文字稿，或直接输入要点。",
  otherPicture: "无法读取这种图片。请以 PNG 或 JPEG 格式发送。",
  unknown: "无法读取这种文件。请发送文本、CSV、.xlsx、.docx、PDF 或图片。",
};

export type Words = typeof en;

export const WORDS: Record<Language, Words> = { en, zh };
