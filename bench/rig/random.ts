import { createHash } from "node:crypto";

/** A number in [0, 1) that follows from its labels alone, whatever order things happen in. */
export type Random = (...labels: (string | number)[]) => number;

export function seeded(seed: string): Random {
  return (...labels) =>
    createHash("sha256")
      .update([seed, ...labels].join())
      .digest()
      .readUInt32BE() /
    2 ** 32;
}
