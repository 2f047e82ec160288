import { fold } from "../../../text/fold.ts";

/** What people and trackers write for no date and no parent. */
export const NO_VALUE = /^(-+|—|–|n\/?a|none|null|无|없음|0000-00-00( 00:00(:00)?)?)$/i;

/** Folds a comma-separated list of names. */
export function vocabulary(names: string): string[] {
  return names.split(",").map(fold);
}
