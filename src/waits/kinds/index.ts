import type { Wait, WaitKindName } from "../../store/records/wait.ts";
import type { WaitCard, WaitKind } from "../kind.ts";
import { approval } from "./approval.ts";
import { pause } from "./pause.ts";
import { question } from "./question.ts";
import { signIn } from "./sign-in.ts";
import { unknownOutcome } from "./unknown-outcome.ts";

export const WAIT_KINDS: Record<WaitKindName, WaitKind> = {
  approval,
  unknown: unknownOutcome,
  pause,
  question,
  signIn,
};

export function cardKindOf({ kind }: Pick<Wait, "kind">): WaitCard {
  const { card } = WAIT_KINDS[kind];
  if (!card) throw new Error(`A wait of the kind ${kind} has no card.`);
  return card;
}
