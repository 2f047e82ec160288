import type { Call } from "./run.ts";

/** An id, an amount or an address among a write's arguments, as the model wrote it. */
export type Value = {
  kind: "id" | "amount" | "address";
  text: string;
  /** Where it stands, as in `lines.price`, and the first name of that. */
  path: string;
  argument: string;
  /** The amount is in hundredths. */
  cents?: true;
};

/** A value that was found nowhere, or with `named`, an id that stands where the person named others. */
export type Ungrounded = Value & {
  named?: string[];
  /** The model was shown a picture, which code cannot search. */
  pictured?: true;
};

export function isTurnedBack({ outcome }: Pick<Call, "outcome">): boolean {
  return outcome?.kind === "failure" && outcome.code === "ungrounded";
}
