import Big from "big.js";

export type DecimalMark = "." | ",";

/** A number as someone typed it. */
export interface Amount {
  /** What it is under each decimal mark that fits it. `1,200` fits both. */
  values: Partial<Record<DecimalMark, Big>>;
  /** A currency, `%`, or nothing. */
  unit: string;
  /** The unit as it was typed, before or after the digits. */
  before?: string;
  after?: string;
}

const MAX_CHARACTERS = 80;

const CURRENCY = "[A-Z]{0,3}\\p{Sc}|[A-Z]{3}|[美欧日港]?元|kr\\.?|zł";
const AMOUNT = new RegExp(
  `^(?<lead>[-+( ]*)(?<before>${CURRENCY})?(?<middle>[-+( ]*)(?<digits>[.,]?\\d(?:[\\d.,' ]*\\d)?)` +
    `(?<exponent>[eE][-+]\\d\\d?)? ?(?<scale>[万亿])?(?<close>\\))? ?(?<after>%|${CURRENCY})?(?<tail>[-)])?$`,
  "u",
);

/** Digits come in threes, or as in India's 1,20,000. */
const SPELLINGS: Record<DecimalMark, RegExp> = {
  ".": /^(?<whole>\d*|[1-9]\d{0,2}([,' ])\d{3}(?:\2\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(?<fraction>\d+))?$/,
  ",": /^(?<whole>\d*|[1-9]\d{0,2}([.' ])\d{3}(?:\2\d{3})*)(?:,(?<fraction>\d+))?$/,
};

const SIGNS: Partial<Record<string, number>> = { "": 1, "+": 1, "-": -1, "()": -1, "(-)": -1 };
const SCALES: Partial<Record<string, number>> = { 万: 1e4, 亿: 1e8 };
const CODES = new Set(Intl.supportedValuesOf("currency"));
const SAME_CURRENCY: Partial<Record<string, string>> = {
  元: "¥",
  RMB: "¥",
  CNY: "¥",
  "CN¥": "¥",
  USD: "$",
  US$: "$",
  美元: "$",
  EUR: "€",
  欧元: "€",
  GBP: "£",
};

export function amountOf(cell: string): Amount | undefined {
  if (cell.length > MAX_CHARACTERS) return undefined;
  const text = cell
    .normalize("NFKC")
    .replace(/[−–‐]/g, "-")
    .replaceAll("’", "'")
    .replace(/\p{Cf}/gu, "")
    .trim();
  const found = AMOUNT.exec(text.replace(/^'/, ""))?.groups;
  if (!found) return undefined;
  const { lead, before, middle, digits = "", exponent = "", scale = "", close, after, tail } = found;
  const sign = SIGNS[[lead, middle, close, tail].join("").replaceAll(" ", "")];
  const [unit = "", other = unit] = [before, after].flatMap((name) =>
    name ? (SAME_CURRENCY[name] ?? name) : [],
  );
  // OPS-12 is a ticket, and so is ALL-12, although ALL is a currency.
  const isCode = /^[A-Z]{3}$/.test(unit);
  if (!sign || unit !== other || (isCode && (!CODES.has(unit) || middle === "-"))) return undefined;

  const values: Amount["values"] = {};
  for (const mark of [".", ","] as const) {
    const { whole, fraction = "0" } = SPELLINGS[mark].exec(digits)?.groups ?? {};
    if (whole === undefined) continue;
    values[mark] = new Big(`0${whole.replace(/\D/g, "")}.${fraction}${exponent}`).times(
      sign * (SCALES[scale] ?? 1),
    );
  }
  return values["."] || values[","] ? { values, unit, before, after } : undefined;
}

/** A figure with the unit that `cell` has, on the same side. */
export function withUnitOf(cell: string, figure: string): string {
  const { before, after = "" } = amountOf(cell) ?? {};
  if (before) return figure.replace(/\d/, (digit) => `${before}${/[a-z]$/i.test(before) ? " " : ""}${digit}`);
  return /^[%\p{sc=Han}]|^$/u.test(after) ? figure + after : `${figure} ${after}`;
}
