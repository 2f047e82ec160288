import type { Click, ClickAnswer } from "../channel-api/channel.ts";
import type { User } from "../channel-api/user.ts";
import { type Authority, approversOf, type Refusal } from "../gate/judge.ts";
import { ADMIN } from "../gate/policy/config.ts";
import type { Db } from "../store/database.ts";
import { requestersOf, type Wait } from "../store/records/wait.ts";
import type { WaitKey } from "../store/waits.ts";
import { AS_TYPED, type Composer } from "../text/composer.ts";
import type { Wording } from "../text/wording/wording.ts";
import { cardKindOf } from "./kinds/index.ts";

// What deciding one wait and deciding a list have in common.

export interface Decision extends Omit<Click, "approvalId"> {
  key: WaitKey;
  /** Where the answer will show. */
  composer?: Composer;
}

/** Decides, in the caller's transaction. `heardIn` is the conversation in which others will read the answer. */
export type Decide = (tx: Db, heardIn?: string) => Promise<ClickAnswer>;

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
  return approver || people.isAmong(user.id, requesters)
    ? { kind: "has_say", approver }
    : { kind: "refuse", why: words.click.notYours(approversOf(wait.terms, wait.requester.name, words)) };
}

export function whatToType(
  { join, click, help }: Wording,
  { composer = AS_TYPED }: Decision,
  commands: readonly string[],
  phrase = click.typeOne,
): string {
  return join(phrase(commands.map(composer.spell)), composer.needsMention ? help.needsMention : "");
}
