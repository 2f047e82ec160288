import { AppError } from "../../../runtime/errors.ts";
import { quote } from "../../../text/cells.ts";
import type { Language } from "../../../text/language.ts";

const EN = {
  row: (row: number, problem: string) => `Row ${row}: ${problem}`,
  unreadable: (file: string, cause: string) => `Cannot read ${file} (${cause}). Check the path.`,
  tooLarge: (file: string, limit: string) =>
    `${file} is over the limit of ${limit}. Export fewer columns, or import it in parts.`,
  unpacksTooFar: (file: string) =>
    `${file} unpacks to more than can be imported. Save the sheet as CSV, or import it in parts.`,
  notXlsx: (file: string) =>
    `${file} is not an .xlsx workbook, or is damaged or locked by a password. ` +
    "Open it, save the sheet as CSV (UTF-8) or .xlsx, and import that.",
  noSuchSheet: (name: string, names: string) => `There is no sheet ${quote(name)}. The sheets are ${names}.`,
  severalSheets: (names: string) =>
    `Several sheets hold tickets: ${names}. Import each by itself with --sheet NAME.`,
  badBytes: (line: number, file: string, encoding: string) =>
    `Line ${line} of ${file} is not valid ${encoding}. ` +
    "Name the file's encoding with --encoding, such as gb18030 (Chinese), windows-1252 (Western), " +
    "windows-1251 (Russian) or utf-16le (Excel's Unicode text).",
  empty: "The file is empty. Export it again.",
  noTickets: "The file has a header but no tickets. Check the export's filter.",
  openQuote: 'a quoted cell is not closed properly. Close it, and double any " inside it.',
  cutRow: "the file ends in the middle of this row. Export or download it again.",
  cutDate: (value: string) =>
    `the file ends with ${quote(value)}, which looks like a date that was cut off. ` +
    "Export or download it again. If the date is whole, add a line break after it.",
  noMappedColumn: (column: string, field: string, names: string) =>
    `the header has no column ${quote(column)} for --map ${field}. Its columns are ${names}.`,
  unknownHeader: (names: string) =>
    `this is not the header of a known export. Its columns are ${names}. ` +
    "Name the ticket number and the title with --map id=Column --map title=Column, " +
    "or pass --encoding if the names look garbled.",
  secondHeader: "a second header has other columns than the first. Import each export by itself.",
  hugeCell: (column: string) => `${quote(column)} holds over a million characters. Shorten it.`,
  tooWide: (cells: number, names: number, delimiter: string) =>
    `there are ${cells} cells, but the header has ${names}. ` +
    `Put quotes around any cell that contains ${JSON.stringify(delimiter)}.`,
  noNumber: (column: string) => `${quote(column)} is empty. Fill in the ticket number, or delete the row.`,
  longNumber: (id: string) =>
    `${quote(id)} is too long for a ticket number. Choose the column with --map id=Column.`,
  roundedNumber: (id: string) =>
    `a spreadsheet rounded the ticket number to ${quote(id)}. Import the original export.`,
  noTitle: (column: string, id: string) =>
    `${quote(column)} is empty. Give ${quote(id)} a title, or delete the row.`,
  noTitles: (column: string) =>
    `${quote(column)} is empty in every row. Name the titles with --map title=Column.`,
  newWithoutTitle: (id: string) =>
    `${quote(id)} is a new ticket, and the file has no title column. Name one with --map title=Column.`,
  twice: (id: string, row: number) =>
    `ticket ${quote(id)} is also in row ${row}, with other values. ` +
    "Delete one of the rows, or choose a column of unique numbers with --map id=Column.",
  notDate: (value: string, column: string, field: string) =>
    `${quote(value)} in ${quote(column)} is not a date. ` +
    `Write it like 2024-09-06 13:55, or choose another column with --map ${field}=Column.`,
  mixedOrders: (monthFirst: string, dayFirst: string, row: number) =>
    `${quote(monthFirst)} has the month first, but ${quote(dayFirst)} in row ${row} has the day first. ` +
    "No --date-order fits both: correct one of them, or import the original export.",
  againstOrder: (value: string, order: string) =>
    `${quote(value)} does not fit --date-order ${order}. Leave the option out.`,
  eitherOrder: (value: string) =>
    `${quote(value)} could have the day or the month first, and no other date settles it. ` +
    "Pass --date-order dmy or --date-order mdy.",
  unknownOption: (flag: string, value: string, examples: string) =>
    `${flag} ${quote(value)} is not known. Use a name such as ${examples}.`,
  badMap: (pair: string, fields: string) =>
    `--map ${quote(pair)} is not field=Column. The fields are ${fields}.`,
  badStatus: (pair: string) => `--status ${quote(pair)} is not WORD=done, WORD=open or WORD=dropped.`,
  namedTwice: (flag: string, name: string) => `${flag} names ${name} twice. Keep one.`,
  incomplete: "Some rows went missing during the import. Run it again.",
};

type Problems = typeof EN;

const ZH: Problems = {
  row: (row, problem) => `第 ${row} 行：${problem}`,
  unreadable: (file, cause) => `无法读取 ${file}（${cause}）。请检查路径。`,
  tooLarge: (file, limit) => `${file} 超过了 ${limit} 的上限。请少导出几列，或分批导入。`,
  unpacksTooFar: (file) => `${file} 解压后过大，无法导入。请把工作表另存为 CSV，或分批导入。`,
  notXlsx: (file) =>
    `${file} 不是 .xlsx 工作簿，或已损坏、设有密码。请打开后另存为 CSV（UTF-8）或 .xlsx 再导入。`,
  noSuchSheet: (name, names) => `没有名为 ${quote(name)} 的工作表。现有工作表：${names}。`,
  severalSheets: (names) => `多个工作表都有工单：${names}。请用 --sheet 逐个导入。`,
  badBytes: (line, file, encoding) =>
    `${file} 的第 ${line} 行不是有效的 ${encoding}。请用 --encoding 指定编码，` +
    "如 gb18030（中文）、windows-1252（西欧）或 utf-16le（Excel 的 Unicode 文本）。",
  empty: "文件是空的。请重新导出。",
  noTickets: "文件只有表头，没有工单。请检查导出时的筛选条件。",
  openQuote: '单元格的引号没有正确闭合。请补上引号，并把其中的 " 写成两个。',
  cutRow: "文件在这一行中途结束。请重新导出或下载。",
  cutDate: (value) =>
    `文件以 ${quote(value)} 结尾，像是被截断的日期。请重新导出或下载；如果日期完整，请在其后换行。`,
  noMappedColumn: (column, field, names) =>
    `表头中没有 --map ${field} 指定的列 ${quote(column)}。现有的列：${names}。`,
  unknownHeader: (names) =>
    `无法识别这个表头。现有的列：${names}。请用 --map 指定编号和标题（id=列名、title=列名）；` +
    "如果列名是乱码，请用 --encoding 指定编码。",
  secondHeader: "第二个表头的列与第一个不同。请分别导入各份文件。",
  hugeCell: (column) => `${quote(column)} 超过一百万个字符。请缩短。`,
  tooWide: (cells, names, delimiter) =>
    `有 ${cells} 个单元格，而表头只有 ${names} 列。请给含有 ${JSON.stringify(delimiter)} 的单元格加上引号。`,
  noNumber: (column) => `${quote(column)} 是空的。请填写工单编号，或删除这一行。`,
  longNumber: (id) => `${quote(id)} 太长，不像工单编号。请用 --map id=列名 指定编号列。`,
  roundedNumber: (id) => `工单编号被表格软件舍入成了 ${quote(id)}。请导入原始文件。`,
  noTitle: (column, id) => `${quote(column)} 是空的。请给 ${quote(id)} 填写标题，或删除这一行。`,
  noTitles: (column) => `每一行的 ${quote(column)} 都是空的。请用 --map title=列名 指定标题列。`,
  newWithoutTitle: (id) => `${quote(id)} 是新工单，但文件没有标题列。请用 --map title=列名 指定。`,
  twice: (id, row) =>
    `工单 ${quote(id)} 也出现在第 ${row} 行，且内容不同。请删除其中一行，或用 --map id=列名 指定不重复的编号列。`,
  notDate: (value, column, field) =>
    `${quote(column)} 中的 ${quote(value)} 不是日期。请写成 2024-09-06 13:55 的形式，或用 --map ${field}=列名 另选一列。`,
  mixedOrders: (monthFirst, dayFirst, row) =>
    `${quote(monthFirst)} 是月在前，第 ${row} 行的 ${quote(dayFirst)} 却是日在前。请改正其中一个，或导入原始文件。`,
  againstOrder: (value, order) => `${quote(value)} 与 --date-order ${order} 不符。请去掉这个选项。`,
  eitherOrder: (value) => `无法判断 ${quote(value)} 是日在前还是月在前。请用 --date-order 指定 dmy 或 mdy。`,
  unknownOption: (flag, value, examples) => `无法识别 ${flag} ${quote(value)}。可用的值如 ${examples}。`,
  badMap: (pair, fields) => `--map ${quote(pair)} 不是“字段=列名”的形式。可用的字段：${fields}。`,
  badStatus: (pair) => `--status ${quote(pair)} 应写成 状态=done、状态=open 或 状态=dropped。`,
  namedTwice: (flag, name) => `${flag} 两次指定了 ${name}。请只保留一个。`,
  incomplete: "导入过程中丢失了部分行。请重新导入。",
};

type Telling = (words: Problems) => string;

/** Something wrong with a file or an option. Its `message` is the English text. */
export class ImportProblem extends AppError {
  readonly texts: Record<Language, string>;

  constructor(tell: Telling, code = "import_invalid", cause?: unknown) {
    super(code, tell(EN), { cause });
    this.texts = { en: this.message, zh: tell(ZH) };
  }
}

/** Rows are numbered as a spreadsheet shows them. */
export function badRow(row: number, tell: Telling): ImportProblem {
  return new ImportProblem((words) => words.row(row, tell(words)));
}

export function badOption(tell: Telling): ImportProblem {
  return new ImportProblem(tell, "import_option");
}
