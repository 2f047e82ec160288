import { type CardAction, CHOICES } from "../channel-api/card.ts";
import type { Click, ClickAnswer } from "../channel-api/channel.ts";
import type { User } from "../channel-api/user.ts";
import { type Authority, approversOf, type Refusal } from "../gate/judge.ts";
import { ADMIN } from "../gate/policy/config.ts";
import type { Db } from "../store/database.ts";
import { requestersOf, type Wait } from "../store/records/wait.ts";
import type { WaitKey } from "../store/waits.ts";
import { AS_TYPED, type Composer } from "../text/composer.ts";
import { QUESTION_WORDING } from "../text/wording/questions.ts";
import type { Wording } from "../text/wording/wording.ts";
import type { FormRequest, Move } from "./kind.ts";
import { cardKindOf } from "./kinds/index.ts";

// The terms of a decision: what was clicked, who has a say, what it comes to, and how it is typed.

export interface Decision extends Omit<Click, "approvalId"> {
  key: WaitKey;
  /** Where the answer will show. */
  composer?: Composer;
}

/** Decides, in the caller's transaction. `heardIn` is the conversation in which others will read the answer. */
export type Decide = (tx: Db, heardIn?: string) => Promise<ClickAnswer>;

/** What a click on a card comes to. `moves` has one for each of its waits, in their order. */
export type Weighed = Refusal | FormRequest | { kind: "moves"; moves: Move[] };

/** A wait for which a click did not count. */
export type Uncounted = { wait: Wait; why: string };

/** `approver` is false for someone who only asked for it. */
export type Right = Refusal | { kind: "has_say"; approver: boolean };

export async function rightTo(
  { people, words }: Pick<Authority, "people" | "words">,
  wait: Wait,
  user: User,
): Promise<Right> {
  if (wait.requester.delegated && wait.requester.id === user.id)
    return { kind: "refuse", why: words.click.sameToken };
  const requesters = requestersOf(wait);
  const approver =
    (cardKindOf(wait).adminsToo && (await people.holds(user.id, [ADMIN], true))) ||
    (await people.mayApprove(user, wait.terms, requesters));
  if (approver || people.isAmong(user.id, requesters)) return { kind: "has_say", approver };
  const { notYours } = wait.kind === "question" ? QUESTION_WORDING[words.language] : words.click;
  return { kind: "refuse", why: notYours(approversOf(wait.terms, wait.requester.name, words)) };
}

/** A choice's number is in brackets, since the choices may be numbers themselves. */
export function commandFor({ card: { command } }: Wording, action: CardAction, code: string): string {
  return isChoice(action) ? command.answer(code, `(${CHOICES.indexOf(action) + 1})`) : command[action](code);
}

function isChoice(action: CardAction): action is (typeof CHOICES)[number] {
  return CHOICES.some((choice) => choice === action);
}

export function whatToType(
  { join, click, help }: Wording,
  { composer = AS_TYPED }: Decision,
  commands: readonly string[],
  phrase = click.typeOne,
): string {
  return join(phrase(commands.map(composer.spell)), composer.needsMention ? help.needsMention : "");
}
