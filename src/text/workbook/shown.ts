/** Excel keeps this many digits. The rest of a stored number is noise, as in 0.30000000000000004. */
const DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 15, useGrouping: false });

/** A number with what its format adds to its meaning: a percent sign, a currency or leading zeros. It is not rounded. */
export function shownNumber(raw: string, format: string): string {
  const value = Number(raw);
  if (Number.isNaN(value)) return raw;
  const [first = ""] = format.split(";");
  if (first.replace(/"[^"]*"|[\\_]./g, "").includes("%")) return `${DIGITS.format(value * 100)}%`;
  const digits = /^-?\d+$/.test(raw) ? raw : DIGITS.format(value);
  if (/^0+$/.test(first) && /^\d+$/.test(digits)) return digits.padStart(first.length, "0");
  const currency = /\[\$([^\]-]+)/.exec(first)?.[1] ?? /\p{Sc}/u.exec(first.replace(/\[.*?\]|_./g, ""))?.[0];
  return currency ? `${currency}${/\p{L}$/u.test(currency) ? " " : ""}${digits}` : digits;
}

/** A date loses an empty time, and a time or a duration loses the date that it never had. */
export function shownDate(stamp: string, days: number, format: string): string {
  const isDuration = /\[(h+|m+|s+)\]/i.test(format);
  if (days < 0 || (days >= 1 && !isDuration)) return stamp.replace(" 00:00:00", "");
  const seconds = Math.round(days * 86_400);
  return [seconds / 3_600, (seconds / 60) % 60, seconds % 60]
    .map((part) => String(Math.floor(part)).padStart(2, "0"))
    .join(":");
}
