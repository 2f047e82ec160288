import type { User } from "../../channel-api/user.ts";
import type { waits } from "../schema.ts";

export type Wait = Omit<typeof waits.$inferSelect, "remindAt" | "sort" | "people">;

/** Each has a file in `waits/kinds/`. */
export type WaitKindName = "approval" | "unknown" | "pause" | "question" | "signIn";

/** Their asker ends them, and nobody votes. */
export const ASKER_KINDS: readonly WaitKindName[] = ["question", "signIn"];

export type Verdict =
  | "approved"
  | "denied"
  /** By a requester who could not have approved it. */
  | "withdrawn"
  /** A new approval, for the new arguments, takes its place. */
  | "edited"
  | "expired"
  | "voided"
  | "happened"
  | "notHappened"
  | "resumed"
  | "answered"
  | "signedIn"
  /** The asker wanted a new sign-in link, which comes with a new wait. */
  | "renewed"
  /** The asker's next message closed the question. */
  | "passed"
  /** The asker called the request off, so its run says no more. */
  | "recalled"
  /** As `recalled`, for the sake of a corrected request. */
  | "replaced";

/** Who must agree. The names are the config's: roles, people, identities or `requester`. */
export type Terms = {
  approvers: string[];
  quorum: number;
  rule: string | null;
  /** The write is under way, so they decide only whether it gets an answer. */
  midway?: true;
  /** Its tool is `personal`, so the audit keeps none of its words. */
  personal?: true;
};

export type Vote = { user: User; at: string };

// No I, L, O, 0 or 1, which read alike. The mix of letters and digits keeps a code from being a word.
const LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ";
const DIGITS = "23456789";
const CODE_SHAPE = [LETTERS, DIGITS, LETTERS, LETTERS, DIGITS, LETTERS];

export function newCode(randomBelow: (limit: number) => number): string {
  return CODE_SHAPE.map((symbols) => symbols[randomBelow(symbols.length)]).join("");
}

/** No wait's code has an L, so a list's can never be taken for one. */
export function newListCode(randomBelow: (limit: number) => number): string {
  return `L${newCode(randomBelow).slice(1)}`;
}

export function isListCode(code: string): boolean {
  return code.startsWith("L");
}

export function isMidway({ terms }: Pick<Wait, "terms">): boolean {
  return terms.midway === true;
}

export function requestersOf({ requester, editors }: Pick<Wait, "requester" | "editors">): string[] {
  return [requester, ...editors].map(({ id }) => id);
}

export function votersOf({ votes }: Pick<Wait, "votes">): string[] {
  return votes.map(({ user }) => user.id);
}

/** Those who asked, edited, voted or decided. */
export function participantsOf(wait: Wait): string[] {
  return [...requestersOf(wait), ...votersOf(wait), ...(wait.decidedBy ? [wait.decidedBy.id] : [])];
}
