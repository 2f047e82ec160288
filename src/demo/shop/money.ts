/** An amount as it is written: digits, and at most two decimal places. */
export const AMOUNT = /^\d{1,12}(\.\d{1,2})?$/;

export function toCents(amount: string): bigint {
  const [whole, fraction = ""] = amount.split(".");
  return BigInt(whole + fraction.padEnd(2, "0"));
}

export function toAmount(cents: bigint): string {
  return `${cents / 100n}.${`${cents % 100n}`.padStart(2, "0")}`;
}
