import Big from "big.js";
import { amountOf } from "../../tables/amount.ts";
import { spelledIn } from "./number-words.ts";
import { EMAIL, LINK, MOMENT } from "./shapes.ts";

/** Words whose digits are no figure, such as `ord-100`, `#42`, `3fa85f64` and a masked number. */
const NOT_A_FIGURE =
  /(?<![a-z\d])(?!(?:usd|eur|gbp|cny|rmb|jpy|hkd|chf)\d)(?:[a-z]{1,40}[-_]?|\d{1,40}[a-jl-z][a-z]{0,40})\d[\w-]{0,200}|[#•]\d{1,40}/g;
const FIGURE = /(?:\d{1,40}(?:[.,']\d{1,40}){0,40}|(?<![\w.])\.\d{1,9})(?!\d)/g;
const IN_SPACED_GROUPS = /(?<![\d.,])\d{1,3}(?: \d{3}){1,5}(?:[.,]\d\d?)?(?!\d)/g;
const SCALE = /^ ?(k\b|w\b|thousand\b|million\b|cents?\b|[百千万亿])(\d(?![\d.]))?/;
const SCALES: Partial<Record<string, number>> = {
  ...{ k: 1e3, w: 1e4, thousand: 1e3, million: 1e6, cent: 0.01, cents: 0.01 },
  ...{ 百: 100, 千: 1e3, 万: 1e4, 亿: 1e8 },
};
const IN_CENTS = /(?:cents|_fen|pence|minor)"?[:=] ?"?(\d{1,20})/g;
const YUAN_AND_JIAO = /(?<![\d.])(\d{1,12})块(\d\d?)(?!\d)/g;

/** Every number that a lower-case text may mean, each as `readingsOf` spells it. */
export function figuresIn(whole: string): Set<string> {
  const text = [LINK, EMAIL, MOMENT, NOT_A_FIGURE].reduce((rest, shape) => rest.replace(shape, "_"), whole);
  const found = new Set(spelledIn(text).map(String));
  const add = (readings: string[], times = 1, plus = 0): void => {
    for (const each of readings)
      found.add(times === 1 ? each : new Big(each).plus(plus).times(times).toFixed());
  };
  for (const { 0: figure, index } of text.matchAll(FIGURE)) {
    const end = index + figure.length;
    const [, scale = "", tenths = "0"] = SCALE.exec(text.slice(end, end + 12)) ?? [];
    const readings = readingsOf(figure);
    add(readings, SCALES[scale], Number(tenths) / 10);
    if (scale.startsWith("cent")) add(readings);
    // Cells of a CSV file, or a JSON list.
    if (figure.includes(",") && (readings.length === 0 || /[,[]/.test(text[index - 1] ?? "")))
      add(figure.split(",").flatMap(readingsOf));
  }
  for (const [figure] of text.matchAll(IN_SPACED_GROUPS)) add(readingsOf(figure));
  for (const [, cents = ""] of text.matchAll(IN_CENTS)) add([cents], 0.01);
  for (const [, yuan, jiao] of text.matchAll(YUAN_AND_JIAO)) add(readingsOf(`${yuan}.${jiao}`));
  return found;
}

/** What an amount may be, without its sign, in plain digits. `1.200` has two readings, but nobody means 1.2 by `1,200`. */
export function readingsOf(amount: string): string[] {
  if (/^[1-9]\d*(?:\.\d?[1-9])?$/.test(amount)) return [amount];
  const { ".": point, ",": comma } = amountOf(amount)?.values ?? {};
  return [point, point && amount.includes(",") ? undefined : comma].flatMap(
    (reading) => reading?.abs().toFixed() ?? [],
  );
}
